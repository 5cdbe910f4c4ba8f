"""What a command would spend, found without a paid call and without touching its folder."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from cyclopts import Parameter

from evolve.progress import Progress
from skillratchet.budget import Plan, RunCost, estimate_run
from skillratchet.engine import engine_in
from skillratchet.inputs import tasks_from
from skillratchet.project import Project, project_in
from skillratchet.runners import Functions
from skillratchet.settings import Settings
from skillratchet.terminal import show, show_json
from skills_library.library import Library

DryRunFlag = Annotated[bool, Parameter(help="Estimate runs, tokens and dollars; spend nothing.")]


def estimate_growth(
    tasks: Path, settings: Settings, folds: int, plan: Callable[[Project], Plan], progress: Progress
) -> tuple[int, RunCost]:
    with (
        TemporaryDirectory() as scratch,
        project_in(Path(scratch), tasks, settings, Functions(), progress, folds=folds) as project,
    ):
        planned = plan(project)
    return planned.runs, planned.per_run


def estimate_verifying(tasks: Path, settings: Settings, library: Library) -> tuple[int, RunCost]:
    with TemporaryDirectory() as scratch, engine_in(Path(scratch), settings) as engine:
        pools = tasks_from(tasks, settings, Path(scratch))
        return len(pools), estimate_run(engine, settings.mode, pools, library)


def show_estimate(runs: int, each: RunCost, as_json: bool) -> None:
    total = {name: cost and cost * runs for name, cost in asdict(each).items()}
    if as_json:
        show_json({"dry_run": True, "runs": runs, **total})
        return
    show(f"Up to {runs:,} runs, if none is cached and evolution does not stop early.")
    if each.calls:
        show(
            f"About {total['calls']:,.0f} model calls, {total['input_tokens']:,.0f} tokens read and "
            f"{total['output_tokens']:,.0f} written. Proposals come on top."
        )
    if each.dollars is None:
        show("The cost is unknown: give --price for a model, or --max-job-cost for an agent.")
    else:
        show(f"About ${total['dollars']:,.2f}.")
