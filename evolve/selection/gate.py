"""The gate: sealed groups of tasks that confirm a best guess, within one risk per lineage."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np

from dev_splits.tasks import Task
from evolve.ledger import Ledger
from evolve.lineage import Evidence
from evolve.selection.dev import Dev, compare
from evolve.selection.power import Prospect, detectable, sign_flip_p
from evolve.selection.settings import LoopSettings
from skills_library.library import Library

RESERVE = 0.25  # of the budget, until the gate is passed
SEALED_SHARE = 0.5  # of the tasks that a library can move
SEALED_AT_LEAST = 24  # tasks, where that leaves a quarter open
SEALED_GROUPS = 12  # at least, where that leaves a third open
MAX_REPEATS = 24
FEW_GROUPS = 20  # with fewer, p-values are too coarse to split the risk between looks
AMPLE_POWER = 0.97  # a look buys no more repeats once it has this
TYPICAL_NOISE = 0.2  # for the forecast: two runs of a task disagree one time in five


@dataclass(frozen=True)
class Stake:
    """A look spends this share of the risk that is left, and is taken only with this power."""

    share: float
    power: float


EARLY, TIMELY, LAST = Stake(0.25, 0.7), Stake(0.65, 0.6), Stake(0.65, 0.2)


@dataclass(frozen=True)
class Look:
    tasks: list[Task]
    repeats: int
    risk: float
    p: float
    evidence: Evidence

    @property
    def passed(self) -> bool:
        return self.p <= self.risk


class Gate:
    """Until it is passed, nothing about a sealed task but a look's yes or no informs a choice."""

    def __init__(
        self, dev: Dev, ledger: Ledger, settings: LoopSettings, rng: np.random.Generator
    ) -> None:
        self.risk_left = settings.risk
        self.looks: list[Look] = []
        self._dev, self._ledger, self._rng = dev, ledger, rng
        self._needed = math.ceil(-math.log2(LAST.share * settings.risk))  # groups, if all gain
        self._sizes = Counter(dev.group[task.id] for task in dev.tasks)
        former = {dev.group[task] for task in settings.opened if task in dev.group}
        self._sealed = [group for group in self._sizes if group not in former]
        if len(self._sealed) - (not former) < self._needed:  # screening needs one open group
            self._sealed = []
        total = len(dev.tasks)
        wanted = min((1 - SEALED_SHARE) * total, max(total / 4, total - SEALED_AT_LEAST))
        self._open_to(wanted, min(SEALED_GROUPS, round(2 / 3 * len(self._sizes))))

    @property
    def passed(self) -> bool:
        return bool(self.looks) and self.looks[-1].passed

    @property
    def sealed(self) -> list[Task]:
        sealed = set(self._sealed)
        return self._dev.dealt(t for t in self._dev.tasks if self._dev.group[t.id] in sealed)

    def opened(self, tasks: list[Task]) -> list[Task]:
        sealed = set(self._sealed)
        return [task for task in tasks if self._dev.group[task.id] not in sealed]

    def reserve(self, budget: int) -> int:
        """The runs to keep back for a look."""
        if 0.5 ** len(self._sealed) > LAST.share * self.risk_left:  # not even the least p passes
            return 0
        return min(int(RESERVE * budget), 2 * MAX_REPEATS * len(self.sealed))

    def open_more(self) -> None:
        """Give screening a quarter of the sealed tasks, for when it has run out of failures."""
        self._open_to(len(self._dev.tasks) - 0.75 * len(self.sealed), 0)

    def look(
        self, start: Library, guess: Library, prospect: Prospect, stake: Stake, runs: int
    ) -> Look | None:
        """Test the guess against the start, unless a look now would be a waste of risk."""
        share = LAST.share if len(self._sealed) < FEW_GROUPS else stake.share
        risk, tasks = share * self.risk_left, self.sealed[: runs // 2]
        if not tasks or guess == start:
            return None
        group_size = self._group_size(tasks)
        for repeats in range(1, min(MAX_REPEATS, runs // (2 * len(tasks))) + 1):
            power = prospect.power(len(tasks), repeats, group_size, risk)
            if power >= AMPLE_POWER or not prospect.noise:
                break
        if power < stake.power:
            return None
        self.risk_left -= risk
        differences = compare(self._ledger, tasks, start, guess, repeats, "Gate")
        p = sign_flip_p(self._dev.group_totals(differences), self._rng)
        evidence = self._dev.evidence(differences, guess.tokens - start.tokens)
        look = Look(tasks, repeats, risk, p, evidence.model_copy(update={"confirmatory": True}))
        self.looks.append(look)
        if look.passed:
            self._sealed = []
        return look

    def forecast(self, budget: int, deterministic: bool) -> str:
        runs = self.reserve(budget)
        tasks = self.sealed[: runs // 2]
        if not tasks:
            return (
                f"No gain can be confirmed: this risk needs {self._needed} groups of tasks that no "
                "choice has used. The best guess will be kept as promising, not proven."
            )
        repeats, noise = runs // (2 * len(tasks)), 0.0 if deterministic else TYPICAL_NOISE
        risk = LAST.share * self.risk_left
        gain = detectable(len(tasks), repeats, self._group_size(tasks), risk, noise)
        finding = (
            f"a gain of about {100 * gain * self._dev.share:.2g} points or more is likely to be "
            "confirmed; a smaller one"
            if gain < 1
            else "even a large gain"
        )
        return (
            f"With {budget:,} runs, and {len(self.sealed):,} tasks in {len(self._sealed):,} groups "
            f"sealed for the gate, {finding} may end as promising, not proven."
        )

    def _open_to(self, wanted: float, groups: int) -> None:
        """Open groups until this many tasks are open, or only this many groups stay sealed."""
        opened = len(self._dev.tasks) - sum(self._sizes[group] for group in self._sealed)
        while self._sealed and opened < wanted:
            if opened and len(self._sealed) <= max(groups, self._needed + 2):
                break
            opened += self._sizes[self._sealed.pop()]

    def _group_size(self, tasks: list[Task]) -> float:
        """The size of a typical task's group."""
        sizes = Counter(self._dev.group[task.id] for task in tasks)
        return sum(size**2 for size in sizes.values()) / len(tasks)
