"""What screening found for each candidate, in figures and in words. All of it is exploratory."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from evolve.intervals import Estimate
from evolve.selection.beliefs import HARM, STRONG, Beliefs, Floats
from evolve.selection.choice import credited
from evolve.selection.dev import Dev, evidence_of
from evolve.selection.docket import Entry
from evolve.selection.trials import Trials

SURE_ON_A_TASK = 0.8  # less than this is mostly the prior speaking
DOUBT = 3  # posterior deviations; belief propagation is overconfident
CLEARLY = 1.5  # standard errors


def appraise(dev: Dev, trials: Trials, guess: list[int], barred: Mapping[Entry, str]) -> None:
    """Give each candidate in screening its effect beside the rest of the guess, and a reason."""
    beliefs, ids = trials.effects.beliefs, [task.id for task in trials.tasks]
    real, (_, worthy) = beliefs.real, credited(beliefs, trials.effects.shown)
    sure = beliefs.strengths[:, STRONG].sum(axis=1) > SURE_ON_A_TASK
    established = replace(beliefs.seen, strong=beliefs.seen.strong * sure)
    for index, entry in enumerate(trials.entries):
        others = [member for member in guess if member != index]
        members, before = trials.feasible([index, *others]), established.scores(others)
        moved = established.scores(members) - before
        strong = established.strong.copy()
        strong[:, index] = beliefs.general.strong[:, index]
        gains = replace(established, strong=strong).scores(members) - before
        effect = dev.gain(gains.tolist(), ids)
        effect = _widened(effect, DOUBT * dev.share * _deviation(beliefs, index, before))
        changes = dict(zip(ids, moved.tolist(), strict=True))
        entry.evidence = evidence_of(effect, changes, entry.tokens, trials.fired(entry))
        if entry in barred:
            entry.reason = barred[entry]
        elif index in guess:
            entry.reason = "it adds to the rest of the library"
        elif real[HARM, index] > 0.5 and effect.value < 0:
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


def _deviation(beliefs: Beliefs, candidate: int, scores: Floats) -> float:
    """The posterior deviation of what a candidate adds to the mean of these scores."""
    stakes = np.stack([1 - scores, scores]) / len(scores)  # for a lift to win, and a harm to lose
    by_task = np.sum(beliefs.variance[:, candidate] * stakes**2)
    return float(by_task + beliefs.weak_variance[:, candidate] @ stakes.sum(axis=1) ** 2) ** 0.5


def _widened(effect: Estimate, reach: float) -> Estimate:
    """Add the model's own doubt to the variation between groups."""
    value, reach = effect.value, float(np.hypot(reach, effect.high - effect.value))
    return Estimate(value=value, low=max(-1.0, value - reach), high=min(1.0, value + reach))
