"""What screening found for each candidate, in figures and in words. All of it is exploratory."""

from collections.abc import Mapping, Sequence

import numpy as np

from evolve.intervals import Estimate
from evolve.selection.beliefs import HARM
from evolve.selection.choice import credited
from evolve.selection.dev import Dev
from evolve.selection.docket import Entry
from evolve.selection.trials import Trials

CLEARLY = 1.5  # standard errors


def appraise(dev: Dev, trials: Trials, guess: list[int], barred: Mapping[Entry, str]) -> None:
    """Give each candidate in screening its effect beside the rest of the guess, and a reason."""
    beliefs, ids = trials.effects.beliefs, [task.id for task in trials.tasks]
    expected, real, weak_variance = beliefs.general, beliefs.real, beliefs.weak_variance
    _, worthy = credited(beliefs, trials.effects.shown)
    start = trials.library([])
    for index, entry in enumerate(trials.entries):
        others = [member for member in guess if member != index]
        without = expected.scores(others)
        gains = expected.scores(trials.feasible([index, *others])) - without
        stakes = np.stack([1 - without, without])  # what a lift can win, and a harm can lose
        doubt = np.sum(beliefs.variance[:, index] * stakes**2)
        doubt += weak_variance[:, index] @ stakes.sum(axis=1) ** 2
        doubt += gains.sum() ** 2 * (1 - real[:, index].max())
        tokens = start.edited(entry.net).tokens - start.tokens
        evidence = dev.evidence(dict(zip(ids, gains.tolist(), strict=True)), tokens)
        effect = _widened(evidence.effect, 2 * dev.share * float(doubt) ** 0.5 / len(ids))
        entry.evidence = evidence.model_copy(
            update={"effect": effect, "fired": trials.fired(entry)}
        )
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


def _widened(effect: Estimate, reach: float) -> Estimate:
    """Add the model's own doubt to the variation between groups."""
    value, reach = effect.value, float(np.hypot(reach, effect.high - effect.value))
    return Estimate(value=value, low=max(-1.0, value - reach), high=min(1.0, value + reach))
