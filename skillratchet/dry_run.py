"""What a command would spend, found with no call and without touching its folder."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from skillratchet.budget import RunCost, Scope, estimate_run, make_plan
from skillratchet.engine import scratch_engine
from skillratchet.inputs import tasks_from
from skillratchet.methods import method_entry
from skillratchet.project import splits_in
from skillratchet.proposers import proposals_are_paid
from skillratchet.settings import Settings
from skillratchet.terminal import note, show, show_json
from skills_library.library import Library

DryRunFlag = Annotated[bool, Parameter(help="Estimate runs, tokens and dollars; spend nothing.")]


def estimate_growth(
    scope: Scope, source: Path, settings: Settings, start: Library, folds: int, as_json: bool
) -> None:
    with scratch_engine(settings) as (engine, scratch):
        tasks = tasks_from(source, settings, scratch)
        splits = splits_in(scratch, tasks, settings.seed, folds, all_dev=False)
        mode = None if settings.run_cmd else settings.mode
        each = estimate_run(engine, mode, splits[0].sides(tasks)[0], start)
        free = mode is not None and method_entry(engine).needs is None
    _show(make_plan(settings, scope, splits, each, free).runs, each, as_json)
    if proposals_are_paid(engine):
        note("The cost of writing candidates comes on top.")


def estimate_verifying(source: Path, settings: Settings, library: Library, as_json: bool) -> None:
    with scratch_engine(settings) as (engine, scratch):
        tasks = tasks_from(source, settings, scratch)
        _show(len(tasks), estimate_run(engine, settings.mode, tasks, library), as_json)


def _show(runs: int, each: RunCost, as_json: bool) -> None:
    costs = {name: cost for name, cost in asdict(each).items() if name != "trial_runs"}
    total = {name: cost and cost * runs for name, cost in costs.items()}
    if as_json:
        show_json({"dry_run": True, "runs": runs, **total})
        return
    show(f"Up to {runs:,} runs, if none is cached and nothing stops early.")
    if each.calls:
        tokens = (
            f"{total['input_tokens']:,.0f} tokens read and {total['output_tokens']:,.0f} written"
        )
        show(f"About {total['calls']:,.0f} model calls, with {tokens}.")
    if each.dollars is None:
        show("The cost is unknown: give --price for a model, or --max-job-cost for an agent.")
    else:
        show(f"About ${total['dollars']:,.2f}.")
