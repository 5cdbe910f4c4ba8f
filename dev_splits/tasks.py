"""Tasks and their pools of rollouts, scores included. The harness never sees these types."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from dev_splits.files import digest, path_digest, read_tree

ANSWER_FILE = "answer.txt"


def folded(text: str) -> str:
    """A text without regard to case, spacing or how its accents are encoded."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def inputs_of(folder: Path | None, inline: Mapping[str, str]) -> dict[str, bytes]:
    """A folder's files and the inline ones together."""
    files = read_tree(folder) if folder else {}
    return files | {name: text.encode() for name, text in inline.items()}


def artifact_of(deliverables: Path | None, answer: str | None) -> dict[str, bytes]:
    """The delivered files, with a short answer as `answer.txt`."""
    return inputs_of(deliverables, {} if answer is None else {ANSWER_FILE: answer})


@dataclass(frozen=True)
class Rollout:
    """One attempt at a task. A score runs from 0 to 1, and is None until graded."""

    answer: str | None = None
    deliverables: Path | None = None
    trajectory: str = ""
    state: Path | None = None
    score: float | None = None
    feedback: str = ""
    system: str | None = None
    name: str | None = None

    def artifact(self) -> dict[str, bytes]:
        return artifact_of(self.deliverables, self.answer)


@dataclass(frozen=True)
class Task:
    """What an agent is asked, with its inputs and what is needed to grade it."""

    id: str
    text: str
    group: str | None = None
    workspace: Path | None = None
    files: Mapping[str, str] = field(default_factory=dict, hash=False)
    reference: str | None = None
    reference_file: Path | None = None
    grader: str | None = None
    rollouts: tuple[Rollout, ...] = ()
    source: str | None = None  # where it came from: a credit, or that it is synthetic

    def inputs(self) -> dict[str, bytes]:
        return inputs_of(self.workspace, self.files)

    @cached_property
    def question_digest(self) -> str:
        """Equal for tasks that ask the same of the same inputs."""
        return digest(folded(self.text), path_digest(self.workspace), sorted(self.files.items()))

    @cached_property
    def digest(self) -> str:
        """Changes whenever anything that could change a run or its score does."""
        pool = [
            (r.answer, path_digest(r.deliverables), r.trajectory, path_digest(r.state), r.score)
            for r in self.rollouts
        ]
        grading = (self.reference, path_digest(self.reference_file), self.grader)
        return digest(self.id, self.text, self.question_digest, grading, pool)
