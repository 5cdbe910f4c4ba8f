"""Judging the pairs of one tournament: which calls are made, and what they add up to."""

from collections.abc import Callable, Iterable, Sequence
from statistics import fmean
from typing import TypeVar

from harness.record import Bout
from harness.verifier.questions import Question
from harness.verifier.scale import Reading
from harness.verifier.scoring import Ask, in_warm_order
from harness.verifier.tournament import Pair

BOTH_SLOTS = 2  # the fewest repeats that cancel a judge's liking for one slot
CLEAR_MARGIN = 0.1
LEVEL_MARGIN = 0.02

Scores = tuple[float, float]
Item = TypeVar("Item")


class Referee:
    """Keeps each pair's scores, a repeat at a time. A repeat covers every criterion."""

    def __init__(
        self,
        questions: Callable[[str, str], list[Question]],
        score: Callable[[Ask], tuple[Reading, ...]],
    ) -> None:
        self._questions, self._score = questions, score
        self._repeats: dict[Pair, list[list[Scores]]] = {}
        self._rounds = 0
        self.sampled = False  # whether any score came without logprobs

    def afresh(self, pairs: Sequence[Pair], repeats: int) -> list[Bout]:
        """The paper's way: every comparison makes all its calls, whatever was judged before."""
        self._repeats = {}
        self._rounds += 1
        self._judge(pairs, repeats, lambda pair, turn: (self._rounds, pair, turn))
        return [self._bout(pair) for pair in pairs]

    def up_to(self, pairs: Sequence[Pair], repeats: int) -> list[Bout]:
        """Make only the calls that these pairs still lack, in whichever order they met before."""
        ordered = [self._as_first_met(pair) for pair in pairs]
        self._judge(dict.fromkeys(ordered), repeats, lambda _, turn: turn // BOTH_SLOTS)
        return [self._bout(pair) for pair in ordered]

    def is_settled(self, pair: Pair) -> bool:
        """Whether every repeat so far, in both slots, found the same clear winner or none."""
        margins = [fmean(a - b for a, b in repeat) for repeat in self._repeats[pair]]
        least, most = min(margins), max(margins)
        return least > CLEAR_MARGIN or most < -CLEAR_MARGIN or max(most, -least) < LEVEL_MARGIN

    def _as_first_met(self, pair: Pair) -> Pair:
        known = pair[::-1] if pair[::-1] in self._repeats else pair
        self._repeats.setdefault(known, [])
        return known

    def _judge(
        self, pairs: Iterable[Pair], repeats: int, draw: Callable[[Pair, int], object]
    ) -> None:
        turns = [
            (pair, turn)
            for pair in pairs
            for turn in range(len(self._repeats.setdefault(pair, [])), repeats)
        ]
        asks = [
            [Ask(question, draw(pair, turn)) for question in self._questions(*_slots(pair, turn))]
            for pair, turn in turns
        ]
        readings = iter(in_warm_order([ask for own in asks for ask in own], self._score))
        for (pair, turn), own in zip(turns, asks, strict=True):
            read = [next(readings) for _ in own]
            self.sampled |= any(reading.expected is None for both in read for reading in both)
            scores = [_slots((first.value, second.value), turn) for first, second in read]
            self._repeats[pair].append(scores)

    def _bout(self, pair: Pair) -> Bout:
        firsts, seconds = zip(*(s for repeat in self._repeats[pair] for s in repeat), strict=True)
        scores = (fmean(firsts), fmean(seconds))
        return Bout(first=pair[0], second=pair[1], scores=scores, calls=len(firsts))


def _slots(pair: tuple[Item, Item], turn: int) -> tuple[Item, Item]:
    """Odd turns swap the two, which also swaps them back."""
    return (pair[1], pair[0]) if turn % 2 else pair
