"""What the verifier is asked. What varies most comes last, so that providers cache the rest."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, cast

from pydantic import BaseModel, BeforeValidator, Field, create_model

from harness.models.replies import reply_format
from harness.prompting import Prompts
from harness.verifier.dossier import Dossier, Material
from harness.verifier.scale import Scale

PROMPTS = Prompts(Path(__file__).with_name("prompts"))
ANALYSIS_CHARS = 1_200


@dataclass(frozen=True)
class Form:
    """A kind of question. Its reply is an analysis, then a letter in each of `fields`."""

    template: str
    fields: tuple[str, ...]
    scale: Scale

    @property
    def reply_type(self) -> type[BaseModel]:
        return _reply_type(self.fields, self.scale.letters)

    @property
    def instructions(self) -> str:
        return _instructions(self)


@dataclass(frozen=True)
class Question:
    form: Form
    sections: tuple[Material, ...]

    @property
    def text(self) -> str:
        return "".join([self.form.instructions, *(section.text for section in self.sections)])


def pair_question(
    dossier: Dossier, first: str, second: str, criterion: str, scale: Scale
) -> Question:
    sections = (
        _task(dossier),
        _headed("First attempt", dossier.rollouts[first]),
        _headed("Second attempt", dossier.rollouts[second]),
        _headed("Criterion", Material(criterion)),
    )
    return Question(Form("pair.j2", ("first", "second"), scale), sections)


def progress_question(dossier: Dossier, steps: str, scale: Scale) -> Question:
    sections = (_task(dossier), _headed("Steps so far", Material(steps)))
    return Question(Form("progress.j2", ("progress",), scale), sections)


def _task(dossier: Dossier) -> Material:
    text = PROMPTS.render("task.j2", dossier=dossier)
    return _headed("Task", Material(text, dossier.inputs.images))


def _headed(title: str, material: Material) -> Material:
    return Material(f"# {title}\n{material.text}\n\n", material.images)


@cache
def _instructions(form: Form) -> str:
    role = PROMPTS.render(form.template, letters=form.scale.letters)
    return f"{role}\n\n{reply_format(form.reply_type)}"


@cache
def _reply_type(fields: tuple[str, ...], letters: tuple[str, ...]) -> type[BaseModel]:
    """The limit on the analysis is asked for, but a longer one is no reason to pay again."""
    tidy = BeforeValidator(lambda letter: str(letter).strip().upper())
    letter = cast(Any, Annotated)[cast(Any, Literal)[letters], tidy]
    analysis = Annotated[str, Field(json_schema_extra={"maxLength": ANALYSIS_CHARS})]
    shape: dict[str, Any] = {"analysis": analysis} | dict.fromkeys(fields, letter)
    return create_model("Scores", **shape)
