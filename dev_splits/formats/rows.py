"""The shape that every reader gives: a task or one rollout of it, with its place in a file."""

import logging
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from dev_splits.errors import BadInput

FORMAT = 1
TASK_FIELDS = (
    "id",
    "task",
    "group",
    "workspace",
    "files",
    "reference",
    "reference_file",
    "grader",
    "source",
)
WORK_FIELDS = ("answer", "deliverables", "trajectory", "state", "score")
ROLLOUT_FIELDS = (*WORK_FIELDS, "feedback", "system", "name")
FIELDS = (*TASK_FIELDS, *ROLLOUT_FIELDS, "rollouts", "messages")


@dataclass(frozen=True)
class Row:
    """A whole task with its `rollouts`, or one rollout beside its task's fields."""

    where: str
    fields: dict[str, Any]


@dataclass(frozen=True)
class Layout:
    """How a user's file differs from ours."""

    columns: Mapping[str, str] = field(default_factory=dict)  # our field -> their name, or ""
    score_max: float = 1.0
    sheet: str | None = None

    def __post_init__(self) -> None:
        for name in self.columns.keys() - FIELDS:
            raise BadInput(f"--column: {name!r} is not one of the fields {', '.join(FIELDS)}")

    def their_name(self, name: str) -> str:
        return self.columns.get(name, name)


@lru_cache(maxsize=1024)
def plain_name(name: str) -> str:
    """A column's name without regard to case and spacing."""
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def pick_score(scores: Mapping[str, Any], layout: Layout, usual: str = "") -> Any:
    """One of a log's named scores: the chosen one, the usual one or the only one."""
    name = layout.columns.get("score", usual)
    if not scores or name in scores:
        return scores.get(name)
    if len(scores) > 1 or "score" in layout.columns:
        raise BadInput(f"its scores are {list(scores)}; choose one with --column score=NAME")
    return next(iter(scores.values()))


def warn_skipped(what: str, names: Iterable[str]) -> None:
    """Tell the user what was left out, so that nothing is dropped in silence."""
    if listed := sorted(names):
        shown = ", ".join(map(repr, listed[:8])) + (", ..." if len(listed) > 8 else "")
        logging.getLogger("skillratchet").warning("%s (%d): %s", what, len(listed), shown)
