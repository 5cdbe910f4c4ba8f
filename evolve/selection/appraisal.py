"""What screening found for each candidate, in figures and in words. All of it is exploratory."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import sqrt

import numpy as np

from evolve.intervals import Estimate
from evolve.lineage import Evidence
from evolve.selection.beliefs import HARM, Beliefs, Floats
from evolve.selection.choice import credited
from evolve.selection.dev import Dev, evidence_of
from evolve.selection.docket import Entry
from evolve.selection.trials import Trials

SURE_ON_A_TASK = 0.8  # less than this is mostly the prior speaking
CLEARLY = 1.5  # standard errors


def appraise(dev: Dev, trials: Trials, guess: list[int], barred: Mapping[Entry, str]) -> None:
    """Give each candidate in screening its evidence, and the reason why it stands where it does."""
    beliefs = trials.effects.beliefs
    _, worthy = credited(beliefs, trials.effects.shown)
    sure = beliefs.seen.strong * (beliefs.strengths.sum(axis=1) > SURE_ON_A_TASK)
    for index, entry in enumerate(trials.entries):
        entry.evidence = _evidence(dev, trials, index, [m for m in guess if m != index], sure)
        if entry in barred:
            entry.reason = barred[entry]
        elif index in guess:
            entry.reason = "it adds to the rest of the library"
        elif beliefs.real[HARM, index] > 0.5 and entry.evidence.effect.value < 0:
            entry.reason = "it breaks more than it fixes"
        elif worthy[index]:
            entry.reason = "it adds too little to the rest of the library"
        else:
            entry.reason = "no gain was seen beyond luck and the failures that it was shown"


def is_worse(differences: Sequence[float], exact: bool, growth: int) -> bool:
    """Whether a new version is clearly behind. If measured exactly, more tokens must buy more."""
    mean = float(np.mean(differences))
    if exact:
        return mean < 0 or (mean == 0 and growth > 0)
    return bool(mean + CLEARLY * np.std(differences) / len(differences) ** 0.5 < 0)


def _evidence(
    dev: Dev, trials: Trials, candidate: int, others: list[int], sure: Floats
) -> Evidence:
    """What a candidate adds to the others.

    Runs seldom settle who fixes every task, so the effect lies between two readings: the others
    do all that they are expected to, or only what they have been seen to.
    """
    beliefs, entry = trials.effects.beliefs, trials.entries[candidate]
    ids, members = [task.id for task in trials.tasks], trials.feasible([candidate, *others])
    alone = sure.copy()
    alone[:, candidate] = beliefs.general.strong[:, candidate]
    readings = (replace(beliefs.general, strong=s) for s in (beliefs.general.strong, alone, sure))
    least, most, seen = (r.scores(members) - r.scores(others) for r in readings)
    middle = dev.gain(((least + most) / 2).tolist(), ids)
    doubt = 2 * dev.share * _deviation(beliefs, candidate, beliefs.general.scores(others))
    reach = float(np.hypot(doubt, middle.high - middle.value))
    reach += dev.share * abs(float(np.mean(most - least))) / 2
    value = middle.value
    effect = Estimate(value=value, low=max(-1.0, value - reach), high=min(1.0, value + reach))
    changes = dict(zip(ids, seen.tolist(), strict=True))
    return evidence_of(effect, changes, entry.tokens, trials.fired(entry))


def _deviation(beliefs: Beliefs, candidate: int, scores: Floats) -> float:
    """The posterior deviation of what a candidate adds to the mean of these scores."""
    stakes = np.stack([1 - scores, scores]) / len(scores)  # for a lift to win, and a harm to lose
    by_task = np.sum(beliefs.variance[:, candidate] * stakes**2)
    return sqrt(by_task + beliefs.weak_variance[:, candidate] @ stakes.sum(axis=1) ** 2)
