"""Which grader a task gets, among all of them."""

from dev_splits.errors import BadInput
from dev_splits.grader import Grader
from dev_splits.graders.choose import grader_for, grader_name
from dev_splits.tasks import Task
from harness.agents.job import Agent


def choose_grader(
    task: Task, default: str | None = None, judge: Agent | None = None
) -> Grader | None:
    """None where the task has nothing to grade against, or has a rubric and there is no judge."""
    match grader_name(task, default):
        case "cells" if task.reference_file:
            from evolve.graders.cells import grade_cells

            return grade_cells
        case "cells" if task.reference is not None:
            raise BadInput(f"task {task.id}: the cells grader needs a reference_file, the workbook")
        case "rubric" if judge and (task.reference or task.reference_file):
            from evolve.graders.rubric import RubricGrader

            return RubricGrader(judge)
        case _:
            return grader_for(task, default)
