"""A user's plain functions as the runner and the proposer."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import SupportsFloat

from dev_splits.errors import BadInput, RunError
from dev_splits.tasks import Task
from evolve.package import Package
from evolve.runner import Outcome
from skills_library.library import Edit, Library
from skills_library.skill import Skill

RunFunction = Callable[[Task, Library], float | tuple[float, str] | Outcome]
ProposeFunction = Callable[[Package], Iterable[Skill | Edit] | Skill | Edit | None]


@dataclass(frozen=True)
class CallableRunner:
    run: RunFunction
    identity: str
    deterministic: bool = False

    def settled(self, task: Task) -> bool:
        return False

    def __call__(self, task: Task, library: Library, repeat: int) -> Outcome:
        match self.run(task, library):
            case Outcome() as outcome:
                feedback, cause = _storable(outcome.feedback), _storable(outcome.cause)
                score = _checked(outcome.score, task)
                return replace(outcome, score=score, feedback=feedback, cause=cause)
            case (score, str() | None as words):
                return Outcome(_checked(score, task), _storable(words))
            case result:
                return Outcome(_checked(result, task))


@dataclass(frozen=True)
class CallableProposer:
    """Each skill that the function returns is a candidate of its own."""

    propose: ProposeFunction
    identity: str
    packages_per_round: int | None = None

    def __call__(self, package: Package) -> Sequence[Edit]:
        proposed = self.propose(package) or ()
        several = isinstance(proposed, Iterable) and not isinstance(proposed, str)
        return [_as_edit(item) for item in (proposed if several else [proposed])]  # type: ignore[union-attr]


def _as_edit(item: object) -> Edit:
    if isinstance(item, Skill):
        return Edit(put=(item,))
    if isinstance(item, Edit):
        return item
    raise BadInput(f"`propose` must return Skills or Edits, not {type(item).__name__}")


def _storable(words: object) -> str:
    """A program's output may hold half a character, which no record could."""
    return str(words or "").encode("utf-8", "replace").decode("utf-8")


def _checked(result: object, task: Task) -> float:
    if type(result) is float and 0 <= result <= 1:
        return result
    score = float(result) if isinstance(result, SupportsFloat) else None
    if result is None or (score is not None and math.isnan(score)):
        raise RunError(f"`run` gave no score ({result}) for task {task.id!r}")
    if score is None or not 0 <= score <= 1:
        raise BadInput(f"`run` must give a score from 0 to 1, not {result!r} (task {task.id!r})")
    return score
