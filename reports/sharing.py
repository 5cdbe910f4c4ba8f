"""A run with every text removed that is a task's, or was written by something that saw one.

Records are rebuilt from named fields, so a field added later is left out until it is named here.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import count

from evolve.comparison.result import Comparison
from evolve.held_out import TaskCard, TaskResult
from evolve.lineage import Candidate, Evidence, Lineage, Version
from harness.record import Record
from reports.run import Run
from reports.stories import cause_of
from skills_library.library import Edit, Library
from skills_library.skill import Skill


def for_sharing(run: Run) -> Run:
    """Numbers stay, with the data's credit and the names of the starting skills."""
    starts = (run.libraries.get(history[0].id, ()) for history in run.branches.values())
    mask = _Mask({skill.name for library in starts for skill in library})
    return Run(
        study=run.study,
        evaluation=run.evaluation,
        comparison=run.comparison and _without_details(run.comparison),
        setting=run.setting,
        spend=run.spend,
        looks=run.looks,
        cards={
            mask.task[task]: TaskCard(text="", group=None, reference=None) for task in run.cards
        },
        lineages=[mask.lineage(lineage) for lineage in run.lineages],
        branches={
            name: [replace(commit, message="") for commit in history]
            for name, history in run.branches.items()
        },
        libraries={c: Library(map(mask.skill, library)) for c, library in run.libraries.items()},
        scores={
            commit: {mask.task[task]: score for task, score in scores.items()}
            for commit, scores in run.scores.items()
        },
        results={
            arm: {mask.task[task]: mask.result(result) for task, result in results.items()}
            for arm, results in run.results.items()
        },
        held_out=frozenset(mask.task[task] for task in run.held_out),
        kin={(lineage, mask.name[name]): kin for (lineage, name), kin in run.kin.items()},
        shared=True,
    )


def _without_details(comparison: Comparison) -> Comparison:
    """What follows a note's colon is an error's own words, which may name a task."""
    notes = tuple(note.partition(": ")[0] for note in comparison.notes)
    return comparison.model_copy(update={"notes": notes})


class _Mask:
    """Stand-ins for tasks, and for evolved skills, whose very names can hold a task's words."""

    def __init__(self, given: set[str]) -> None:
        tasks, skills = count(1), count(1)
        self.task: dict[str, str] = defaultdict(lambda: f"task {next(tasks)}")
        self.name: dict[str, str] = defaultdict(
            lambda: f"skill {next(skills)}", {name: name for name in given}
        )

    def skill(self, skill: Skill) -> Skill:
        """Its digest stands in for its text, so that a change still shows as one."""
        return Skill(self.name[skill.name], "", skill.digest)

    def lineage(self, lineage: Lineage) -> Lineage:
        return Lineage(
            name=lineage.name,
            versions=tuple(map(self._version, lineage.versions)),
            candidates=tuple(map(self._candidate, lineage.candidates)),
            promising=lineage.promising,
            runs=lineage.runs,
            errors=lineage.errors,
            risk=lineage.risk,
            forecast=lineage.forecast,
            stopped=lineage.stopped,
        )

    def result(self, result: TaskResult) -> TaskResult:
        used = result.record.skills_used if result.record else ()
        record = Record(method="", base=None, skills_used=tuple(self.name[name] for name in used))
        return TaskResult(score=result.score, record=record)

    def _version(self, version: Version) -> Version:
        return Version(
            commit=version.commit,
            round=version.round,
            runs=version.runs,
            summary="",
            evidence=self._evidence(version.evidence),
        )

    def _candidate(self, candidate: Candidate) -> Candidate:
        retired = tuple(self.name[name] for name in candidate.edit.retire)
        return Candidate(
            edit=Edit(tuple(map(self.skill, candidate.edit.put)), retired),
            round=candidate.round,
            prompted_by=self._tasks(candidate.prompted_by),
            status=candidate.status,
            reason=cause_of(candidate) if candidate.status == "rejected" else "",
            evidence=self._evidence(candidate.evidence),
        )

    def _evidence(self, evidence: Evidence | None) -> Evidence | None:
        return evidence and Evidence(
            effect=evidence.effect,
            tasks=evidence.tasks,
            fixed=self._tasks(evidence.fixed),
            broken=self._tasks(evidence.broken),
            fired=evidence.fired,
            tokens=evidence.tokens,
            confirmatory=evidence.confirmatory,
        )

    def _tasks(self, ids: Iterable[str]) -> tuple[str, ...]:
        return tuple(self.task[task] for task in ids)
