"""Everything that an output folder holds, as a report needs it. Any part may be absent."""

from collections.abc import Iterable, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from dev_splits.errors import BadInput
from evolve.comparison.result import COMPARE_FILE, Comparison
from evolve.held_out import Looks, TaskCard, TaskCards, TaskResult, TaskResults, TaskScores
from evolve.lineage import Lineage
from evolve.scoreboard import EVAL_FILE, STUDY_FILE, Scoreboard, Setting
from evolve.stored import Stored, read_record
from harness.cache import Cache
from harness.models.meter import Meter, Spend
from harness.record import Frozen
from reports.kinship import Kin, kinship
from skills_library.library import Library
from skills_library.store import Commit, LibraryStore


@dataclass(frozen=True)
class Run:
    study: Scoreboard | None
    evaluation: Scoreboard | None
    comparison: Comparison | None
    setting: Setting | None
    spend: Mapping[str, Spend]
    looks: int
    lineages: list[Lineage]
    branches: dict[str, list[Commit]]  # each one's whole history, oldest first
    libraries: dict[str, Library]  # by commit, less any of the user's that is no valid library
    scores: dict[str, dict[str, float]]  # on held-out, by commit and task
    results: dict[str, dict[str, TaskResult]]  # by arm and task
    cards: dict[str, TaskCard]
    held_out: frozenset[str]  # includes the tasks on which every run failed
    kin: dict[tuple[str, str], Kin]  # by lineage and evolved skill; empty where there is no B
    shared: bool = False

    @property
    def board(self) -> Scoreboard | None:
        return self.study or self.evaluation


class _Generation(Frozen):
    dev: frozenset[str]


class _Manifest(Frozen):
    """The part of run.json that a report reads."""

    format: int = 1
    setting: Setting | None = None
    lineages: dict[str, _Generation] = {}


def read_run(folder: Path) -> Run:
    study = _optional(folder / STUDY_FILE, Scoreboard)
    evaluation = _optional(folder / EVAL_FILE, Scoreboard)
    comparison = _optional(folder / COMPARE_FILE, Comparison)
    lineages = _lineages(folder)
    board = study or evaluation
    if not (board or comparison or lineages):
        raise BadInput(
            f"{folder} holds no result to report. Give the --out folder of `study`, `evolve` or "
            "`compare`, once that command has finished"
        )
    manifest = _optional(folder / "run.json", _Manifest) or _Manifest()
    branches, libraries = _history(folder / "library")
    human = libraries.get(branches["B"][0].id) if "B" in branches else None
    results = _results(folder, board, manifest) if board else {}
    cards = (_optional(folder / "tasks.json", TaskCards) or TaskCards(tasks={})).tasks
    return Run(
        study=study,
        evaluation=evaluation,
        comparison=comparison,
        setting=board.setting if board else manifest.setting,
        spend=board.spend if board else _spend(folder / "cache.sqlite"),
        looks=len((_optional(folder / "looks.json", Looks) or Looks()).looks),
        lineages=lineages,
        branches=branches,
        libraries=libraries,
        scores={
            commit: stored.scores
            for commit, library in libraries.items()
            if (stored := _optional(folder / "scores" / f"{library.digest}.json", TaskScores))
        },
        results=results,
        cards=cards,
        held_out=_unseen(cards, board, manifest).union(*results.values()),
        kin=_kin(lineages, human) if human else {},
    )


def _optional(path: Path, kind: type[Stored]) -> Stored | None:
    return read_record(path, kind) if path.exists() else None


def _lineages(folder: Path) -> list[Lineage]:
    """Each is named for its file: C.1 is an earlier generation of C. C10 follows C9."""

    def place(path: Path) -> tuple[object, ...]:
        name, _, generation = path.stem.partition(".")
        return *_branch_order(name), not generation, len(generation), generation

    paths = sorted(folder.glob("lineages/*.json"), key=place)
    return [read_record(path, Lineage).model_copy(update={"name": path.stem}) for path in paths]


def _branch_order(name: str) -> tuple[str, int, str]:
    return name[:1], len(name.partition("-")[0]), name


def _history(folder: Path) -> tuple[dict[str, list[Commit]], dict[str, Library]]:
    if not folder.exists():
        return {}, {}
    store, libraries = LibraryStore(folder), {}
    tips = store.refs()
    branches = {name: store.history(tips[name])[::-1] for name in sorted(tips, key=_branch_order)}
    for commit in {commit.id for history in branches.values() for commit in history}:
        with suppress(BadInput):
            libraries[commit] = store.read(commit)
    return branches, libraries


def _spend(path: Path) -> dict[str, Spend]:
    if not path.exists():
        return {}
    with closing(Cache(path)) as cache:
        return Meter(cache).by_stage()


def _results(
    folder: Path, board: Scoreboard, manifest: _Manifest
) -> dict[str, dict[str, TaskResult]]:
    """A library's file may span several folds; an arm takes from it only the fold it served."""
    digests = {digest for arm in board.arms.values() for digest in arm.libraries}
    stored = {d: _optional(folder / "records" / f"{d}.json", TaskResults) for d in digests}
    results: dict[str, dict[str, TaskResult]] = {name: {} for name in board.arms}
    for name, arm in board.arms.items():
        for fold, digest in enumerate(arm.libraries, 1):
            lineage = manifest.lineages.get(f"C{fold}" if fold > 1 else "C")
            dev = lineage.dev if lineage and len(arm.libraries) > 1 else frozenset()
            if records := stored[digest]:
                results[name] |= {t: own for t, own in records.results.items() if t not in dev}
    return results


def _unseen(tasks: Iterable[str], board: Scoreboard | None, manifest: _Manifest) -> frozenset[str]:
    """With folds, every task is held out in its turn."""
    if not board or not manifest.lineages:
        return frozenset()
    devs = (own.dev for own in manifest.lineages.values() if board.setting.folds == 1)
    return frozenset(tasks).difference(*devs)


def _kin(lineages: list[Lineage], human: Library) -> dict[tuple[str, str], Kin]:
    return {
        (lineage.name, skill.name): kinship(skill, human)
        for lineage in lineages
        for status in ("promising", "kept")  # what was kept has the last word
        for candidate in lineage.candidates
        if candidate.status == status
        for skill in candidate.edit.put
    }
