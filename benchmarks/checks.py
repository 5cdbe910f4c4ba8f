"""How fast checks run: forked, in a fresh sandboxed Python each, and from the cache.

python -m benchmarks.checks [TASKS]    (by default, the synthetic example)
"""

import os
import random
import sys
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from dev_splits.example.generate import write_example
from dev_splits.load import load_tasks
from harness.cache import Cache
from harness.case import Case, blind
from harness.checks import CHECK_LIMITS, CheckRunner
from harness.checks_only import ChecksOnly
from harness.sandbox.limits import Job
from harness.sandbox.worker import Worker
from harness.staging import Staging
from skills_library.folder import load_library
from skills_library.library import Library
from skills_library.skill import CHECK_SCRIPT, Skill

CASES, CACHED_CALLS = 200, 20_000


class Taken(NamedTuple):
    clock: float
    processor: float  # of this process and all that it started


def seconds(work: Callable[[], object]) -> Taken:
    before = os.times()
    work()
    after = os.times()
    return Taken(after.elapsed - before.elapsed, sum(after[:4]) - sum(before[:4]))


def fresh(cases: Sequence[Case], skills: Sequence[Skill]) -> None:
    """The same sandbox and copies, but Python starts anew for each check and task."""
    staging = Staging()
    with Worker() as worker:
        for case in cases:
            with staging.case(case) as task:
                for folder in map(staging.skill, skills):
                    argv = [sys.executable, f"{folder}/{CHECK_SCRIPT}", str(task)]
                    [result] = worker.run([Job(argv, [str(folder), str(task)], [], CHECK_LIMITS)])
                    assert result.status == 0, result.stderr
    staging.close()


def forked(cases: Sequence[Case], skills: Sequence[Skill], workers: int) -> None:
    with CheckRunner(Cache(), workers=workers) as checks, ThreadPoolExecutor(workers) as threads:
        assert not any(threads.map(lambda case: checks.run(case, skills).errors, cases))


def cached_seconds(cases: Sequence[Case], skills: Sequence[Skill]) -> float:
    draw = random.Random(0)
    calls = [
        (draw.choice(cases), Library(skill for skill in skills if draw.random() < 0.5))
        for _ in range(CACHED_CALLS)
    ]
    with CheckRunner(Cache()) as checks:
        method = ChecksOnly(checks, "revise")
        for case in cases:
            method(case, Library(skills))
        return seconds(lambda: sum(bool(method(*call).base) for call in calls)).processor


def main(tasks: Path) -> None:
    cases = [blind(task, 0) for task in load_tasks(tasks)[:CASES]]
    skills = [skill for skill in load_library("starter") if skill.has_check]
    runs, cores = len(cases) * len(skills), os.cpu_count() or 1
    times = {
        "A fresh sandboxed Python each": seconds(lambda: fresh(cases, skills)),
        "Forked, one worker": seconds(lambda: forked(cases, skills, 1)),
        f"Forked, {cores} workers": seconds(lambda: forked(cases, skills, cores)),
    }
    print(f"{len(skills)} starter checks on {len(cases)} tasks\n")
    print("| Way | Clock, ms a check | Speed-up | Processor, ms a check | Speed-up |")
    print("|---" * 5 + "|")
    slowest = next(iter(times.values()))
    for way, taken in times.items():
        pairs = zip(taken, slowest, strict=True)
        print(
            f"| {way} |", *(f"{own / runs * 1e3:.1f} | {base / own:.1f} |" for own, base in pairs)
        )
    cached = cached_seconds(cases, skills) / CACHED_CALLS
    print(f"\nA verification from cached findings: {cached * 1e6:.0f} microseconds")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]) if sys.argv[1:] else write_example(Path(scratch, "example"), 0))
