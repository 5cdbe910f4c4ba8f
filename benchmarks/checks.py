"""How fast checks run: forked, in a fresh sandboxed Python each, and from the cache.

python -m benchmarks.checks [TASKS]    (by default, the synthetic example)
"""

import os
import random
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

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


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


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
        return seconds(lambda: sum(bool(method(*call).base) for call in calls)) / len(calls)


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
    print("| Way | ms a check | Speed-up |\n|---|---|---|")
    for way, taken in times.items():
        print(f"| {way} | {taken / runs * 1e3:.1f} | {next(iter(times.values())) / taken:.1f} |")
    print(f"\nA verification from cached findings: {cached_seconds(cases, skills) * 1e6:.0f} us")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]) if sys.argv[1:] else write_example(Path(scratch, "example"), 0))
