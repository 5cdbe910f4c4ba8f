"""Means with intervals that treat each group of related tasks as one observation."""

from collections.abc import Hashable, Sequence

import numpy as np
from scipy.special import stdtrit

from harness.record import Frozen

CONFIDENCE = 0.95


class Estimate(Frozen):
    value: float
    low: float
    high: float

    @property
    def proven(self) -> bool:
        """Whether the interval leaves out zero."""
        return self.low > 0 or self.high < 0


def mean_gain(differences: Sequence[float], groups: Sequence[Hashable]) -> Estimate:
    """The mean of paired differences between scores."""
    return _estimate(differences, groups, floor=-1.0)


def mean_score(scores: Sequence[float], groups: Sequence[Hashable]) -> Estimate:
    return _estimate(scores, groups, floor=0.0)


def _estimate(values: Sequence[float], groups: Sequence[Hashable], floor: float) -> Estimate:
    """A t interval on the leave-one-group-out jackknife, which holds up for few, uneven groups."""
    numbers: dict[Hashable, int] = {}
    index = np.array([numbers.setdefault(group, len(numbers)) for group in groups])
    mean, count = float(np.mean(values)), len(numbers)
    if count < 2:
        return Estimate(value=mean, low=floor, high=1.0)
    totals, sizes = np.bincount(index, weights=values), np.bincount(index)
    without = (totals.sum() - totals) / (sizes.sum() - sizes)
    error = np.sqrt((count - 1) / count * np.sum((without - mean) ** 2))
    reach = float(stdtrit(count - 1, (1 + CONFIDENCE) / 2) * error)
    if error < 1e-12 and mean != 0:  # no spread is no certainty: use the binomial bound
        reach = abs(mean) * (1 - ((1 - CONFIDENCE) / 2) ** (1 / count))
    return Estimate(value=mean, low=max(floor, mean - reach), high=min(1.0, mean + reach))
