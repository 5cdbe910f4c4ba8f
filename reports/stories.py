"""What became of each candidate: a skill's way into a library, or the cause of its rejection."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from evolve.lineage import Candidate, Evidence, Lineage
from reports.kinship import Kin
from reports.run import Run
from skills_library.skill import Skill

_VETOES = ("format", "size", "duplicate", "leak", "smoke test")  # how vetting's reasons begin


@dataclass(frozen=True)
class Story:
    name: str
    status: Literal["kept", "promising", "retired"]
    skill: Skill | None  # None where the decisive candidate retires it
    decisive: Candidate  # the last that was kept, or else the promising one
    candidates: list[Candidate]  # all that touched it, in order
    kin: Kin | None

    @property
    def evidence(self) -> Evidence | None:
        return self.decisive.evidence


def stories(run: Run, lineage: Lineage) -> list[Story]:
    """One for each skill that a kept or promising candidate touched, the kept ones first."""
    decisive: dict[str, Candidate] = {}
    for status in ("kept", "promising"):
        latest = {n: c for c in lineage.candidates if c.status == status for n in c.edit.names}
        decisive |= {name: own for name, own in latest.items() if name not in decisive}
    return [_story(run, lineage, name, candidate) for name, candidate in decisive.items()]


def _story(run: Run, lineage: Lineage, name: str, decisive: Candidate) -> Story:
    skill = next((skill for skill in decisive.edit.put if skill.name == name), None)
    return Story(
        name=name,
        status="promising" if decisive.status == "promising" else "kept" if skill else "retired",
        skill=skill,
        decisive=decisive,
        candidates=[candidate for candidate in lineage.candidates if name in candidate.edit.names],
        kin=run.kin.get((lineage.name, name)) if skill else None,
    )


def rejections(run: Run) -> dict[str, list[tuple[str, Candidate]]]:
    """Each rejected candidate with its lineage, by cause, the commonest first."""
    rejected = [
        (cause_of(candidate), lineage.name, candidate)
        for lineage in run.lineages
        for candidate in lineage.candidates
        if candidate.status == "rejected"
    ]
    causes = Counter(cause for cause, _, _ in rejected).most_common()
    return {cause: [each[1:] for each in rejected if each[0] == cause] for cause, _ in causes}


def cause_of(candidate: Candidate) -> str:
    """One of a fixed few words, and so free of whatever the full reason quotes."""
    veto = candidate.reason.partition(":")[0]
    if veto in _VETOES:
        return veto
    if candidate.evidence is None:
        return "not measured"
    return "harmful" if candidate.evidence.effect.high < 0 else "not worth a place"
