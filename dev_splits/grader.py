"""The seam for grading."""

from dataclasses import dataclass
from typing import Protocol

from dev_splits.files import Tree
from dev_splits.tasks import Task


@dataclass(frozen=True)
class Grade:
    score: float
    feedback: str = ""


class Grader(Protocol):
    def __call__(self, task: Task, artifact: Tree) -> Grade:
        """Score delivered files from 0 to 1. A fault of the grader raises, never scores."""
