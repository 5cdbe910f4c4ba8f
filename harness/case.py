"""A task as a verifier may see it: no score, reference, id or system name."""

import random
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from dev_splits.files import digest, path_digest, read_tree, write_tree
from dev_splits.tasks import Task, artifact_of, inputs_of


@dataclass(frozen=True)
class Attempt:
    """A rollout under a neutral label."""

    label: str
    answer: str | None = None
    deliverables: Path | None = None
    trajectory: str = ""
    state: Path | None = None

    def artifact(self) -> dict[str, bytes]:
        return artifact_of(self.deliverables, self.answer)


@dataclass(frozen=True)
class Case:
    text: str
    workspace: Path | None
    files: Mapping[str, str]
    attempts: tuple[Attempt, ...]

    def __hash__(self) -> int:
        return hash(self.digest)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Case) and self.digest == other.digest

    def attempt(self, label: str) -> Attempt:
        return next(attempt for attempt in self.attempts if attempt.label == label)

    @cached_property
    def deliverable_names(self) -> frozenset[str]:
        return frozenset(name for attempt in self.attempts for name in attempt.artifact())

    @cached_property
    def digest(self) -> str:
        pool = [
            (a.label, a.answer, path_digest(a.deliverables), a.trajectory, path_digest(a.state))
            for a in self.attempts
        ]
        return digest(self.text, path_digest(self.workspace), sorted(self.files.items()), pool)

    def inputs(self) -> dict[str, bytes]:
        return inputs_of(self.workspace, self.files)

    def tree(self) -> dict[str, bytes]:
        """Everything in the case, in the pool-folder layout."""
        folders = {"spec": {"task.md": self.text.encode()}, "workspace": self.inputs()}
        for attempt in self.attempts:
            root = f"rollouts/{attempt.label}"
            folders[f"{root}/deliverables"] = attempt.artifact()
            if attempt.trajectory:
                folders[f"{root}/trajectory"] = {"trajectory.txt": attempt.trajectory.encode()}
            if attempt.state:
                folders[f"{root}/state"] = read_tree(attempt.state)
        return {
            f"{folder}/{name}": content
            for folder, files in folders.items()
            for name, content in files.items()
        }

    def lay_out(self, folder: Path) -> None:
        """Write a copy of the case for a check or an agent to read."""
        write_tree(folder, self.tree())
        (folder / "workspace").mkdir(exist_ok=True)
        for attempt in self.attempts:
            (folder / "rollouts" / attempt.label / "deliverables").mkdir(
                parents=True, exist_ok=True
            )


def labels(task: Task, seed: int) -> dict[str, int]:
    """Each neutral label's index in `task.rollouts`, in an order that the seed fixes."""
    order = list(range(len(task.rollouts)))
    random.Random(f"{seed} {task.id}").shuffle(order)
    return {f"r{number:02d}": index for number, index in enumerate(order, 1)}


def blind(task: Task, seed: int) -> Case:
    pool = {label: task.rollouts[index] for label, index in labels(task, seed).items()}
    attempts = tuple(
        Attempt(label, rollout.answer, rollout.deliverables, rollout.trajectory, rollout.state)
        for label, rollout in pool.items()
    )
    return Case(task.text, task.workspace, task.files, attempts)
