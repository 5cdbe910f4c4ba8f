"""An output folder at work: its tasks and split, its runner, and the lineages that grow in it."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from dev_splits.errors import BadInput
from dev_splits.split import SPLIT_FILE, Split, all_in_dev, split_tasks
from dev_splits.split import folds as rotate
from dev_splits.tasks import Task
from evolve.held_out import HeldOut
from evolve.ledger import Ledger, has_runs
from evolve.lineage import Lineage
from evolve.loop import grow
from evolve.progress import Progress
from evolve.scoreboard import Setting
from evolve.selection.settings import LoopSettings
from evolve.stored import write_record
from skillratchet.budget import Plan, RunCost, Scope, estimate_run, make_plan, measure_run
from skillratchet.engine import Engine, engine_in
from skillratchet.inputs import TaskSource, describe_data, stored_split, tasks_from
from skillratchet.manifest import Generation, Manifest
from skillratchet.proposers import build_proposer, build_vetting, describe_proposer, try_proposer
from skillratchet.runners import Functions, Rig, build_rig
from skillratchet.settings import Settings
from skills_library.library import Library
from skills_library.store import LibraryStore


@dataclass(frozen=True)
class Project:
    out: Path
    engine: Engine
    rig: Rig
    functions: Functions
    manifest: Manifest
    splits: list[Split]  # one, or one for each fold
    store: LibraryStore
    progress: Progress

    @property
    def setting(self) -> Setting:
        return Setting(
            data=describe_data(self.rig.tasks),
            runner=self.rig.description,
            proposer=describe_proposer(self.engine, self.functions),
            mode=self.rig.mode,
            seed=self.engine.settings.seed,
            folds=len(self.splits),
        )

    def sides(self, fold: int = 0) -> tuple[list[Task], list[Task]]:
        return self.splits[fold].sides(self.rig.tasks)

    def held_out(self) -> HeldOut:
        return HeldOut(self._ledger(), self.rig.pools)

    def loop_settings(self, max_runs: int | None, opened: Sequence[str] = ()) -> LoopSettings:
        settings = self.engine.settings
        return LoopSettings(
            max_runs=max_runs,
            seed=settings.seed,
            risk=settings.risk,
            gate=settings.gate,
            max_skills=settings.max_skills,
            max_tokens=settings.max_library_tokens,
            opened=frozenset(opened),
        )

    def plan(self, scope: Scope, start: Library) -> Plan:
        """Under --max-cost, a few trial runs turn dollars into a number of runs."""
        engine, settings, (dev, _) = self.engine, self.engine.settings, self.sides()
        plan = partial(make_plan, settings, scope, self.splits, free=self.rig.runner.deterministic)
        capped = settings.max_cost is not None
        estimate = estimate_run(engine, self.rig.mode, dev, start) if capped else RunCost()
        rough = plan(estimate if estimate.calls else RunCost())  # a hopeless budget stops here
        try_proposer(engine, self.functions)
        if not estimate.dollars:
            return rough
        measured = measure_run(engine, self._ledger(), dev, start)
        cost = replace(measured, dollars=measured.dollars or estimate.dollars)
        self.progress.say(f"A run costs about ${cost.dollars:.4f}.")
        return plan(cost)

    def plant(self, ref: str, library: Library, label: str) -> str:
        """Commit a starting library. One folder keeps to one start under each ref."""
        commit = self.store.commit(library, f"Start {ref}: {label}")
        earlier = self.store.refs().get(ref)
        if earlier is None:
            self.store.set_ref(ref, commit)
            return commit
        root = self.store.history(earlier)[-1].id
        if self.store.read(root) != self.store.read(commit):
            raise BadInput(f"{self.out} began {ref} from another library; use another --out")
        return root

    def grow(self, name: str, origin: str, dev: Sequence[Task], max_runs: int | None) -> Lineage:
        """Evolve a lineage from a commit, or on from where it stands. It gets dev tasks alone."""
        generation = self._generation(name, origin, dev)
        vet = build_vetting(self.engine, self.rig, dev)
        lineage = grow(
            name,
            dev,
            self.store.read(generation.start),
            generation.start,
            runner=self.rig.runner,
            proposer=build_proposer(self.engine, self.rig, self.functions, vet, name, self.out),
            vet=vet,
            store=self.store,
            cache=self.engine.cache,
            executor=self.engine.executor,
            progress=self.progress,
            settings=self.loop_settings(max_runs, generation.opened),
        )
        self.keep(lineage)
        return lineage

    def keep(self, lineage: Lineage) -> None:
        write_record(self._lineage_file(lineage.name), lineage)

    def _ledger(self) -> Ledger:
        return Ledger(self.rig.runner, self.engine.cache, self.engine.executor, self.progress)

    def _generation(self, name: str, origin: str, dev: Sequence[Task]) -> Generation:
        ids = sorted(task.id for task in dev)
        runner, tip = self.rig.runner.identity, self.store.refs().get(name)
        known = self.manifest.lineages.get(name) or Generation(runner=runner, start=origin, dev=ids)
        if known.runner != runner and tip:
            self.progress.say(f"The runner has changed, so {name} starts afresh.")
            self.store.set_ref(f"{name}-before-{tip[:8]}", tip)
            if not any(commit.by_user for commit in self.store.history(tip)):
                known = Generation(runner=runner, start=origin, dev=ids, number=known.number)
        known.runner = runner
        yours = [commit.id for commit in self.store.user_commits(name)]
        if ids != known.dev or (yours and yours[0] != known.start):
            added = len(set(ids).difference(known.dev, known.opened))
            self.progress.say(
                f"{name} goes on from where it stands: {added} new dev tasks, {len(yours)} commits "
                "of yours. Only the new tasks can testify at the gate."
            )
            if self._lineage_file(name).exists():
                self._lineage_file(name).replace(self._lineage_file(f"{name}.{known.number}"))
            known = Generation(
                runner=runner,
                start=tip or known.start,
                dev=ids,
                opened=sorted({*known.dev, *known.opened}),
                number=known.number + 1,
            )
        self.manifest.lineages[name], self.manifest.setting = known, self.setting
        self.manifest.write(self.out)
        return known

    def _lineage_file(self, name: str) -> Path:
        return self.out / "lineages" / f"{name}.json"


@contextmanager
def project_in(
    out: Path,
    source: TaskSource,
    settings: Settings,
    functions: Functions,
    progress: Progress,
    *,
    folds: int = 1,
    all_dev: bool = False,
) -> Iterator[Project]:
    """Open a new folder or resume one. Nothing is stored until the input has passed."""
    tasks = tasks_from(source, settings, out)
    splits = splits_in(out, tasks, settings.seed, folds, all_dev)
    with engine_in(out, functions.suit(settings)) as engine:
        manifest = Manifest.of(out, settings, folds, started=has_runs(engine.cache))
        dev_ids = {task for split in splits for task in split.dev}
        manifest.take_dev([task for task in tasks if task.id in dev_ids])
        rig = build_rig(engine, tasks, lambda task: task.id in dev_ids, progress, functions)
        if dev_ids.isdisjoint(task.id for task in rig.tasks):
            raise BadInput("no dev task has a scored rollout; score more of the tasks")
        if isinstance(source, str | Path):
            manifest.tasks_path = os.path.relpath(Path(source).resolve(), out.resolve())
        if moved := splits[0].moved_to_dev:
            progress.say(f"{len(moved)} tasks left held-out, since new ones relate them to dev.")
        store = LibraryStore(out / "library")
        project = Project(out, engine, rig, functions, manifest, splits, store, progress)
        manifest.setting = manifest.setting or project.setting
        manifest.write(out)
        write_record(out / SPLIT_FILE, splits[0])
        yield project


def splits_in(out: Path, tasks: list[Task], seed: int, folds: int, all_dev: bool) -> list[Split]:
    previous = stored_split(out)
    if all_dev:
        if previous and previous.held_out:
            raise BadInput(f"{out} keeps tasks held out, so give the task file, not a list")
        return [all_in_dev(tasks, previous)]
    if folds == 1:
        return [split_tasks(tasks, seed, previous)]
    splits = rotate(tasks, seed, folds)
    if previous and previous != splits[0]:
        raise BadInput(f"{out} was split with other tasks, --seed or --folds; use another --out")
    return splits
