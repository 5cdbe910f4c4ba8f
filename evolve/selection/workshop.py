"""What both selection rules work with: tasks, budget, candidates and history."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from dev_splits.errors import Paused
from dev_splits.tasks import Task
from evolve.ledger import Ledger
from evolve.lineage import Evidence, Lineage, Status
from evolve.package import Failure, Package
from evolve.progress import Progress
from evolve.selection.dev import Dev
from evolve.selection.docket import Docket, Entry
from evolve.selection.history import History
from evolve.selection.packaging import group_failures
from evolve.selection.settings import LoopSettings
from skills_library.library import Library

DRY_AFTER = 2  # rounds in a row without a new candidate


@dataclass
class Workshop:
    name: str
    start: Library
    dev: Dev
    settings: LoopSettings
    budget: int
    deterministic: bool
    ledger: Ledger
    docket: Docket
    history: History
    progress: Progress
    rng: np.random.Generator
    round: int = 0  # the one under way
    dry_rounds: int = 0
    failing: bool = False  # whether the last round had failures to show

    @property
    def dry(self) -> bool:
        return self.dry_rounds >= DRY_AFTER

    def require(self, runs: int) -> None:
        if self.budget < runs:
            raise Paused(
                f"{self.budget:,} runs are too few for one round of evolution, which needs at "
                f"least {runs:,}. Raise the budget and run the same command again."
            )

    def package(
        self,
        library: Library,
        failures: list[Failure],
        promise: Mapping[str, float],
        opened: list[Task],
        candidates: int,
    ) -> list[Package]:
        """Enough packages to yield about this many candidates."""
        count = self.docket.packages_for(candidates)
        handfuls = group_failures(failures, promise, self.dev.group, count, self.rng)
        self.failing, tried = bool(handfuls), self.docket.tried()
        whole = Package(library, (), tried, tuple(opened), tuple(failures), self.round)
        return [replace(whole, failures=shown, number=n) for n, shown in enumerate(handfuls)]

    def propose(self, packages: list[Package], guess: Sequence[Entry], most: int) -> list[Entry]:
        """The next sound candidates. Any beyond `most` wait for a later round."""
        self.docket.propose(packages, guess)
        entries = self.docket.take(most)
        self.dry_rounds = 0 if entries else self.dry_rounds + 1
        return entries

    def note(self, library: Library, members: Sequence[Entry], evidence: Evidence) -> None:
        self.history.add(library, members, evidence, self.round, self.ledger.runs)

    def trend(self) -> str:
        if self.dry and 2 * self.ledger.runs < self.budget:
            return "More budget would not help."
        latest = self.history.versions[-1].round
        if latest and latest >= self.round - 1:
            return f"The library still changed in round {latest}, so more budget may help."
        return "The last rounds changed nothing, so more budget is unlikely to help much."

    def lineage(
        self,
        guess: Sequence[Entry],
        status: Status,
        risk: float | None,
        forecast: str,
        outlook: str,
    ) -> Lineage:
        if self.round and not self.dry:
            cause = f"Round {self.round} was the last that the budget allowed"
        elif self.failing:
            cause = "The proposer had nothing new and sound to offer"
        else:
            cause = "No failure was left that a library could fix"
        fates = (e.record(status if e in guess else "rejected") for e in self.docket.entries)
        return Lineage(
            name=self.name,
            versions=tuple(self.history.versions),
            candidates=tuple(fates),
            promising=self.history.close(),
            runs=self.ledger.runs,
            errors=self.ledger.errors,
            risk=risk,
            forecast=forecast,
            stopped=f"{cause}, after {self.ledger.runs:,} runs. {outlook}",
        )
