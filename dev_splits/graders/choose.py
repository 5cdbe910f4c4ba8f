"""Which grader a task gets."""

from dev_splits.errors import BadInput
from dev_splits.grader import Grader
from dev_splits.graders.command import CommandGrader
from dev_splits.graders.numeric import grade_numeric, is_amount
from dev_splits.graders.spans import grade_spans
from dev_splits.graders.sql import QUERY, databases, grade_sql
from dev_splits.graders.text import grade_exact
from dev_splits.tasks import Task

GRADERS: dict[str, Grader] = {
    "exact": grade_exact,
    "numeric": grade_numeric,
    "spans": grade_spans,
    "sql": grade_sql,
}
NAMES = (*GRADERS, "cells", "rubric")  # the last two need office readers or a model
COMMAND = "command:"


def grader_name(task: Task, default: str | None = None) -> str | None:
    """The task's own grader, else the default, else one that suits its reference."""
    if default and default not in NAMES and not default.startswith(COMMAND):
        raise BadInput(
            f"unknown grader {default!r}; use {', '.join(NAMES)} or '{COMMAND}YOUR PROGRAM'"
        )
    return task.grader or default or _suited(task)


def grader_for(task: Task, default: str | None = None) -> Grader | None:
    """None where the task has nothing to grade against, or its grader lives in a higher layer."""
    name = grader_name(task, default) or ""
    if name.startswith(COMMAND):
        return CommandGrader(name.removeprefix(COMMAND))
    return GRADERS.get(name) if task.reference is not None or task.reference_file else None


def _suited(task: Task) -> str | None:
    if task.reference_file and task.reference_file.suffix.lower() in (".xlsx", ".xlsm"):
        return "cells"
    if task.reference is None:
        return None
    if QUERY.match(task.reference) and databases(task):
        return "sql"
    return "numeric" if is_amount(task.reference) else "exact"
