"""Every candidate of a lineage: asked for in batches, vetted, and remembered with its fate."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, zip_longest

from dev_splits.files import digest
from evolve.ledger import Ledger
from evolve.lineage import Candidate, Evidence, Status
from evolve.package import Package, Proposer, Tried
from harness.record import Frozen
from skills_library.library import Edit, Library

Vet = Callable[[Edit, Package], str | None]


@dataclass(eq=False)
class Entry:
    """A candidate whose fate may still change."""

    edit: Edit
    net: Edit  # the same change made to the start, with the earlier edits that it builds on
    skills: int  # what `net` adds
    tokens: int
    round: int
    prompted_by: tuple[str, ...]
    reason: str = "not screened, for want of budget"
    evidence: Evidence | None = None

    def record(self, status: Status) -> Candidate:
        return Candidate(
            edit=self.edit,
            round=self.round,
            prompted_by=self.prompted_by,
            status=status,
            reason=self.reason,
            evidence=self.evidence,
        )

    @cached_property
    def names(self) -> frozenset[str]:
        """Two candidates that touch one skill exclude each other."""
        return frozenset(self.net.names)


def fit(entries: Sequence[Entry], room: tuple[int, int]) -> bool:
    skills, tokens = room
    return sum(e.skills for e in entries) <= skills and sum(e.tokens for e in entries) <= tokens


class _Proposal(Frozen):
    edits: tuple[Edit, ...]


class Docket:
    def __init__(
        self, start: Library, proposer: Proposer, vet: Vet, ledger: Ledger, journal: str
    ) -> None:
        self.entries: list[Entry] = []
        self.waiting: list[Entry] = []  # vetted, and not yet screened
        self._start, self._proposer, self._vet = start, proposer, vet
        self._ledger, self._journal = ledger, journal
        self._known: set[str] = set()
        self._asked = 0

    def packages_for(self, candidates: int) -> int:
        """How many packages should yield this many candidates, going by the earlier ones."""
        each = max(1.0, len(self.entries) / max(1, self._asked))
        packages = max(1, math.ceil((candidates - len(self.waiting)) / each))
        return min(packages, self._proposer.packages_per_round or packages)

    def tried(self) -> tuple[Tried, ...]:
        return tuple(map(_tried, self.entries))

    def propose(self, packages: Sequence[Package], guess: Sequence[Entry]) -> None:
        """Ask for every package's candidates at once, and queue the sound ones."""
        keys = [
            digest(self._journal, p.round, p.number, p.library.digest, _shown(p)) for p in packages
        ]
        work = partial(_propose, self._proposer)
        replies = self._ledger.settle("proposal", keys, packages, work, "Propose")
        self._asked += len(packages)
        offers = [
            [(edit, package) for edit in _Proposal.model_validate_json(reply).edits]
            for package, reply in zip(packages, replies, strict=True)
            if reply
        ]
        for edit, package in filter(None, chain(*zip_longest(*offers))):  # each one's best first
            self._enter(edit, package, guess)

    def take(self, count: int) -> list[Entry]:
        taken, self.waiting = self.waiting[:count], self.waiting[count:]
        return taken

    def _enter(self, edit: Edit, package: Package, guess: Sequence[Entry]) -> None:
        if edit.digest in self._known:
            return
        self._known.add(edit.digest)
        beneath = [entry.net for entry in guess if not entry.names.isdisjoint(edit.names)]
        old, new = self._start, self._start.edited(*beneath, edit)
        growth = len(new) - len(old), new.tokens - old.tokens
        entry = Entry(edit, _between(old, new), *growth, package.round, _shown(package))
        self.entries.append(entry)
        if reason := self._vet(edit, package):
            entry.reason = reason
        elif package.library.edited(edit) == package.library:
            entry.reason = "duplicate: it changes nothing"
        elif not entry.names:
            entry.reason = "it only undoes an earlier edit, whose worth is measured already"
        else:
            self.waiting.append(entry)


def _propose(proposer: Proposer, package: Package) -> str:
    return _Proposal(edits=tuple(proposer(package))).model_dump_json()


def _shown(package: Package) -> tuple[str, ...]:
    return tuple(failure.task.id for failure in package.failures)


def _tried(entry: Entry) -> Tried:
    flips = (entry.evidence.fixed, entry.evidence.broken) if entry.evidence else ()
    return Tried(entry.edit, entry.reason, *flips)


def _between(old: Library, new: Library) -> Edit:
    put = tuple(skill for skill in new if skill.name not in old or old[skill.name] != skill)
    return Edit(put, tuple(skill.name for skill in old if skill.name not in new))
