"""Tasks from any supported file or folder, with missing scores graded."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from dev_splits.assemble import assemble
from dev_splits.errors import BadInput, RunError, SkillratchetError
from dev_splits.formats.detect import read_rows, score_file
from dev_splits.formats.rows import Layout
from dev_splits.grader import Grader
from dev_splits.graders.choose import grader_for
from dev_splits.reading import located
from dev_splits.tasks import Rollout, Task


def load_tasks(
    path: str | Path, grader: str | None = None, layout: Layout | None = None
) -> list[Task]:
    """Read tasks and grade what is unscored. `grader` serves tasks that name none."""
    tasks = read_tasks(Path(path), layout)
    with located(Path(path)):
        return grade_pools(tasks, partial(grader_for, default=grader))


def read_tasks(path: Path, layout: Layout | None = None) -> list[Task]:
    """Read tasks as they are stored."""
    layout = layout or Layout()
    rows = read_rows(path, layout)
    if not rows:
        raise BadInput(f"{path}: holds no tasks")
    return assemble(rows, score_file(path), layout.score_max)


def grade_pools(tasks: Iterable[Task], choose: Callable[[Task], Grader | None]) -> list[Task]:
    """Fill in missing scores, for tasks that have a grader."""
    graded = []
    for task in tasks:
        if any(rollout.score is None for rollout in task.rollouts) and (grader := choose(task)):
            task = replace(task, rollouts=tuple(_graded(task, r, grader) for r in task.rollouts))
        graded.append(task)
    return graded


def _graded(task: Task, rollout: Rollout, grader: Grader) -> Rollout:
    if rollout.score is not None:
        return rollout
    try:
        grade = grader(task, rollout.artifact())
    except RunError as error:
        raise SkillratchetError(f"task {task.id!r} could not be graded: {error}") from None
    return replace(rollout, score=grade.score, feedback=rollout.feedback or grade.feedback)
