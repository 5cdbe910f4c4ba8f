"""Sharing out each run's score among the candidates that it carried, by belief propagation.

A run tells each candidate how likely its score was at each strength, given what the other runs
say about the rest. Only the current round's runs are revisited, so the cost stays linear.
"""

import numpy as np
from numpy.typing import NDArray

from evolve.selection.beliefs import (
    BASES,
    HARM,
    KIND_PRIOR,
    LIFT,
    MOBILITIES,
    MOBILITY_PRIOR,
    STRENGTHS,
    WEAK,
    WEAK_PRIOR,
    Flags,
    Floats,
    Indices,
    believe,
    chance,
    normalised,
)

SWEEPS = 2  # over the round's runs, after each batch
DAMPING = 0.5  # how far a message moves to its new value, so that messages do not oscillate
KIND_PRIOR_WEIGHT = 40  # in candidates
BASE_PRIOR_WEIGHT = 5  # in tasks
BASE_TRUST = 1  # in runs: what earlier rounds are taken to have told of a base
MAX_SHARPNESS = 30.0
GRID_SHARPNESS = 3.0  # any sharper, and the gaps between BASES would pass for effects

_STEPS = np.diff(STRENGTHS, prepend=np.float32(0))
_AT_LEAST = np.triu(np.ones((len(_STEPS),) * 2, np.float32))
_BASE_PRIOR = normalised(-np.log(BASES * (1 - BASES) + 0.1), axis=0)  # most pass or fail reliably


class Effects:
    """The evidence so far. The priors are learned too, from all candidates and all tasks."""

    def __init__(self) -> None:
        self.shown: Flags = np.zeros((0, 0), bool)
        self.mobility = _zeros(0)
        self.sharpness = 1.0
        self._evidence = _zeros(2, len(STRENGTHS), 0, 0)
        self._base_evidence = _zeros(len(BASES), 0)
        self._weak_evidence = self._weak_told = _zeros(2, len(WEAK), 0)
        self._past_motion = _zeros(len(MOBILITIES), 0)
        self._past_kinds = KIND_PRIOR * KIND_PRIOR_WEIGHT
        self._kind_prior, self._base_prior = KIND_PRIOR, _BASE_PRIOR
        # This round's runs. `_run`, `_candidate` and `_told` have a place for each candidate that
        # a run carried, and the others one for each run. What is told is a log likelihood.
        self._run: Indices
        self._task: Indices
        self._candidate: Indices
        self._score: Floats
        self._told: Floats
        self._base_told: Floats
        self._settle_runs()

    def add_tasks(self, count: int) -> None:
        self.shown = _widened(self.shown, count).astype(bool)
        self.mobility = np.append(self.mobility, np.ones(count, np.float32))
        self._evidence = _widened(self._evidence, count)
        self._base_evidence = _widened(self._base_evidence, count)
        self._past_motion = _widened(self._past_motion, count)
        self._believe()

    def replace_candidates(self, kept: list[int], shown: Flags) -> None:
        """Keep these candidates in this order, and add one for each row of `shown`."""
        gone = np.setdiff1d(np.arange(len(self.shown)), kept)
        self._past_kinds = self._past_kinds + self.beliefs.kinds[..., gone].sum(axis=2)
        self._past_motion += self.beliefs.motion[:, gone].sum(axis=1)
        untested = _zeros(2, len(STRENGTHS), *shown.shape)
        self._evidence = np.concatenate([self._evidence[:, :, kept], untested], axis=2)
        self._weak_evidence = _widened(self._weak_evidence[..., kept], len(shown))
        self.shown = np.concatenate([self.shown[kept], shown])
        self._settle_runs()

    def fix_bases(self, scores: Floats) -> None:
        """With a deterministic runner, the start's scores are the bases."""
        self._base_evidence = 100 * _fit(scores, BASES[:, None])
        self._believe()

    def observe(self, tasks: Indices, carried: Flags, scores: Floats) -> None:
        """Take in runs: each one's task, its row of candidates carried, and its score."""
        runs, candidates = np.nonzero(carried)
        self._run = np.append(self._run, runs + len(self._task))
        self._candidate = np.append(self._candidate, candidates)
        self._task, self._score = np.append(self._task, tasks), np.append(self._score, scores)
        self._told = _widened(self._told, len(runs))
        self._base_told = _widened(self._base_told, len(tasks))
        self.sharpness = _sharpness(self._task, self._score)
        for _ in range(SWEEPS):
            self._sweep()
            self._believe()

    def _settle_runs(self) -> None:
        """What the runs so far have told stays as it is."""
        self._task = self._run = self._candidate = np.zeros(0, np.intp)
        self._score, self._weak_told = _zeros(0), np.zeros_like(self._weak_evidence)
        self._told, self._base_told = _zeros(2, len(STRENGTHS), 0), _zeros(len(BASES), 0)
        self._believe()

    def _believe(self) -> None:
        likelihood = normalised(self._base_evidence, axis=0)
        seen = likelihood[:, self._base_evidence.any(axis=0)]
        for _ in range(5):  # EM steps on the spread of base chances
            counts = self._base_prior * (seen @ (1 / (self._base_prior @ seen)))
            counts += BASE_PRIOR_WEIGHT * _BASE_PRIOR
            self._base_prior = counts / counts.sum()
        self._bases = likelihood * self._base_prior[:, None]
        base = BASES @ self._bases / self._bases.sum(axis=0)
        weak = normalised(self._weak_evidence + np.log(WEAK_PRIOR)[..., None], axis=1)
        self.beliefs = believe(
            self._evidence, weak, self.shown, base, self._kind_prior, self.mobility
        )
        kinds = self._past_kinds + self.beliefs.kinds.sum(axis=2)
        self._kind_prior = kinds / kinds.sum(axis=1, keepdims=True)
        motion = self._past_motion + self.beliefs.motion.sum(axis=1)
        self.mobility = MOBILITIES @ normalised(motion + np.log(MOBILITY_PRIOR)[:, None], axis=0)

    def _sweep(self) -> None:
        """Each run revises what it tells, leaving its own earlier word out of what it hears."""
        run, runs, tasks = self._run, len(self._task), self.shown.shape[1]
        sharpness = min(self.sharpness, GRID_SHARPNESS)
        pair = self._candidate * tasks + self._task[run]
        heard = self.beliefs.strengths.reshape(2, len(STRENGTHS), self.shown.size).take(pair, 2)
        idle = np.maximum(1 - heard.sum(axis=1, keepdims=True), 1e-6)
        heard *= np.exp(-self._told)
        heard /= heard.sum(axis=1, keepdims=True) + idle
        bases = self._bases[:, self._task] * np.exp(-self._base_told)
        base = BASES @ bases / bases.sum(axis=0)

        spared = np.exp(_totals(np.log(1 - self.beliefs.seen.weak[:, self._candidate]), run, runs))
        greatest, options = _greatest(heard, run, runs)
        together, options = 1 - spared * (1 - greatest), 1 - spared[:, None, run] * (1 - options)
        lift, harm = together[:, run]
        chances = [chance(base[run], options[LIFT], harm), chance(base[run], lift, options[HARM])]
        fit = sharpness * _fit(self._score[run], np.stack(chances))
        change = DAMPING * (fit[:, 1:] - fit[:, :1] - self._told)
        self._told += change
        self._evidence += _totals(change, pair, self.shown.size).reshape(self._evidence.shape)

        fit = sharpness * _fit(self._score, chance(BASES[:, None], *together))
        change = DAMPING * (fit - self._base_told)
        self._base_told += change
        self._base_evidence += _totals(change, self._task, tasks)
        self._contrast(pair, chance(base, *together))

    def _contrast(self, pair: Indices, expected: Floats) -> None:
        """Weak effects, from runs with and without a candidate on the same task.

        An error in a task's base would pass for a weak effect. In this contrast it cancels.
        """
        shape, residual = self.shown.shape, self._score - expected
        ones = np.ones_like(residual)
        runs, total, level = _totals(np.stack([ones, residual, expected]), self._task, shape[1])
        own = _totals(np.stack([ones, residual])[:, self._run], pair, self.shown.size)
        carried, carried_total = own.reshape(2, *shape)
        level, share = level / np.maximum(runs, 1), carried / (runs + BASE_TRUST)
        weight = self.sharpness / (level * (1 - level) + 0.02)
        stake = np.stack([1 - level, -level])[:, None]
        information = (weight * stake**2 * carried * (1 - share)).sum(axis=2)
        pull = (weight * stake * (carried_total - share * total)).sum(axis=2)
        pull += information * self.beliefs.seen.weak
        told = WEAK[:, None] * pull[:, None] - WEAK[:, None] ** 2 * information[:, None] / 2
        change = DAMPING * (told - self._weak_told)
        self._weak_told += change
        self._weak_evidence += change


