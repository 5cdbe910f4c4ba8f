"""The study: evolve C from A and D from B on dev, then look at held-out once."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dev_splits.errors import BadInput, Waiting
from dev_splits.split import clusters
from dev_splits.tasks import Task
from evolve.callables import ProposeFunction, RunFunction
from evolve.held_out import HeldOut, count_look, keep_cards, keep_scores, scores_of
from evolve.intervals import mean_score
from evolve.lineage import Lineage
from evolve.progress import SILENT, Progress
from evolve.runner import Outcome
from evolve.scoreboard import STUDY_FILE, Entrant, Point, Scoreboard, scoreboard
from evolve.stored import write_record
from reports.page import write_report
from skillratchet.budget import STUDY, Plan, reserved
from skillratchet.inputs import LibrarySource, TaskSource, describe_library, library_from
from skillratchet.project import Project, project_in
from skillratchet.runners import Functions
from skillratchet.settings import Settings
from skills_library.library import Library

STARTS = {"C": "A", "D": "B"}
GAINS = (("C", "A"), ("B", "A"), ("D", "B"), ("C", "B"))


@dataclass(frozen=True)
class _Fold:
    commits: dict[str, str]  # by arm
    lineages: dict[str, Lineage]
    held_out: list[Task]


def study(
    tasks: TaskSource,
    out: str | Path,
    *,
    human: LibrarySource = "starter",
    folds: int = 1,
    curves: bool = False,
    run: RunFunction | None = None,
    propose: ProposeFunction | None = None,
    runner_id: str | None = None,
    progress: Progress = SILENT,
    **options: Any,
) -> Scoreboard:
    """Compare the empty (A), human (B) and evolved (C, D) libraries, and write the report.

    `curves` also scores every version on held-out, which is always done where runs are free.
    The options are the fields of `Settings`.
    """
    settings, functions = Settings(**options), Functions(run, propose, runner_id)
    library, label = library_from(human), describe_library(human)
    with project_in(Path(out), tasks, settings, functions, progress, folds=folds) as project:
        if not all(project.sides(fold)[1] for fold in range(folds)):
            raise BadInput("no held-out task has a scored rollout; score more of the tasks")
        origins = {"A": project.plant("A", Library(), "empty")}
        origins["B"] = project.plant("B", library, label)
        with reserved(project.engine, plan := project.plan(STUDY, library)):
            grown = _grow_all(project, origins, plan.runs_per_lineage)
        labels = {"A": "empty", "B": label, "C": "evolved from A", "D": "evolved from B"}
        board = _score(project, grown, plan, labels, curves or project.rig.runner.deterministic)
        write_record(project.out / STUDY_FILE, board)
        project.store.check_out("D")
        write_report(project.out)
    return board


def _grow_all(project: Project, origins: dict[str, str], max_runs: int | None) -> list[_Fold]:
    """A lineage that waits on the inbox does not keep the others from handing out their jobs."""
    grown, waiting = [], None
    for fold in range(len(project.splits)):
        dev, held_out = project.sides(fold)
        lineages = {}
        for arm, start in STARTS.items():
            name = f"{arm}{fold + 1}" if fold else arm
            try:
                lineages[arm] = project.grow(name, origins[start], dev, max_runs)
            except Waiting as pause:
                waiting = pause
        ends = {arm: lineage.versions[-1].commit for arm, lineage in lineages.items()}
        grown.append(_Fold(origins | ends, lineages, held_out))
    if waiting:
        raise waiting
    return grown


def _score(
    project: Project, grown: list[_Fold], plan: Plan, labels: dict[str, str], curves: bool
) -> Scoreboard:
    out, scorer = project.out, project.held_out()
    jobs = [(arm, project.store.read(f.commits[arm]), f.held_out) for arm in labels for f in grown]
    lineages = [lineage for fold in grown for lineage in fold.lineages.values()]
    evolving = sum(lineage.runs for lineage in lineages)
    if max_runs := project.engine.settings.max_runs:  # retries and curves have what is left
        first_tries = sum(len(tasks) for _, _, tasks in jobs)
        scorer.ledger.budget = max(first_tries, max_runs - plan.trial_runs - evolving)
    looks = count_look(out, [library for _, library, _ in jobs])
    results = scorer.outcomes([job[1:] for job in jobs], "held-out")
    by_arm: dict[str, dict[str, Outcome]] = {arm: {} for arm in labels}
    by_library: dict[Library, dict[str, Outcome]] = {}
    for (arm, library, _), outcomes in zip(jobs, results, strict=True):
        by_arm[arm] |= outcomes
        by_library.setdefault(library, {}).update(outcomes)

    held_out = [task for fold in grown for task in fold.held_out]
    keep_cards(out, project.rig.tasks, held_out, project.setting.seed)
    for library, outcomes in by_library.items():
        keep_scores(out, library, outcomes)
        scorer.keep_records(out, library, held_out, outcomes)
    entrants = {}
    for arm, label in labels.items():
        libraries = [library for own, library, _ in jobs if own == arm]
        entrants[arm] = Entrant.of(label, grown[0].commits[arm], libraries), scores_of(by_arm[arm])

    points = _curves(project, scorer, grown, set(by_library)) if curves else {}
    return scoreboard(project.setting, held_out, entrants, GAINS).model_copy(
        update={
            "curves": points,
            "promising": {each.name: each.promising for each in lineages if each.promising},
            "runs": evolving + scorer.ledger.runs,
            "errors": scorer.ledger.errors + sum(lineage.errors for lineage in lineages),
            "looks": looks,
            "spend": project.engine.meter.by_stage(),
        }
    )


def _curves(
    project: Project, scorer: HeldOut, grown: Sequence[_Fold], kept: set[Library]
) -> dict[str, tuple[Point, ...]]:
    """Every version on its own fold's held-out tasks, if the budget has room for them."""
    lineages = [(lineage, fold.held_out) for fold in grown for lineage in fold.lineages.values()]
    between = sum(max(0, len(each.versions) - 2) * len(tasks) for each, tasks in lineages)
    if between > scorer.ledger.left:
        project.progress.say(f"The curves by round are left out: they take {between} more runs.")
        return {}
    curves = {}
    for lineage, tasks in lineages:
        cluster_of, points = clusters(tasks), []
        libraries = [project.store.read(version.commit) for version in lineage.versions]
        results = scorer.outcomes([(each, tasks) for each in libraries], f"curve of {lineage.name}")
        for version, library, outcomes in zip(lineage.versions, libraries, results, strict=True):
            if library not in kept:
                keep_scores(project.out, library, outcomes)
            scores = scores_of(outcomes)
            score = mean_score(list(scores.values()), [cluster_of[task] for task in scores])
            points.append(
                Point(commit=version.commit, round=version.round, runs=version.runs, score=score)
            )
        curves[lineage.name] = tuple(points)
    return curves
