"""Progress scores along the rollouts' trajectories."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from dev_splits.errors import BadInput, Overrun, Paused, RunError, SkillratchetError
from dev_splits.tasks import Task
from evolve.executor import Threads
from evolve.progress import SILENT, Progress
from evolve.stored import write_lines
from harness.case import blind, labels
from harness.record import Frozen
from harness.verifier.progress import Checkpoint, track
from skillratchet.engine import engine_in
from skillratchet.inputs import TaskSource, tasks_from
from skillratchet.methods import verifier_settings
from skillratchet.settings import Settings

PROGRESS_FILE = "progress.jsonl"


class Trail(Frozen):
    """One line of the progress file."""

    format: int = 1
    task: str
    rollout: int  # its place in the task's list, from 0
    checkpoints: tuple[Checkpoint, ...]


def progress(
    tasks: TaskSource,
    out: str | Path,
    *,
    only: Sequence[str] = (),
    points: int = 8,
    **options: Any,
) -> list[Trail]:
    """Score up to `points` steps of each trajectory of the tasks whose ids are in `only`, or all.

    `options` are the fields of Settings, and must name a model.
    """
    return follow(tasks, Path(out), only, points, Settings(**options), SILENT)


def follow(
    source: TaskSource,
    out: Path,
    only: Sequence[str],
    points: int,
    settings: Settings,
    shown: Progress,
) -> list[Trail]:
    if points < 1:
        raise BadInput(f"--points must be at least 1, not {points}")
    rollouts = _with_trajectories(tasks_from(source, settings, out), only, settings.seed)
    if settings.max_runs is not None and len(rollouts) > settings.max_runs:
        raise Paused(
            f"this takes {len(rollouts)} runs: raise --max-runs, or name tasks with --only"
        )
    with engine_in(out, settings) as engine:
        model, options = engine.model, verifier_settings(settings)

        def trail(rollout: tuple[Task, str, int]) -> Trail | str:
            task, label, index = rollout
            try:
                scores = track(model, blind(task, settings.seed), label, options, points)
            except (RunError, Overrun) as error:
                return f"task {task.id!r}, rollout {index}: {error}"
            return Trail(task=task.id, rollout=index, checkpoints=tuple(scores))

        shown.say(f"At most {len(rollouts) * points * options.repeats:,} calls.")
        shown.begin("progress", len(rollouts))
        results = {}
        for place, result in Threads(engine.workers).map(trail, rollouts):
            results[place] = result
            shown.advance()
        trails = [result for _, result in sorted(results.items()) if isinstance(result, Trail)]
        write_lines(out / PROGRESS_FILE, trails)
    if errors := [result for result in results.values() if isinstance(result, str)]:
        raise SkillratchetError(
            f"{len(errors)} trajectories have no scores, and the other {len(trails)} are in "
            f"{out / PROGRESS_FILE}. Run again to retry. The first: {min(errors)}"
        )
    return trails


def _with_trajectories(
    tasks: Sequence[Task], only: Sequence[str], seed: int
) -> list[tuple[Task, str, int]]:
    if unknown := set(only) - {task.id for task in tasks}:
        raise BadInput(f"there is no task {min(unknown)!r}")
    found = [
        (task, label, index)
        for task in tasks
        if not only or task.id in only
        for label, index in sorted(labels(task, seed).items(), key=lambda item: item[1])
        if task.rollouts[index].trajectory.strip()
    ]
    if not found:
        raise BadInput("no rollout of these tasks has a trajectory")
    return found
