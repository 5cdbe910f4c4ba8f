"""The baselines' jobs. Reply types are the format instructions, so they address the model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Generic, Literal, Self, get_args

from pydantic import BaseModel, Field, model_validator

from harness.agents.job import Job
from harness.models.replies import Reply
from harness.prompting import Prompts
from harness.protocol.exhibits import Exhibits
from harness.protocol.replies import AboutPool, Label, Revision, for_pool
from harness.verifier.dossier import Dossier

PROMPTS = Prompts(Path(__file__).with_name("prompts"))


class Grade(AboutPool, Generic[Label]):
    rollout: Label
    analysis: str = Field(description="A few sentences.")
    score: int = Field(ge=1, le=10, description="10 is certainly right, 1 certainly wrong.")


class Grades(AboutPool, Generic[Label]):
    grades: list[Grade[Label]]

    @model_validator(mode="after")
    def one_each(self) -> Self:
        labels = get_args(self.__pydantic_generic_metadata__["args"][0])
        if sorted(grade.rollout for grade in self.grades) != sorted(labels):
            raise ValueError(f"give exactly one grade to each of {', '.join(labels)}")
        return self


class Preference(BaseModel):
    analysis: str = Field(description="A few sentences.")
    better: Literal["first", "second", "neither"]


class Choice(AboutPool, Generic[Label]):
    reason: str = Field(description="What you checked, and any fault that the best one still has.")
    best: Label


class TextFile(BaseModel):
    name: str = Field(description="The deliverable's name, such as answer.txt.")
    text: str = Field(description="Its whole new content.")


class Merger(AboutPool, Generic[Label]):
    analysis: str = Field(description="Where the rollouts differ, and which is right there.")
    base: Label = Field(description="The rollout that is nearest to right.")
    files: list[TextFile] = Field(description="Those of its files that you would write otherwise.")


def grading(dossier: Dossier, repeat: int = 0) -> Job[Grades[str]]:
    reply_type = for_pool(Grades, tuple(dossier.twins))
    return _job("best-of-n", _pool(dossier, counts=False), reply_type, repeat=repeat)


def match(dossier: Dossier, pair: Sequence[str], repeat: int = 0) -> Job[Preference]:
    shown = dict(zip(("First rollout", "Second rollout"), pair, strict=True))
    prompt = PROMPTS.render("pool.j2", dossier=dossier, shown=shown)
    return _job("pairwise", prompt, Preference, repeat=repeat)


def merging(dossier: Dossier, repeat: int = 0) -> Job[Merger[str]]:
    reply_type = for_pool(Merger, tuple(dossier.twins))
    return _job("aggregate", _pool(dossier, counts=True), reply_type, repeat=repeat)


def inspection(exhibits: Exhibits, repeat: int = 0) -> Job[Choice[str]]:
    reply_type = for_pool(Choice, exhibits.labels)
    return _job("agentic", _brief(exhibits), reply_type, files=exhibits.tree, repeat=repeat)


def repair(exhibits: Exhibits, best: str, reason: str, repeat: int = 0) -> Job[Revision]:
    prompt = f"{_brief(exhibits)}\n\n{PROMPTS.render('chosen.j2', best=best, reason=reason)}"
    draft = exhibits.case.attempt(best).artifact()
    return _job(
        "agentic-reviser", prompt, Revision, files=exhibits.tree, draft=draft, repeat=repeat
    )


def _job(role: str, prompt: str, reply_type: type[Reply], **rest: Any) -> Job[Reply]:
    return Job(role, PROMPTS.render(f"{role}.j2"), prompt, reply_type, **rest)


def _pool(dossier: Dossier, counts: bool) -> str:
    shown = {
        f"{label} (given {len(twins)} times)" if counts and twins[1:] else label: label
        for label, twins in dossier.twins.items()
    }
    return PROMPTS.render("pool.j2", dossier=dossier, shown=shown)


def _brief(exhibits: Exhibits) -> str:
    return PROMPTS.render("brief.j2", exhibits=exhibits)
