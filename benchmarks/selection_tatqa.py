"""Held-out gain against runs, for the default selection and the greedy rule, on real pools.

python -m benchmarks.selection_tatqa TASKS [--seeds 5]    (TASKS from `skillratchet data get tatqa`)

Both rules get one stream of candidates, in the miner's own best-first order and then shuffled. It
is mined with no model, from the tasks that the default leaves open, so that its gate stays valid.
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Literal

from dev_splits.errors import Paused
from dev_splits.graders.choose import grader_for
from dev_splits.load import load_tasks
from dev_splits.split import split_tasks
from dev_splits.tasks import Task
from evolve.callables import CallableProposer, ProposeFunction
from evolve.executor import Threads
from evolve.lineage import Lineage
from evolve.loop import grow
from evolve.miner.miner import Miner
from evolve.miner.script import is_rendered
from evolve.package import Package, Tried
from evolve.pool_runner import PoolRunner
from evolve.progress import SILENT
from evolve.selection.settings import LoopSettings
from harness.cache import Cache
from harness.checks import CheckRunner
from harness.checks_only import ChecksOnly
from skills_library.library import Edit, Library
from skills_library.store import LibraryStore

BUDGETS = (500, 1_000, 2_000, 4_000, 8_000, 16_000)
GATES: tuple[Literal["ratchet", "greedy"], ...] = ("ratchet", "greedy")
MINER_CALLS = 4


class Split:
    """One split of the tasks, with its stream of candidates."""

    def __init__(self, tasks: Sequence[Task], seed: int, checks: CheckRunner, folder: Path) -> None:
        self.dev, self.held_out = split_tasks(tasks, seed).sides(tasks)
        self.seed, self.cache, self.store = seed, Cache(), LibraryStore(folder)
        method = ChecksOnly(checks, "select")
        self.runner = PoolRunner(method, "select", seed, self.cache, grader_for)
        packages: list[Package] = []
        self.grow(LoopSettings(BUDGETS[0], seed), packages.append, "nothing")
        miner = Miner(method, seed)
        self.stream: list[Edit] = []
        for _ in range(MINER_CALLS):
            tried = tuple(Tried(edit, "") for edit in self.stream)
            self.stream += miner(Package(Library(), (), tried, packages[0].open_tasks))
        for task in (task for task in tasks if not self.runner.settled(task)):  # cheaper at once
            checks.run(self.runner.case(task), [edit.put[0] for edit in self.stream])

    def grow(self, settings: LoopSettings, propose: ProposeFunction, identity: str) -> Lineage:
        return grow(
            f"{settings.gate}-{settings.max_runs}",  # or each budget would extend the last
            self.dev,
            Library(),
            self.store.commit(Library(), "Start"),
            runner=self.runner,
            proposer=CallableProposer(propose, identity, packages_per_round=1),
            vet=lambda edit, package: None,
            store=self.store,
            cache=self.cache,
            executor=Threads(),
            progress=SILENT,
            settings=settings,
        )

    def gain(self, commit: str) -> float:
        """In points on held-out tasks, over the empty library."""
        library, run = self.store.read(commit), self.runner
        movable = (task for task in self.held_out if not run.settled(task))
        total = sum(run(t, library, 0).score - run(t, Library(), 0).score for t in movable)
        return 100 * total / len(self.held_out)

    def curves(self) -> Iterator[tuple[str, int, float]]:
        shuffled = random.Random(self.seed).sample(self.stream, len(self.stream))
        streams = {"best first": self.stream, "shuffled": shuffled}
        for (order, stream), gate, budget in product(streams.items(), GATES, BUDGETS):
            try:
                settings = LoopSettings(budget, self.seed, gate=gate)
                lineage = self.grow(settings, partial(_always, stream), order)
                gain, runs = self.gain(lineage.versions[-1].commit), lineage.runs
            except Paused:  # too few runs to try one candidate
                gain, runs = 0.0, 0
            yield f"{gate}, {order}", budget, gain
            yield f"{gate}, {order}: runs spent", budget, runs


def _always(stream: list[Edit], package: Package) -> list[Edit]:
    return stream


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    tasks = load_tasks(options.tasks)
    figures: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for seed in range(options.seeds):
        with TemporaryDirectory() as folder, CheckRunner(Cache(), trusted=is_rendered) as checks:
            for row, budget, figure in Split(tasks, seed, checks, Path(folder)).curves():
                figures[row][budget].append(figure)
    print("| Budget in runs |", " | ".join(f"{budget:,}" for budget in BUDGETS), "|")
    print("|---" * (len(BUDGETS) + 1) + "|")
    for row, by_budget in figures.items():
        form = ",.0f" if row.endswith("spent") else "+.1f"
        cells = (format(fmean(by_budget[budget]), form) for budget in BUDGETS)
        print(f"| {row} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
