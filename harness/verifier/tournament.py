"""The probabilistic pivot tournament. Pure: the caller does the judging."""

import math
import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import combinations
from statistics import fmean

from harness.record import Bout

Pair = tuple[str, str]
Judge = Callable[[Sequence[Pair]], list[Bout]]


def win_chance(bout: Bout) -> float:
    """The chance that the first beats the second."""
    return 1 / (1 + math.exp(bout.scores[1] - bout.scores[0]))


def win_rates(bouts: Iterable[Bout]) -> dict[str, float]:
    """Wins per comparison. Rounding lets rates that are equal on paper show as a tie."""
    wins = defaultdict(list)
    for bout in bouts:
        wins[bout.first].append(win_chance(bout))
        wins[bout.second].append(1 - win_chance(bout))
    return {label: round(fmean(own), 12) for label, own in wins.items()}


def leaders(labels: Sequence[str], rates: Mapping[str, float], count: int) -> list[str]:
    """Best first. Of two that are level, the earlier label leads."""
    return sorted(labels, key=lambda label: -rates[label])[:count]


def ring(labels: Sequence[str], rng: random.Random) -> list[Pair]:
    """Neighbours on a random ring, so that each rollout stands once in each slot."""
    order = rng.sample(labels, len(labels))
    return list(zip(order, [*order[1:], order[0]], strict=True))


def pivot_pairs(labels: Sequence[str], pivots: Sequence[str]) -> list[Pair]:
    others = [label for label in labels if label not in pivots]
    return [(other, pivot) for other in others for pivot in pivots] + list(combinations(pivots, 2))


def tournament(labels: Sequence[str], pivots: int, rng: random.Random, judge: Judge) -> list[Bout]:
    """All N + k(N-k) + k(k-1)/2 comparisons of two or more rollouts."""
    opening = judge(ring(labels, rng))
    return opening + judge(pivot_pairs(labels, leaders(labels, win_rates(opening), pivots)))
