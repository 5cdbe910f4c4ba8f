"""What skipping the model on settled tasks saves, and the most that it can lose. No model runs.

python -m benchmarks.skipping TASKS... [--library LIB]
"""

import argparse
from pathlib import Path
from typing import get_args

from dev_splits.load import load_tasks
from dev_splits.tasks import Task
from harness.cache import Cache
from harness.case import blind, labels
from harness.checks import CheckRunner
from harness.checks_only import ChecksOnly
from harness.protocol.settled import is_settled
from harness.record import Mode
from skills_library.folder import load_library
from skills_library.library import Library

SEED = 0


def measure(tasks: list[Task], library: Library, vote: ChecksOnly, mode: Mode) -> list[float]:
    """The shares of all tasks that are skipped, also wrong, and also had a better rollout."""
    skipped = wrong = beaten = 0
    for task in tasks:
        record = vote(blind(task, SEED), library)
        if record.base and is_settled(record, mode):
            scores = [rollout.score for rollout in task.rollouts if rollout.score is not None]
            if len(scores) < len(task.rollouts):
                raise SystemExit(f"the task {task.id} has a rollout with no score")
            score = scores[labels(task, SEED)[record.base]]
            skipped += 1
            wrong += score < 1
            beaten += score < max(scores)
    return [count / len(tasks) for count in (skipped, wrong, beaten)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path, nargs="+")
    parser.add_argument("--library", default="starter")
    options = parser.parse_args()
    library = load_library(options.library)
    print("| Pools | Tasks | Mode | Skipped | And wrong | And a rollout was right |")
    print("|---" * 6 + "|")
    with CheckRunner(Cache()) as checks:
        for path in options.tasks:
            tasks = load_tasks(path)
            for mode in get_args(Mode):
                shares = measure(tasks, library, ChecksOnly(checks, "select"), mode)
                cells = " | ".join(f"{share:.1%}" for share in shares)
                print(f"| {path.name} | {len(tasks)} | {mode} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
