"""One lineage, on dev tasks alone: growing it, and pruning it."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from dev_splits.errors import BadInput
from dev_splits.tasks import Task
from evolve import pruning
from evolve.callables import ProposeFunction, RunFunction
from evolve.held_out import keep_cards
from evolve.lineage import Lineage
from evolve.progress import SILENT, Progress
from skillratchet.budget import EVOLUTION, reserved
from skillratchet.inputs import (
    LibrarySource,
    TaskSource,
    describe_library,
    find_version,
    library_from,
)
from skillratchet.manifest import MANIFEST_FILE, Manifest
from skillratchet.project import Project, project_in
from skillratchet.runners import Functions
from skillratchet.settings import Settings
from skills_library.library import Library

PRUNED = "pruned"


@dataclass(frozen=True)
class Evolved:
    library: Library  # what passed the gate, which may be the start unchanged
    promising: Library | None  # a best guess beyond that: promising, not proven
    lineage: Lineage  # every version and candidate, with its evidence

    @property
    def runs(self) -> int:
        return self.lineage.runs


def evolve(
    tasks: TaskSource,
    run: RunFunction | None = None,
    propose: ProposeFunction | None = None,
    *,
    start: LibrarySource = "empty",
    out: str | Path | None = None,
    runner_id: str | None = None,
    progress: Progress = SILENT,
    **options: Any,
) -> Evolved:
    """Grow a library from its failures. A list of tasks is all dev; a task file is split first.

    Without `run`, the harness verifies each task's pool. Without `out`, nothing is kept.
    The options are the fields of `Settings`, such as `max_runs`, `seed` and `risk`.
    """
    settings, functions = Settings(**options), Functions(run, propose, runner_id)
    library, all_dev = library_from(start), not isinstance(tasks, str | Path)
    name, ref = ("D", "B") if library else ("C", "A")
    with (
        TemporaryDirectory() as scratch,
        project_in(
            Path(out or scratch), tasks, settings, functions, progress, all_dev=all_dev
        ) as project,
    ):
        library = _less_exported(project, library)
        origin = project.plant(ref, library, describe_library(start))
        dev, _ = project.sides()
        with reserved(project.engine, plan := project.plan(EVOLUTION, library)):
            lineage = project.grow(name, origin, dev, plan.runs_per_lineage)
        return _finish(project, lineage, dev)


def prune(
    out: str | Path,
    version: str | None = None,
    *,
    tasks: TaskSource | None = None,
    run: RunFunction | None = None,
    runner_id: str | None = None,
    progress: Progress = SILENT,
    **options: Any,
) -> Evolved:
    """Retire the skills that dev tasks show not to pay their way, on a branch named `pruned`.

    `version` is one of the folder's own, or any library. The folder's settings apply.
    """
    out, settings = Path(out), Settings(**options)
    if (out / MANIFEST_FILE).exists():
        manifest = Manifest.read(out)
        if manifest.folds > 1:
            raise BadInput(f"{out} has folds, so no task is dev alone; prune in a new folder")
        settings = manifest.stored_settings(settings)
        tasks = tasks or manifest.task_file(out)
    elif tasks is None or version is None:
        raise BadInput(f"{out} holds no run yet, so name a library to prune and give --tasks")
    functions, all_dev = Functions(run, None, runner_id), not isinstance(tasks, str | Path)
    with project_in(out, tasks, settings, functions, progress, all_dev=all_dev) as project:
        library, commit = find_version(project.store, version or "HEAD")
        dev, _ = project.sides()
        lineage = pruning.prune(
            PRUNED,
            dev,
            library,
            commit
            or project.store.commit(library, f"Start {PRUNED}: {describe_library(str(version))}"),
            runner=project.rig.runner,
            store=project.store,
            cache=project.engine.cache,
            executor=project.engine.executor,
            progress=progress,
            settings=project.loop_settings(settings.max_runs),
        )
        project.keep(lineage)
        return _finish(project, lineage, dev)


def _less_exported(project: Project, library: Library) -> Library:
    """The start that D had, where `export` has since added D's own skills to the same folder."""
    if "D" not in project.manifest.lineages:
        return library
    store = project.store
    start = store.read(store.history("B")[-1].id)
    branches = (ref for ref in store.refs() if ref.startswith("D"))
    versions = {version.id for ref in branches for version in store.history(ref)}
    grown = {skill.name for version in versions for skill in store.read(version)}
    return Library(skill for skill in library if skill.name in start or skill.name not in grown)


def _finish(project: Project, lineage: Lineage, dev: list[Task]) -> Evolved:
    store = project.store
    keep_cards(project.out, dev, (), project.setting.seed)
    store.check_out(lineage.name)
    promising = store.read(lineage.promising) if lineage.promising else None
    return Evolved(store.read(lineage.versions[-1].commit), promising, lineage)
