"""Delivering an artifact and a record for each task. No score is needed."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dev_splits.errors import BadInput, Overrun, Paused, RunError, Waiting
from dev_splits.files import digest, staged_folder, write_tree
from dev_splits.tasks import Task
from evolve.progress import SILENT, Progress
from harness.case import blind, labels
from harness.method import Method, delivered
from harness.models.meter import Spend
from harness.record import Frozen, Record
from skillratchet.engine import engine_in
from skillratchet.inputs import LibrarySource, TaskSource, library_from, tasks_from
from skillratchet.methods import build_method, describe_method, method_entry
from skillratchet.settings import Settings
from skills_library.library import Library

RECORD_FILE = "record.json"
ATTEMPTS = 2


class Delivery(Frozen):
    """verified/ID/record.json. The delivered files are beside it, in deliverables/."""

    format: int = 1
    task: str
    rollouts: dict[str, int]  # each label in the record, and its place in the task's pool, from 0
    record: Record


@dataclass(frozen=True)
class Verified:
    method: str
    mode: str
    deliveries: dict[str, Delivery]  # by task id
    folders: dict[str, Path]
    errors: dict[str, str]
    spend: dict[str, Spend]


def verify(
    tasks: TaskSource,
    out: str | Path,
    *,
    library: LibrarySource | None = None,
    progress: Progress = SILENT,
    **options: Any,
) -> Verified:
    """Verify every pool. The options are the fields of `Settings`, such as `method` and `model`."""
    out, settings = Path(out), Settings(**options)
    skills = chosen_library(library, settings)
    pools = tasks_from(tasks, settings, out)
    if empty := next((task for task in pools if not task.rollouts), None):
        raise BadInput(f"task {empty.id!r} has no rollouts; `skillratchet data sample` draws some")
    if settings.max_runs is not None and len(pools) > settings.max_runs:
        raise Paused(f"{len(pools)} tasks take more than --max-runs {settings.max_runs}")
    with engine_in(out, settings) as engine:
        mode = settings.mode if method_entry(engine).revises else "select"
        job = _Job(build_method(engine, mode, pools), skills, settings.seed)
        done = Verified(describe_method(engine), mode, {}, {}, {}, {})
        waiting = None
        progress.begin("verifying", len(pools))
        for index, result in engine.executor.map(job, pools):
            task = pools[index]
            if isinstance(result, Waiting):
                waiting = result
            elif isinstance(result, Exception):
                done.errors[task.id] = str(result)
            else:
                done.folders[task.id] = folder = out / "verified" / _folder_name(task.id)
                done.deliveries[task.id] = _deliver(folder, task, result, settings.seed)
            progress.advance()
        if waiting:
            raise waiting
        done.spend.update(engine.meter.by_stage())
    return done


def chosen_library(source: LibrarySource | None, settings: Settings) -> Library:
    """By default the starter, but not as criteria, where each skill would multiply the calls."""
    usual = "empty" if settings.method == "llm-verifier" else "starter"
    return library_from(usual if source is None else source)


@dataclass(frozen=True)
class _Job:
    method: Method
    library: Library
    seed: int

    def __call__(self, task: Task) -> Record | Exception:
        for _ in range(ATTEMPTS):
            try:
                return self.method(blind(task, self.seed), self.library)
            except (Waiting, Overrun) as stop:
                return stop
            except RunError as error:
                last = error
        return last


def _deliver(folder: Path, task: Task, record: Record, seed: int) -> Delivery:
    delivery = Delivery(task=task.id, rollouts=labels(task, seed), record=record)
    text = delivery.model_dump_json(indent=1).encode()
    if not (folder / RECORD_FILE).is_file() or (folder / RECORD_FILE).read_bytes() != text:
        shutil.rmtree(folder, ignore_errors=True)
        with staged_folder(folder) as staging:
            write_tree(staging / "deliverables", delivered(blind(task, seed), record))
            write_tree(staging, {RECORD_FILE: text})
    return delivery


def _folder_name(task_id: str) -> str:
    """The id itself where every file system keeps it apart from others, else with a hash."""
    plain = re.sub(r"[^a-z0-9_-]", "_", task_id.lower())[:80]
    return plain if plain == task_id else f"{plain}.{digest(task_id)[:8]}"
