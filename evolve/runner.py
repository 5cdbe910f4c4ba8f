"""The seam between the loop and whatever it evolves skills for."""

from dataclasses import dataclass
from typing import Protocol

from dev_splits.tasks import Task
from skills_library.library import Library


@dataclass(frozen=True, slots=True)
class Outcome:
    """How one run went. Only the score, from 0 to 1, is required."""

    score: float
    feedback: str = ""
    cause: str = ""  # failures with the same cause are packaged together
    fired: tuple[str, ...] | None = None  # the skills that it used, where that is known
    winnable: bool = True  # False where no skill is likely to do better, so no proposal is spent
    record: str = ""  # the verifier's record as JSON, where the runner keeps it


class Runner(Protocol):
    @property
    def identity(self) -> str:
        """Changes with everything, beyond task and library, that could change an outcome."""

    @property
    def deterministic(self) -> bool:
        """True where a repeat is known to be no new evidence."""

    def settled(self, task: Task) -> bool:
        """Whether every library is known to score the same here, so that dev may skip it."""

    def __call__(self, task: Task, library: Library, repeat: int) -> Outcome:
        """Run once. May raise RunError, Overrun or Paused. Safe to call from several threads."""
