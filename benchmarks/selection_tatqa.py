"""Held-out gain against runs, for the default selection and the greedy rule, on real pools.

python -m benchmarks.selection_tatqa TASKS [--seeds 5]    (TASKS from `skillratchet data get tatqa`)

Both rules get one stream of candidates, in the miner's own best-first order. It is mined with no
model, from the tasks that the default leaves open, so that its gate stays valid.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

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

BUDGETS = (1_000, 2_000, 4_000, 8_000, 16_000, 32_000)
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

    def grow(self, settings: LoopSettings, propose: ProposeFunction, identity: str) -> Lineage:
        return grow(
            f"{settings.gate}-{settings.max_runs}",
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

    def score(self, commit: str) -> float:
        library = self.store.read(commit)
        return 100 * fmean(self.runner(task, library, 0).score for task in self.held_out)

    def curve(self) -> Iterator[tuple[str, int, float]]:
        for budget in BUDGETS:
            for gate in ("ratchet", "greedy"):
                if gate == "greedy" and budget <= 2 * sum(
                    not self.runner.settled(t) for t in self.dev
                ):
                    yield gate, budget, 0.0  # too few runs to try one candidate
                    continue
                settings = LoopSettings(budget, self.seed, gate=gate)
                lineage = self.grow(settings, lambda package: self.stream, "stream")
                start, last = lineage.versions[0].commit, lineage.versions[-1].commit
                yield gate, budget, self.score(last) - self.score(start)
                yield f"{gate}, runs spent", budget, lineage.runs
                if gate == "ratchet":
                    best = lineage.promising or last
                    yield "with promising", budget, self.score(best) - self.score(start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    tasks = load_tasks(options.tasks)
    figures: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for seed in range(options.first_seed, options.first_seed + options.seeds):
        with TemporaryDirectory() as folder, CheckRunner(Cache(), trusted=is_rendered) as checks:
            for row, budget, figure in Split(tasks, seed, checks, Path(folder)).curve():
                figures[row][budget].append(figure)
    print("| Budget in runs |", " | ".join(f"{budget:,}" for budget in BUDGETS), "|")
    print("|---" * (len(BUDGETS) + 1) + "|")
    for row, by_budget in figures.items():
        form = ",.0f" if row.endswith("spent") else "+.1f"
        cells = (format(fmean(by_budget[budget] or [0]), form) for budget in BUDGETS)
        print(f"| {row} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
