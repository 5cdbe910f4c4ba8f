"""A failure package as a prompt, and as files for a proposer that has tools."""

import json
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from dev_splits.tasks import Task
from evolve.excerpts import excerpt
from evolve.package import Failure, Package
from evolve.pool_runner import PoolRunner, labelled
from evolve.proposers.pool_notes import PoolNotes, pool_notes, sources
from harness.prompting import Prompts
from harness.vote import STRENGTH
from skills_library.folder import library_tree

PROMPTS = Prompts(Path(__file__).with_name("prompts"))
TRIED_SHOWN = 24
PRACTICE_TASKS = {"failed": 100, "solved": 100, "easy": 20}

Reader = Literal["vote", "verifier", "judge", "worker"]  # who will use the skills


@dataclass(frozen=True)
class _Shown:
    task: Task
    score: float
    cause: str
    text: str
    reference: str
    feedback: str
    sources: str
    pool: PoolNotes | None


@dataclass(frozen=True)
class Briefing:
    reader: Reader
    pools: PoolRunner | None = None
    revises: bool = False
    hints: Callable[[Package], Sequence[str]] | None = None

    def instructions(self) -> str:
        return PROMPTS.render(
            "instructions.j2", reader=self.reader, revises=self.revises, strength=STRENGTH
        )

    def prompt(self, package: Package) -> str:
        return PROMPTS.render(
            "package.j2",
            library=package.library,
            tried=package.tried[-TRIED_SHOWN:],
            hints=self.hints(package) if self.hints else (),
            failures=[self._shown(failure, package) for failure in package.failures],
            excerpt=excerpt,
        )

    def files(self, package: Package) -> dict[str, bytes]:
        """The library, and tasks to try a script on. All of them are open already."""
        files = {f"library/{path}": text for path, text in library_tree(package.library).items()}
        tasks = {f"failure-{n}": failure.task for n, failure in enumerate(package.failures, 1)}
        if self.pools is None:
            for name, task in tasks.items():
                files |= {f"tasks/{name}/{path}": text for path, text in task.inputs().items()}
            return files
        samples = {name: (task, 1.0) for name, task in tasks.items()} | _practice(package)
        key: dict[str, dict[str, object]] = {}
        for name, (task, stands_for) in samples.items():
            tree = self.pools.case(task).tree()
            files |= {f"tasks/{name}/{path}": content for path, content in tree.items()}
            scores = {label: r.score for label, r in labelled(task, self.pools.seed).items()}
            key[name] = {"scores": scores, "reference": task.reference}
            if self.reader == "vote":
                standings = self.pools.record(task, package.library).ranking
                key[name] |= {"standings": standings, "stands_for": round(stands_for, 1)}
        return files | {"key.json": json.dumps(key, indent=1).encode()}

    def _shown(self, failure: Failure, package: Package) -> _Shown:
        task, outcome, notes = failure.task, failure.outcome, None
        mentions = [task.text, task.reference or ""]
        if self.pools:
            record = self.pools.record(task, package.library, outcome)
            notes = pool_notes(labelled(task, self.pools.seed), record)
            mentions += [side.artifact for side in (notes.picked, notes.better) if side]
        return _Shown(
            task,
            outcome.score,
            outcome.cause,
            excerpt(task.text),
            excerpt(task.reference or ""),
            excerpt(outcome.feedback),
            sources(task.inputs(), mentions),
            notes,
        )


def _practice(package: Package) -> dict[str, tuple[Task, float]]:
    """Further open pools, so that a check's harm shows too, each with how many it stands for."""
    shown = {failure.task.id for failure in package.failures}
    failed = {failure.task.id for failure in package.open_failures}
    kinds: dict[str, list[Task]] = {kind: [] for kind in PRACTICE_TASKS}
    for task in package.open_tasks:
        won = "solved" if any(rollout.score != 1 for rollout in task.rollouts) else "easy"
        if task.id not in shown:
            kinds["failed" if task.id in failed else won].append(task)
    rng, practice = random.Random(f"{package.round} {package.number}"), {}
    for kind, tasks in kinds.items():
        drawn = rng.sample(tasks, min(len(tasks), PRACTICE_TASKS[kind]))
        for number, task in enumerate(drawn, 1):
            practice[f"{kind}-{number}"] = task, len(tasks) / len(drawn)
    return practice
