"""The dev tasks that a library can move, and paired comparisons on them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from dev_splits.split import clusters
from dev_splits.tasks import Task
from evolve.intervals import Estimate, mean_gain
from evolve.ledger import Ledger, Request
from evolve.lineage import Evidence
from evolve.runner import Outcome, Runner
from skills_library.library import Library

Differences = dict[str, float]  # the new score less the old, by task id
FLIP = 0.25  # a task whose score moves by this much counts as fixed or broken


@dataclass(frozen=True)
class Dev:
    tasks: list[Task]  # in a seeded order
    settled: list[Task]  # those on which every library scores the same
    group: dict[str, str]

    @classmethod
    def of(cls, tasks: Sequence[Task], runner: Runner, rng: np.random.Generator) -> "Dev":
        by_id = sorted(tasks, key=lambda task: task.id)
        shuffled = [by_id[index] for index in rng.permutation(len(by_id))]
        movable = [task for task in shuffled if not runner.settled(task)]
        return cls(movable, [task for task in by_id if runner.settled(task)], clusters(by_id))

    @property
    def share(self) -> float:
        """Turns a gain on the tasks that can move into one on all."""
        return len(self.tasks) / len(self.group)

    def dealt(self, tasks: Iterable[Task]) -> list[Task]:
        """One from each group, then a second from each, so that any first few span the most."""
        dealt: Counter[str] = Counter()

        def turn(task: Task) -> int:
            dealt[self.group[task.id]] += 1
            return dealt[self.group[task.id]]

        return sorted(tasks, key=turn)

    def group_totals(self, differences: Differences) -> list[float]:
        totals: dict[str, float] = {}
        for task, difference in differences.items():
            totals[self.group[task]] = totals.get(self.group[task], 0.0) + difference
        return list(totals.values())

    def gain(self, changes: list[float], tasks: Iterable[str]) -> Estimate:
        gain, share = mean_gain(changes, [self.group[task] for task in tasks]), self.share
        return Estimate(value=gain.value * share, low=gain.low * share, high=gain.high * share)

    def evidence(
        self, differences: Differences, tokens: int, fired: float | None = None
    ) -> Evidence:
        effect = self.gain(list(differences.values()), differences)
        return evidence_of(effect, differences, tokens, fired)


def evidence_of(
    effect: Estimate, differences: Differences, tokens: int, fired: float | None
) -> Evidence:
    return Evidence(
        effect=effect,
        tasks=len(differences),
        fixed=tuple(sorted(task for task, change in differences.items() if change >= FLIP)),
        broken=tuple(sorted(task for task, change in differences.items() if change <= -FLIP)),
        fired=fired,
        tokens=tokens,
    )


def compare(
    ledger: Ledger, tasks: Sequence[Task], old: Library, new: Library, repeats: int, stage: str
) -> Differences:
    """Both libraries on the same tasks. A task with no score in either arm is left out of both."""
    requests = [
        Request(task, library, repeat)
        for repeat in range(repeats)
        for task in tasks
        for library in (old, new)
    ]
    outcomes = ledger.run(requests, stage)
    return paired([request.task for request in requests[::2]], outcomes[::2], outcomes[1::2])


def paired(
    tasks: Sequence[Task], old: Sequence[Outcome | None], new: Sequence[Outcome | None]
) -> Differences:
    changes: dict[str, list[float]] = {}
    for task, before, after in zip(tasks, old, new, strict=True):
        if before and after:
            changes.setdefault(task.id, []).append(after.score - before.score)
    return {task: fmean(values) for task, values in changes.items()}
