"""What runs say about candidates: a Bayesian model in which effects are sparse over tasks.

A task passes with chance (base + (1 - base) * lift) * (1 - harm). Weak effects that touch every
task compound. Of the strong effects on a task only the greatest counts, so overlaps do not add up.
Array axes keep this order: side (lift, harm), strength or kind, candidate, task.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]

LIFT, HARM = 0, 1
# The grids on which a base chance, a strong effect and a weak one are weighed.
BASES: Floats = np.sin(np.linspace(0.07, np.pi / 2 - 0.07, 15, dtype=np.float32)) ** 2
STRENGTHS: Floats = np.array([0.3, 0.55, 0.8, 0.97], np.float32)
WEAK: Floats = np.array([0, 0.03, 0.06, 0.1, 0.16], np.float32)
WEAK_PRIOR: Floats = np.array(
    [[0.94, 0.02, 0.02, 0.01, 0.01], [0.9, 0.03, 0.03, 0.02, 0.02]], np.float32
)


class _Kind(NamedTuple):
    """One way in which a candidate's strong effects may be spread over tasks."""

    reach: float  # the share of tasks that it acts on
    shown: float  # the same among the tasks that its proposer was shown
    strengths: tuple[float, ...]  # the chance of each of STRENGTHS, where it acts
    prior: tuple[float, float]  # as a lift, and as a harm


_SOME, _FULL = (0.45, 0.4, 0.15, 0), (0, 0.2, 0.45, 0.35)
_KINDS = (
    _Kind(0.005, 0.03, (0.1, 0.2, 0.35, 0.35), (0.52, 0.95)),  # luck: a stray task flips
    _Kind(0.005, 0.9, _FULL, (0.18, 0.001)),  # it learned its examples by heart
    *(
        _Kind(reach, max(reach, 0.35), strengths, (lift, harm))
        for reach, lift, harm in (
            (0.04, 0.08, 0.01),
            (0.1, 0.05, 0.005),
            (0.25, 0.02, 0.005),
            (0.7, 0.005, 0.005),
        )
        for strengths in (_SOME, _FULL)
    ),
)
_GENERAL = slice(2, None)  # the kinds whose effect carries over to unseen tasks
_SPARSE = slice(2, -2)  # those that act on some tasks only, and so tell movable tasks from stuck
_REACH, _SHOWN, _PROFILE, KIND_PRIOR = (
    np.array(column, np.float32).T for column in zip(*_KINDS, strict=True)
)
_PAIRS_AT_ONCE = 8_192  # of candidate and task; more would not fit a processor's cache
MOBILITIES: Floats = np.array([0.15, 1.0, 1.8], np.float32)  # how readily any skill moves a task
MOBILITY_PRIOR: Floats = np.array([0.4, 0.35, 0.25], np.float32)


@dataclass(frozen=True)
class Expectation:
    """Mean effects, from which the scores of any set of candidates follow."""

    base: Floats  # each task's chance with the start library
    weak: Floats  # the same on every task
    strong: Floats

    def effects(self, carried: list[int]) -> Floats:
        """The lift and the harm on each task."""
        spared = (1 - self.weak[:, carried]).prod(axis=1, keepdims=True)
        return np.asarray(1 - spared * (1 - self.strong[:, carried].max(axis=1, initial=0)))

    def scores(self, carried: list[int]) -> Floats:
        return chance(self.base, *self.effects(carried))

    def alone(self) -> Floats:
        """Each candidate's lift and harm on each task, with no other beside it."""
        return self.weak[..., None] + self.strong


@dataclass(frozen=True)
class Beliefs:
    kinds: Floats  # the chance that a candidate is of each kind
    weak: Floats  # the chance of each weak strength
    strengths: Floats  # the chance of each strength; the rest is the chance of no effect
    seen: Expectation  # on these tasks
    general: Expectation  # less what is owed to luck or to memory
    motion: Floats  # log likelihood of each task's mobility, by mobility and candidate

    @cached_property
    def real(self) -> Floats:
        """The chance that each candidate has a general effect, by side."""
        return np.asarray(1 - self.kinds[:, :2].sum(axis=1) * self.weak[:, 0])

    @cached_property
    def variance(self) -> Floats:
        return np.asarray(_weighted(STRENGTHS**2, self.strengths) - self.seen.strong**2).clip(0)

    @property
    def weak_variance(self) -> Floats:
        return WEAK**2 @ self.weak - self.seen.weak**2


def believe(
    evidence: Floats, weak: Floats, shown: Flags, base: Floats, prior: Floats, mobility: Floats
) -> Beliefs:
    """The posterior, given each strength's log likelihood ratio against no effect."""
    step = max(1, _PAIRS_AT_ONCE // max(1, len(base)))
    spans = (slice(first, first + step) for first in range(0, max(1, len(shown)), step))
    parts = [_posterior(evidence[:, :, span], shown[span], prior, mobility) for span in spans]
    kinds, strengths, seen, general, motion = (
        np.concatenate(part, axis=-2) for part in zip(*parts, strict=True)
    )
    here, beyond = (Expectation(base, WEAK @ weak, strong) for strong in (seen, general))
    return Beliefs(kinds[..., 0], weak, strengths, here, beyond, motion)


def _posterior(
    evidence: Floats, shown: Flags, prior: Floats, mobility: Floats
) -> tuple[Floats, ...]:
    """For some candidates: kinds, strengths, the two mean strengths, and motion."""
    ratio = np.exp(np.clip(evidence, -30, 30))
    by_kind = _mixed(_PROFILE.T, ratio)
    reach = np.empty_like(by_kind)
    reach[:] = _REACH[:, None, None]
    reach[LIFT, _SPARSE] *= mobility
    reach[LIFT][:, shown] = _SHOWN[:, None]
    likelihood = 1 - reach + reach * by_kind  # on each task it acts, or it does not
    kinds = normalised(np.log(likelihood).sum(axis=3) + np.log(prior)[..., None], axis=1)
    acts = kinds[..., None] * reach / likelihood  # times profile and ratio: Bayes' rule, by task
    general = _mixed(_PROFILE[:, _GENERAL], acts[:, _GENERAL]) * ratio
    strengths = general + _mixed(_PROFILE[:, :2], acts[:, :2]) * ratio

    odds = (kinds[LIFT] * _REACH[:, None])[..., None] * (by_kind[LIFT] - 1)
    motion = 1 + odds[0] + MOBILITIES[:, None, None] * odds[_SPARSE].sum(axis=0)
    motion = np.log(np.maximum(motion, 0.05)) * ~shown
    means = (_weighted(STRENGTHS, chances) for chances in (strengths, general))
    return kinds[..., None], strengths, *means, motion


def chance(base: Floats, lift: Floats, harm: Floats) -> Floats:
    return (base + (1 - base) * lift) * (1 - harm)


def normalised(logs: Floats, axis: int) -> Floats:
    weights = np.exp(logs - logs.max(axis=axis, keepdims=True))
    return np.asarray(weights / weights.sum(axis=axis, keepdims=True))


def _mixed(matrix: Floats, values: Floats) -> Floats:
    """Apply a matrix along the second axis, in pieces too small for BLAS to start threads."""
    sides, _, candidates, tasks = values.shape
    mixed = np.empty((sides, len(matrix), candidates, tasks), np.float32)
    np.matmul(matrix, values.swapaxes(1, 2), out=mixed.swapaxes(1, 2))
    return mixed


def _weighted(weights: Floats, values: Floats) -> Floats:
    return _mixed(weights[None], values)[:, 0]
