"""A failure package as a prompt, and as files for a proposer that has tools."""

import json
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from dev_splits.tasks import Task
from evolve.package import Failure, Package
from evolve.pool_runner import PoolRunner, labelled
from evolve.proposers.pool_notes import PoolNotes, excerpt, pool_notes, sources
from harness.prompting import Prompts
from harness.vote import STRENGTH
from skills_library.folder import library_tree

PROMPTS = Prompts(Path(__file__).with_name("prompts"))
TRIED_SHOWN = 24
PRACTICE_TASKS = 60  # of each kind: failed, and solved though some rollout is wrong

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
        key = {}
        for name, task in (tasks | _practice(package)).items():
            tree = self.pools.case(task).tree()
            files |= {f"tasks/{name}/{path}": content for path, content in tree.items()}
            pool = labelled(task, self.pools.seed)
            key[name] = {
                "scores": {label: rollout.score for label, rollout in pool.items()},
                "reference": task.reference,
            }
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


def _practice(package: Package) -> dict[str, Task]:
    """Further open pools in which the choice matters, so that a check's harm shows too."""
    shown = {failure.task.id for failure in package.failures}
    failed = {failure.task.id for failure in package.open_failures}
    mixed = [
        task
        for task in package.open_tasks
        if task.id not in shown and len({rollout.score for rollout in task.rollouts}) > 1
    ]
    random.Random(f"{package.round} {package.number}").shuffle(mixed)
    kinds = {
        "failed": [task for task in mixed if task.id in failed],
        "solved": [task for task in mixed if task.id not in failed],
    }
    return {
        f"{kind}-{number}": task
        for kind, tasks in kinds.items()
        for number, task in enumerate(tasks[:PRACTICE_TASKS], 1)
    }
