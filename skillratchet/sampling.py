"""Drawing new rollouts for tasks, and grading them."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from dev_splits.errors import BadInput, Paused
from dev_splits.files import digest, staged_folder, write_tree
from dev_splits.save import write_tasks
from dev_splits.tasks import Rollout, Task
from evolve.ledger import Ledger, Request
from evolve.progress import SILENT, Progress
from evolve.runner import Outcome
from evolve.workers import Work
from skillratchet.engine import engine_in
from skillratchet.inputs import LibrarySource, TaskSource, library_from, tasks_from
from skillratchet.runners import work_runner
from skillratchet.settings import Settings


@dataclass(frozen=True)
class Sampled:
    tasks: list[Task]
    drawn: int
    missing: int  # draws that ended in an error or past a limit


def sample(
    tasks: TaskSource,
    out: str | Path,
    *,
    rollouts: int = 10,
    library: LibrarySource = "empty",
    progress: Progress = SILENT,
    **options: Any,
) -> Sampled:
    """Write the tasks to the file `out`, each with this many new graded rollouts.

    Finished runs are kept in the folder `STEM.runs` beside it, so that a second call resumes.
    """
    out, settings, skills = Path(out), Settings(**options), library_from(library)
    folder = out.with_suffix(".runs")
    if rollouts < 1 or out.suffix != ".jsonl":
        raise BadInput("sampling needs --rollouts of at least 1, and an --out that ends in .jsonl")
    written = folder / "written"  # marks `out` as ours to replace
    own_input = isinstance(tasks, str | Path) and Path(tasks).resolve() == out.resolve()
    if out.exists() and (own_input or not written.exists()):
        raise BadInput(f"{out} exists; choose another file for --out")
    given = tasks_from(tasks, settings, folder)
    requests = [Request(task, skills, repeat) for repeat in range(rollouts) for task in given]
    affordable = requests[: settings.max_runs]
    with engine_in(folder, settings) as engine:
        runner = work_runner(engine, given)
        outcomes = Ledger(runner, engine.cache, engine.executor, progress).run(
            affordable, "sampling"
        )
        new: dict[str, list[Rollout]] = {task.id: [] for task in given}
        for request, outcome in zip(affordable, outcomes, strict=True):
            if outcome and (work := runner.kept(*request)):
                new[request.task.id].append(_rollout(work, outcome, folder))
        pools = [replace(task, rollouts=(*task.rollouts, *new[task.id])) for task in given]
        written.touch()
        write_tasks(pools, out, overwrite=True)
    if len(affordable) < len(requests):
        raise Paused(
            f"--max-runs allows {len(affordable)} of {len(requests)} rollouts, which are in {out}. "
            "Raise it and run again for the rest"
        )
    drawn = sum(map(len, new.values()))
    return Sampled(pools, drawn, len(requests) - drawn)


def _rollout(work: Work, outcome: Outcome, folder: Path) -> Rollout:
    deliverables = None
    if work.files:
        deliverables = folder / "deliverables" / digest(sorted(work.artifact().items()))
        if not deliverables.exists():
            with staged_folder(deliverables) as staging:
                write_tree(staging, work.artifact())
    answer = None if deliverables else work.answer
    return Rollout(answer, deliverables, work.trajectory, score=outcome.score)