def _greatest(chances: Floats, run: Indices, runs: int) -> tuple[Floats, Floats]:
    """Each run's greatest strength; and the same had one candidate none, or each strength."""
    under = np.maximum(1 - _AT_LEAST @ chances, 1e-4)
    all_under = np.exp(_totals(np.log(under), run, runs))
    others_under = all_under.take(run, axis=2) / under
    without = (_STEPS @ (1 - others_under))[:, None]
    given = without + (_AT_LEAST.T * _STEPS) @ others_under
    return _STEPS @ (1 - all_under), np.concatenate([without, given], axis=1)


def _fit(scores: Floats, chances: Floats) -> Floats:
    """The Bernoulli log likelihood, which also serves for fractional scores."""
    chances = np.clip(chances, 0.005, 0.995)
    return scores * np.log(chances) + (1 - scores) * np.log(1 - chances)


def _sharpness(tasks: Indices, scores: Floats) -> float:
    """How many coin flips one score is worth: 1 for pass or fail, more for steady fractions."""
    counts = np.bincount(tasks)
    repeats = len(tasks) - np.count_nonzero(counts)
    if not repeats:
        return 1.0
    means = np.bincount(tasks, scores) / np.maximum(counts, 1)
    spread = np.sum((scores - means[tasks]) ** 2) / repeats + 1e-6
    return min(MAX_SHARPNESS, float(1 + np.mean(scores * (1 - scores)) / spread))


def _totals(values: NDArray[np.floating], bins: Indices, size: int) -> Floats:
    """Sum the last axis into bins."""
    totals = _zeros(*values.shape[:-1], size)
    for row in np.ndindex(values.shape[:-1]):
        totals[row] = np.bincount(bins, values[row], size)
    return totals


def _zeros(*shape: int) -> Floats:
    return np.zeros(shape, np.float32)


def _widened(values: Floats | Flags, count: int) -> Floats:
    return np.concatenate([values, _zeros(*values.shape[:-1], count)], axis=-1)
