"""Finding the rules that add most to the vote, each given those before it.

Every trait is tried under every task word with every move, by sparse products. So many tries
will turn up flukes, hence a rule's merit is its gain less a multiple of that gain's noise.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from evolve.miner.contest import MOVES, Contest
from evolve.miner.rule import PERVERSE, SIGNALS, Rule
from evolve.miner.specimen import Floats, Integers
from evolve.miner.wording import name

MIN_GROUPS = 4  # a word or a trait must occur in this many groups
MIN_SHARE = 0.02  # and in this share of the groups
CAUTION = 1.5  # standard errors taken off a rule's gain; it takes three groups to outweigh that
CAUTION_WHEN = 2.5  # the same for a rule with a condition, of which far more are tried
SHORTLIST = 12  # rules replayed through the real vote at each step

Item = TypeVar("Item", bound=Hashable)


@dataclass(frozen=True)
class Discovery:
    """A rule with what it did on the tasks that it was mined from, which flatters it."""

    rule: Rule
    weight: float
    fixed: int
    broken: int
    groups: int  # in which it gained
    merit: float


def discover(
    contests: Sequence[Contest], groups: Sequence[str], taken: Iterable[str]
) -> Iterator[Discovery]:
    """Rules whose names are not `taken`, best first, until none has merit.

    `groups` holds each contest's unit of evidence.
    """
    space = _Space(contests, groups)
    _, group_numbers = np.unique(groups, return_inverse=True)
    taken = set(taken)
    while True:
        fresh = (pair for pair in space.ranked(contests) if name(pair[0]) not in taken)
        trials = (_replay(*pair, contests, group_numbers) for pair in islice(fresh, SHORTLIST))
        best = max(trials, key=lambda trial: trial.merit, default=None)
        if best is None or best.merit <= 0:
            return
        taken.add(name(best.rule))
        yield best
        contests = [contest.given(best.rule, best.weight) for contest in contests]


def _replay(rule: Rule, weight: float, contests: Sequence[Contest], groups: Integers) -> Discovery:
    gains = np.nan_to_num([contest.change(rule, weight) for contest in contests])
    by_group = np.bincount(groups, gains)
    merit = gains.sum() - (CAUTION_WHEN if rule.when else CAUTION) * np.linalg.norm(by_group)
    fixed, broken, gained = (int(np.sum(side)) for side in (gains > 0, gains < 0, by_group > 0))
    return Discovery(rule, weight, fixed, broken, gained, merit)


class _Space:
    """All the rules that can be made of general traits and general words."""

    def __init__(self, contests: Sequence[Contest], groups: Sequence[str]) -> None:
        specimens = [contest.specimen for contest in contests]
        plainness = list(SIGNALS).index
        traits = _general((specimen.traits for specimen in specimens), groups)
        words = _general((specimen.words for specimen in specimens), groups)
        # Ties go to the earlier, and of two words the longer tends to say more.
        self._traits = sorted(traits, key=lambda t: (plainness(t[0]), -len(t[1]), t[1]))
        self._words = [None, *sorted(words, key=lambda word: (-len(word), word))]
        columns = {trait: column for column, trait in enumerate(self._traits)}
        self._columns = [
            np.array([columns.get(t, -1) for t in s.traits], np.int32) for s in specimens
        ]
        self._rows: dict[int, tuple[Contest, Floats, NDArray[np.int32]]] = {}  # the latest, by task
        rows = {word: row for row, word in enumerate(self._words)}
        said = [
            (rows[word], task)
            for task, specimen in enumerate(specimens)
            for word in (None, *specimen.words)
            if word in rows
        ]
        shape = (len(rows), len(specimens))
        places = tuple(np.array(said, np.int32).T)  # or each product would widen its indices
        self._says = sparse.csr_array((np.ones(len(said)), places), shape=shape)

    def ranked(self, contests: Sequence[Contest]) -> Iterator[tuple[Rule, float]]:
        """Each rule of estimated merit with its best weight, best first."""
        gains = self._gains(contests)
        caution = np.array([CAUTION_WHEN if word else CAUTION for word in self._words])
        noise = (self._says @ gains.power(2)).sqrt().multiply(caution[:, None])
        merits = (self._says @ gains - noise).tocoo()
        kept = merits.data > 0
        words, columns = merits.row[kept], merits.col[kept]
        seen = set()
        for index in np.lexsort((columns, words, -merits.data[kept].round(6))):
            trait_number, move_number = divmod(columns[index], len(MOVES))
            (signal, trait), move = self._traits[trait_number], MOVES[move_number]
            when = self._words[words[index]]
            rule = Rule(
                signal=signal, trait=trait, when=when, verdict=move.verdict, factor=move.factor
            )
            if rule not in seen and (move.verdict, signal, trait) not in PERVERSE:
                seen.add(rule)
                yield rule, move.weight

    def _gains(self, contests: Sequence[Contest]) -> sparse.csr_array:
        """Task by (trait, move)."""
        for task, (contest, known) in enumerate(zip(contests, self._columns, strict=True)):
            if task not in self._rows or self._rows[task][0] is not contest:
                traits, moves, gains = contest.gains()
                general = known[traits] >= 0
                places = (known[traits] * len(MOVES) + moves)[general]
                self._rows[task] = contest, gains[general], places.astype(np.int32)
        _, values, columns = zip(*self._rows.values(), strict=True)
        starts = np.cumsum([0, *map(len, values)], dtype=np.int32)
        shape = (len(contests), len(self._traits) * len(MOVES))
        return sparse.csr_array((np.concatenate(values), np.concatenate(columns), starts), shape)


def _general(by_task: Iterable[Iterable[Item]], groups: Sequence[str]) -> list[Item]:
    """What occurs across many groups, and so is no one task's own."""
    found: defaultdict[Item, set[str]] = defaultdict(set)
    for items, group in zip(by_task, groups, strict=True):
        for item in items:
            found[item].add(group)
    least = max(MIN_GROUPS, MIN_SHARE * len(set(groups)))
    return [item for item, where in found.items() if len(where) >= least]
