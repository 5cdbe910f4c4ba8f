"""The seam that every way of verifying a pool shares."""

from typing import Protocol

from harness.case import Case
from harness.record import Record
from skills_library.library import Library


class Method(Protocol):
    @property
    def identity(self) -> str:
        """Changes with every setting, model and prompt that could change a record."""

    @property
    def deterministic(self) -> bool:
        """Whether a repeat always gives the same record."""

    def __call__(self, case: Case, library: Library, repeat: int = 0) -> Record:
        """Verify one case. Safe to call from several threads."""


def delivered(case: Case, record: Record) -> dict[str, bytes]:
    """The files that a record delivers. A revision can drop no file of its base."""
    base = case.attempt(record.base).artifact() if record.base else {}
    return base | record.changes
