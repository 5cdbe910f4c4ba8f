"""Scoring versions of a library on held-out tasks, or on another set to see what transfers."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from dev_splits.errors import BadInput
from dev_splits.split import SPLIT_FILE, read_split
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
    names = versions or [ref for ref in "ABCD" if ref in store.refs()]
    found = {name: find_version(store, name) for name in names}
    everything = tasks_from(tasks or manifest.task_file(out), settings, out)
    unseen = _unseen(
        out, manifest, store, everything, [c for _, c in found.values()], tasks is None
    )
    if tasks is not None and len(unseen) < len(everything):
        progress.say(f"Left out {len(everything) - len(unseen)} tasks that are related to dev.")

    functions = Functions(run, None, runner_id)
    with engine_in(out, functions.suit(settings)) as engine:
        ids = {task.id for task in unseen}
        rig = build_rig(engine, everything, lambda task: task.id not in ids, progress, functions)
        held_out = [task for task in rig.tasks if task.id in ids]
        libraries = [library for library, _ in found.values()]
        runs = len(set(libraries)) * len(held_out)
        if (max_runs := options.get("max_runs")) is not None and runs > max_runs:
            raise BadInput(f"scoring these takes {runs} runs, more than --max-runs {max_runs}")
        judge = HeldOut(Ledger(rig.runner, engine.cache, engine.executor, progress), rig.pools)
        looks = count_look(out, libraries) if tasks is None else 1
        results = judge.outcomes([(library, held_out) for library in libraries], "held-out")
        entrants = {
            name: (Entrant.of(name, commit, [library]), scores_of(outcomes))
            for (name, (library, commit)), outcomes in zip(found.items(), results, strict=True)
        }
        setting = Setting(
            data=describe_data(held_out), runner=rig.description, mode=rig.mode, seed=settings.seed
        )
        first, *others = found
        board = scoreboard(setting, held_out, entrants, [(name, first) for name in others])
        counts = {"runs": judge.ledger.runs, "errors": judge.ledger.errors, "looks": looks}
        board = board.model_copy(update=counts | {"spend": engine.meter.by_stage()})
        if tasks is None and manifest.folds == 1 and manifest.difference(settings, 1) is None:
            keep_cards(out, rig.tasks, held_out, settings.seed)
            for library, outcomes in zip(libraries, results, strict=True):
                keep_scores(out, library, outcomes)
                judge.keep_records(out, library, held_out, outcomes)
            write_record(out / EVAL_FILE, board)
    return board


def _unseen(
    out: Path,
    manifest: Manifest,
    store: LibraryStore,
    tasks: list[Task],
    commits: Sequence[str | None],
    own_tasks: bool,
) -> list[Task]:
    """The tasks that none of these versions was evolved on."""
    split = read_split(out / SPLIT_FILE)
    if not own_tasks:
        unseen = split.unrelated_to_dev(tasks)
    elif manifest.folds == 1:
        _, unseen = split.sides(tasks)
    else:
        past = {
            version.id for commit in filter(None, commits) for version in store.history(commit)[:-1]
        }
        seen: set[str] = set()
        for ref in store.refs():
            lineage = manifest.lineages.get(ref.partition("-")[0])
            if lineage and past.intersection(version.id for version in store.history(ref)):
                seen.update(lineage.dev)
        unseen = [task for task in tasks if task.id not in seen]
    if not unseen:
        raise BadInput("no task is held out from all of these versions; give others with --tasks")
    return unseen
