"""The gate's test, and the chance that it confirms a given gain."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

_EXACT_GROUPS = 14
_DRAWS = 4_095
_NORMAL = NormalDist()


def sign_flip_p(totals: Sequence[float], rng: np.random.Generator) -> float:
    """The chance of a sum this high if each group's gain were as likely to have been a loss."""
    moved = np.array([total for total in totals if abs(total) > 1e-12])
    if len(moved) <= _EXACT_GROUPS:
        flips = (np.arange(2 ** len(moved))[:, None] >> np.arange(len(moved))) & 1
    else:
        flips = rng.integers(2, size=(_DRAWS + 1, len(moved)), dtype=np.int8)
        flips[0] = 0  # counting the observed signs keeps the sampled test exact
    # A flip leaves the sum as high or higher just when the flipped totals add up to 0 or less.
    return float(np.mean(np.einsum("dg,g->d", flips, moved) <= 1e-9))


@dataclass(frozen=True)
class Prospect:
    """What a paired comparison is expected to find on one task."""

    gain: float
    square: float  # the mean square of the true differences
    noise: float  # the variance that chance adds to the difference of two single runs

    def power(self, tasks: int, repeats: int, group_size: float, risk: float) -> float:
        """By the normal approximation; 0 where even a gain in every group could not pass."""
        if self.gain <= 0 or 0.5 ** (tasks / group_size) > risk:
            return 0.0
        spread = self.square + self.noise / repeats + (group_size - 1) * self.gain**2
        return _NORMAL.cdf(self.gain * (tasks / spread) ** 0.5 + _NORMAL.inv_cdf(risk))


def detectable(tasks: int, repeats: int, group_size: float, risk: float, noise: float) -> float:
    """The least gain confirmed four times in five, if one task breaks for every five fixed.

    It is 1 where no gain would be.
    """
    gains = (step / 200 for step in range(1, 200))
    prospects = (Prospect(gain, min(1.0, 1.5 * gain), noise) for gain in gains)
    return next((p.gain for p in prospects if p.power(tasks, repeats, group_size, risk) >= 0.8), 1)
