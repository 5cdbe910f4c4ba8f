"""The best guess: the set of candidates with the most expected gain, less a price for each."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from evolve.selection.beliefs import LIFT, Beliefs, Expectation, Flags

SURE = 0.65  # the least chance of a general gain with which a candidate is considered
PRICE = 0.002  # what each member must add to the mean score, beside
SHARE = 0.02  # this share of the whole gain, since a long library dilutes every skill
CHANGE = 0.25  # a newcomer pays this much more, so that equals do not take turns
SHOWN_CREDIT = 0.5  # of an effect on a task that the candidate was shown
FEW_FAILURES = 2.5  # with fewer that it was not shown, a candidate cannot be tested


def credited(beliefs: Beliefs, shown: Flags) -> tuple[Expectation, Flags]:
    """The effects that candidates are credited with, and which are worth considering.

    Where nearly every open failure was shown to a candidate, screening cannot tell learning from
    memory. It is then taken at face value, and left to the gate.
    """
    untestable = ~shown @ (1 - beliefs.seen.base) ** 2 < FEW_FAILURES
    strong = np.where(shown, np.float32(SHOWN_CREDIT), np.float32(1)) * beliefs.general.strong
    strong[LIFT, untestable] = beliefs.seen.strong[LIFT, untestable]
    worthy = (beliefs.real[LIFT] > SURE) | (untestable & (strong[LIFT].max(axis=1) > 0.5))
    return replace(beliefs.general, strong=strong), worthy


def choose(
    expected: Expectation,
    options: Sequence[int],
    guess: list[int],
    feasible: Callable[[list[int]], list[int]],
) -> list[int]:
    """Improve a guess by the best single addition, removal or swap, until none helps.

    `feasible` drops from a list whatever cannot go together with the earlier ones.
    """

    incumbents = set(guess)

    def value(members: list[int]) -> float:
        gain = float(np.mean(expected.scores(members) - expected.base))
        dues = len(members) + CHANGE * len(set(members) - incumbents)
        return gain * (1 - SHARE) ** len(members) - PRICE * dues

    guess = feasible([member for member in guess if member in options])
    while True:
        rests = [guess, *([other for other in guess if other != member] for member in guess)]
        outsiders = [option for option in options if option not in guess]
        moves = [*rests, *([option, *rest] for option in outsiders for rest in rests)]
        best = max(map(feasible, moves), key=value)
        if best == guess:
            return guess
        guess = best
