"""What a proposer is shown, and the seam that it answers through."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from dev_splits.tasks import Task
from evolve.runner import Outcome
from skills_library.library import Edit, Library


@dataclass(frozen=True)
class Failure:
    """A task that the current library does not solve."""

    task: Task
    outcome: Outcome


@dataclass(frozen=True)
class Tried:
    """An earlier candidate and what became of it. `fixed` and `broken` are open tasks' ids."""

    edit: Edit
    verdict: str
    fixed: tuple[str, ...] = ()
    broken: tuple[str, ...] = ()


@dataclass(frozen=True)
class Package:
    """One request for candidates. No task in it will ever testify at the gate for them."""

    library: Library
    failures: tuple[Failure, ...]  # a few, alike in cause, from few groups
    tried: tuple[Tried, ...] = ()
    open_tasks: tuple[Task, ...] = ()  # all that a proposer may study
    open_failures: tuple[Failure, ...] = ()  # all failures among them
    round: int = 1
    number: int = 0  # its place among the round's packages


class Proposer(Protocol):
    @property
    def identity(self) -> str:
        """Changes with everything, beyond the package, that could change a proposal."""

    @property
    def packages_per_round(self) -> int | None:
        """How many packages it can use in a round. None leaves that to the budget."""

    def __call__(self, package: Package) -> Sequence[Edit]:
        """Write candidates. May raise RunError or Paused. Safe to call from several threads."""
