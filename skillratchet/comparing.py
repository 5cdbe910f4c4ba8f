"""Every available method on the same pools."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dev_splits.errors import BadInput, Paused
from dev_splits.split import SPLIT_FILE, Split, split_tasks
from dev_splits.tasks import Task
from evolve.comparison.result import COMPARE_FILE, REWARDS_FILE, Calibration, Comparison
from evolve.comparison.rewards import calibrated, rewards
from evolve.comparison.standings import Standings
from evolve.comparison.trials import Arena
from evolve.modes import why_ungradable
from evolve.progress import SILENT, Progress
from evolve.stored import write_lines, write_record
from harness.models.meter import Spend
from harness.record import Mode, Record
from reports.page import write_report
from skillratchet.contenders import Contender, Sweeps, contenders, swept
from skillratchet.engine import Engine, engine_in, scratch_engine
from skillratchet.inputs import (
    LibrarySource,
    TaskSource,
    describe_data,
    library_from,
    stored_split,
    tasks_from,
)
from skillratchet.manifest import MANIFEST_FILE
from skillratchet.methods import describe_player
from skillratchet.runners import graded_pools, with_scores
from skillratchet.settings import Settings
from skills_library.library import Library

FREE_SEEDS = 3


@dataclass(frozen=True)
class Lineup:
    """What to compare."""

    library: LibrarySource | None = None
    only: Sequence[str] = ()
    seeds: int | None = None
    sweep: Sweeps | None = None


@dataclass(frozen=True)
class _Plan:
    pools: list[Task]
    main: list[Contender]
    points: list[Contender]
    seeds: range

    def forecast(self, engine: Engine) -> dict[str, Spend]:
        paid = [contender for contender in (*self.main, *self.points) if contender.is_paid]
        runs = len(self.pools) * len(self.seeds)
        return {each.title: each.forecast(engine, self.pools, runs) for each in paid}


def compare(
    tasks: TaskSource,
    out: str | Path,
    *,
    library: LibrarySource | None = None,
    only: Sequence[str] = (),
    seeds: int | None = None,
    sweep: Sweeps | None = None,
    progress: Progress = SILENT,
    **options: Any,
) -> Comparison:
    """Score the methods on all the pools, and write the result, rewards and report in `out`.

    `only` limits the methods that cost money, and `sweep` maps granularity, repeats, criteria or
    pool to the values to try. `options` are the fields of Settings.
    """
    lineup = Lineup(library, only, seeds, sweep)
    return run_comparison(tasks, Path(out), lineup, Settings(**options), progress)


def forecast_comparison(
    source: TaskSource, out: Path, lineup: Lineup, settings: Settings
) -> dict[str, Spend]:
    """About what each paid method would take. Nothing is graded, and `out` is left alone."""
    pools = [task for task in tasks_from(source, settings, out) if task.rollouts]
    if not pools:
        raise BadInput("no task has a rollout; `skillratchet data sample` draws some")
    with scratch_engine(settings) as (engine, _):
        mode = settings.mode if all(map(engine.grader, pools)) else "select"
        return _plan(engine, pools, mode, lineup).forecast(engine)


def run_comparison(
    source: TaskSource, out: Path, lineup: Lineup, settings: Settings, progress: Progress
) -> Comparison:
    tasks = tasks_from(source, settings, out)
    notes: list[str] = []
    with engine_in(out, settings) as engine:
        tasks = with_scores(engine, tasks)
        pools = graded_pools(engine, tasks, progress)
        plan = _plan(engine, pools, _mode(engine, pools, notes), lineup)
        _announce(engine, plan, progress)
        split = _split(out, tasks, settings.seed, notes)
        arena = Arena(
            plan.pools,
            plan.seeds,
            engine.cache,
            engine.executor,
            progress,
            engine.grader,
            engine.grading,
        )
        standings = Standings(arena, tasks, split.held_out if split else ())
        for each in (*plan.main, *plan.points):
            trials = arena.run(each.title, each.build(engine), each.mode, each.library, each.size)
            standings.add(each.name, trials, each.point)
        harness = _to_calibrate(plan.main)
        records = arena.records(
            tasks, standings.methods[harness.name], harness.build(engine), harness.library
        )
        calibration = _write_rewards(out, harness.name, tasks, records, split, settings.seed)
        result = standings.comparison(
            data=describe_data(tasks),
            player=describe_player(engine) if any(c.is_paid for c in plan.main) else None,
            library=_library_name(lineup.library),
            calibration=calibration,
            notes=notes,
        )
        write_record(out / COMPARE_FILE, result)
        write_report(out)
        return result


def _mode(engine: Engine, pools: list[Task], notes: list[str]) -> Mode:
    mode = engine.settings.mode
    if mode == "revise" and (reason := why_ungradable(pools, pools, engine.grader)):
        notes.append(f"No method revised, since a revision could not be graded: {reason}.")
        return "select"
    return mode


def _plan(engine: Engine, pools: list[Task], mode: Mode, lineup: Lineup) -> _Plan:
    settings = engine.settings
    if lineup.seeds is not None and lineup.seeds < 1:
        raise BadInput(f"--seeds must be at least 1, not {lineup.seeds}")
    library = library_from("starter" if lineup.library is None else lineup.library)
    only = [*lineup.only, *filter(None, [settings.method])]
    main = contenders(engine, mode, only, library, Library() if lineup.library is None else library)
    points = swept(main, lineup.sweep or {}, max(len(task.rollouts) for task in pools))
    count = lineup.seeds or (1 if any(contender.is_paid for contender in main) else FREE_SEEDS)
    return _Plan(pools, main, points, range(settings.seed, settings.seed + count))


def _announce(engine: Engine, plan: _Plan, progress: Progress) -> None:
    """Say what the paid methods will take, and stop before a budget of runs is passed."""
    if not (costs := plan.forecast(engine)):
        return
    runs, most = len(costs) * len(plan.pools) * len(plan.seeds), engine.settings.max_runs
    if most is not None and runs > most:
        raise Paused(f"this takes {runs} paid runs: raise --max-runs, or name fewer with --only")
    total = sum(costs.values(), Spend())
    price = "" if total.dollars is None else f" and ${total.dollars:,.2f}"
    progress.say(f"{runs:,} paid runs: about {total.calls:,} calls{price}, less what is cached.")


def _split(out: Path, tasks: list[Task], seed: int, notes: list[str]) -> Split | None:
    """A study's own split is followed, and never rewritten."""
    previous = stored_split(out)
    try:
        split = split_tasks(tasks, seed, previous)
    except BadInput as error:
        notes.append(f"No score was calibrated: {error}.")
        return None
    if not (out / MANIFEST_FILE).exists():
        write_record(out / SPLIT_FILE, split)
    return split


def _to_calibrate(main: Sequence[Contender]) -> Contender:
    """The selecting method with the fullest record."""
    order = ("veriharness", "merged", "resolver-only", "challenger-only", "llm-verifier", "checks")
    by_name = {contender.name: contender for contender in main}
    return next(by_name[name] for name in order if name in by_name)


def _write_rewards(
    out: Path,
    method: str,
    tasks: list[Task],
    records: dict[str, Record],
    split: Split | None,
    seed: int,
) -> Calibration | None:
    if split is None or (fit := calibrated(method, tasks, records, split, seed)) is None:
        (out / REWARDS_FILE).unlink(missing_ok=True)
        return None
    write_lines(out / REWARDS_FILE, rewards(fit, tasks, records, split, seed))
    return fit


def _library_name(source: LibrarySource | None) -> str:
    if source is None or source == "starter":
        return "starter (model-written)"
    return Path(source).name if isinstance(source, str | Path) else "your skills"
