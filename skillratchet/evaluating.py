"""Scoring versions of a library on held-out tasks, or on another set to see what transfers."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from dev_splits.errors import BadInput, Paused
from dev_splits.split import SPLIT_FILE, all_in_dev, read_split
from dev_splits.tasks import Task
from evolve.callables import RunFunction
from evolve.held_out import HeldOut, count_look, keep_cards, keep_scores, scores_of
from evolve.ledger import Ledger
from evolve.progress import SILENT, Progress
from evolve.scoreboard import EVAL_FILE, Entrant, Scoreboard, Setting, scoreboard
from evolve.stored import write_record
from skillratchet.engine import engine_in
from skillratchet.inputs import TaskSource, describe_data, find_version, tasks_from
from skillratchet.manifest import Manifest
from skillratchet.runners import Functions, build_rig
from skillratchet.settings import Settings
from skills_library.store import LibraryStore


def evaluate(
    out: str | Path,
    versions: Sequence[str] = (),
    *,
    tasks: TaskSource | None = None,
    run: RunFunction | None = None,
    runner_id: str | None = None,
    progress: Progress = SILENT,
    **options: Any,
) -> Scoreboard:
    """Score versions, or folders of skills, with each one's gain over the first.

    Settings default to the folder's own. Of other `tasks`, those related to dev are left out.
    """
    out = Path(out)
    manifest, store = Manifest.read(out), LibraryStore(out / "library")
    settings = manifest.stored_settings(Settings(**options))
    names = [versions] if isinstance(versions, str) else versions
    names = names or [ref for ref in "ABCD" if ref in store.refs()]
    if not names:
        raise BadInput(f"name the versions to score; `skillratchet log {out}` lists them")
    found = {name: find_version(store, name) for name in names}
    everything = tasks_from(tasks or manifest.task_file(out), settings, out)
    commits = [commit for _, commit in found.values()]
    unseen = _unseen(out, manifest, settings, everything, commits, tasks is None)
    if tasks is not None and len(unseen) < len(everything):
        progress.say(f"Left out {len(everything) - len(unseen)} tasks that are related to dev.")

    functions = Functions(run, None, runner_id)
    with engine_in(out, functions.suit(settings)) as engine:
        ids = {task.id for task in unseen}
        tried = {task.id for task in everything} - ids or ids  # the grader is tried on these
        rig = build_rig(engine, everything, lambda task: task.id in tried, progress, functions)
        held_out = [task for task in rig.tasks if task.id in ids]
        libraries = [library for library, _ in found.values()]
        runs = len(set(libraries)) * len(held_out)
        if (max_runs := options.get("max_runs")) is not None and runs > max_runs:
            raise Paused(f"scoring these takes {runs} runs, more than --max-runs {max_runs}")
        scorer = HeldOut(Ledger(rig.runner, engine.cache, engine.executor, progress), rig.pools)
        scorer.ledger.budget = max_runs or scorer.ledger.budget
        peeks = tasks is None or ids.intersection(read_split(out / SPLIT_FILE).held_out)
        looks = count_look(out, libraries) if peeks else 1
        results = scorer.outcomes([(library, held_out) for library in libraries], "held-out")
        entrants = {
            name: (Entrant.of(name, commit, [library]), scores_of(outcomes))
            for (name, (library, commit)), outcomes in zip(found.items(), results, strict=True)
        }
        setting = Setting(
            data=describe_data(held_out), runner=rig.description, mode=rig.mode, seed=settings.seed
        )
        first, *others = found
        board = scoreboard(setting, held_out, entrants, [(name, first) for name in others])
        counts = {"runs": scorer.ledger.runs, "errors": scorer.ledger.errors, "looks": looks}
        board = board.model_copy(update=counts | {"spend": engine.meter.by_stage()})
        if tasks is None and _as_made(manifest, settings, setting):
            keep_cards(out, rig.tasks, held_out, settings.seed)
            for library, outcomes in zip(libraries, results, strict=True):
                keep_scores(out, library, outcomes)
                scorer.keep_records(out, library, held_out, outcomes)
            write_record(out / EVAL_FILE, board)
    return board


def _unseen(
    out: Path,
    manifest: Manifest,
    settings: Settings,
    tasks: list[Task],
    commits: Sequence[str | None],
    own_tasks: bool,
) -> list[Task]:
    """The tasks that are unrelated to those that any of these versions was evolved on."""
    if manifest.folds == 1:
        split = read_split(out / SPLIT_FILE)
        unseen = split.unrelated_to_dev(tasks)
        unseen = split.sides(unseen)[1] if own_tasks else unseen
    else:
        seen = _evolved_on(manifest, LibraryStore(out / "library"), commits)
        at_hand = own_tasks or manifest.tasks_path is None
        own = tasks if at_hand else tasks_from(manifest.task_file(out), settings, out)
        unseen = all_in_dev([t for t in own if t.id in seen], None).unrelated_to_dev(tasks)
    if not unseen:
        raise BadInput("no task is held out from all of these versions; give others with --tasks")
    return unseen


def _evolved_on(manifest: Manifest, store: LibraryStore, commits: Sequence[str | None]) -> set[str]:
    """The dev tasks of every fold that one of these versions descends from."""
    past = {each.id for commit in filter(None, commits) for each in store.history(commit)[:-1]}
    seen: set[str] = set()
    for ref in store.refs():
        lineage = manifest.lineages.get(ref.partition("-")[0])
        if lineage and past.intersection(version.id for version in store.history(ref)):
            seen.update(lineage.dev)
    return seen


def _as_made(manifest: Manifest, settings: Settings, setting: Setting) -> bool:
    """Whether these scores can stand beside those that the folder holds."""
    made = manifest.setting or setting
    alike = (made.runner, made.mode) == (setting.runner, setting.mode)
    return alike and manifest.folds == 1 and manifest.difference(settings, 1) is None
