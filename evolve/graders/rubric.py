"""A judge gives a verdict on each criterion of a rubric, and the score is the share met."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, TypeAdapter, ValidationError, create_model

from dev_splits.errors import BadInput, Overrun, RunError
from dev_splits.files import Tree
from dev_splits.grader import Grade
from dev_splits.reading import located, read_text
from dev_splits.tasks import Task
from harness.agents.job import Agent, Job
from harness.artifacts.reading import PastLimit, Unreadable
from harness.artifacts.render import render
from harness.prompting import Prompts

INLINE_CHARACTERS = 100_000  # more than this, and the judge reads the files with its tools

_PROMPTS = Prompts(Path(__file__).parent / "prompts")
_ITEM = re.compile(r"^(?:[-*+•]|\d+[.)])[ \t]+", re.MULTILINE)
_JSON_LIST = re.compile(r'\s*\[\s*["{\]]')


class Criterion(BaseModel, frozen=True):
    criterion: str = Field(min_length=1)
    weight: float = Field(default=1.0, gt=0, allow_inf_nan=False)


class Verdict(BaseModel):
    evidence: str = Field(description="A short quotation that decides it, or what is missing.")
    met: bool


@dataclass(frozen=True)
class Rubric:
    criteria: tuple[Criterion, ...]
    preamble: str = ""


def parse_rubric(text: str) -> Rubric:
    """Read a JSON list, a Markdown list after an optional preamble, or one criterion a line."""
    preamble, items = "", list[str | Criterion](text.splitlines())
    if _JSON_LIST.match(text):
        try:
            items = TypeAdapter(list[str | Criterion]).validate_json(text)
        except ValidationError as error:
            raise BadInput(
                'a JSON rubric lists strings or objects like {"criterion": "...", "weight": 2}: '
                + error.errors()[-1]["msg"]
            ) from None
    elif _ITEM.search(text):
        preamble, *items[:] = _ITEM.split(text)
    criteria = tuple(
        item if isinstance(item, Criterion) else Criterion(criterion=item.strip())
        for item in items
        if isinstance(item, Criterion) or item.strip()
    )
    if not criteria:
        raise BadInput("the rubric has no criteria")
    return Rubric(criteria, preamble.strip())


@dataclass(frozen=True)
class RubricGrader:
    """The rubric is `task.reference`, or else the text of `task.reference_file`."""

    judge: Agent

    def __call__(self, task: Task, artifact: Tree) -> Grade:
        with located(f"task {task.id}"):
            file = task.reference_file
            rubric = parse_rubric(task.reference or (read_text(file) if file else ""))
        if not any(content.strip() for content in artifact.values()):
            return Grade(0.0, "nothing was delivered")
        criteria = {f"c{number}": item for number, item in enumerate(rubric.criteria, 1)}
        verdicts = self._verdicts(_job(task, artifact, rubric.preamble, criteria))
        earned = sum(item.weight for key, item in criteria.items() if verdicts[key].met)
        feedback = (
            f"not met: {item.criterion} ({verdicts[key].evidence})"
            for key, item in criteria.items()
            if not verdicts[key].met
        )
        return Grade(earned / sum(item.weight for item in rubric.criteria), "\n".join(feedback))

    def _verdicts(self, job: Job[BaseModel]) -> dict[str, Verdict]:
        try:
            played = self.judge.play(job)
        except Overrun as error:  # the judge's limit, which must not count against a library
            raise RunError(f"the judge could not finish: {error}") from error
        if played.cut_short:
            raise RunError("the judge reached its limit on steps or tokens before finishing")
        return dict(played.reply)


def _job(
    task: Task, artifact: Tree, preamble: str, criteria: dict[str, Criterion]
) -> Job[BaseModel]:
    texts = {name: _text(name, content) for name, content in sorted(artifact.items())}
    inline = sum(map(len, texts.values())) <= INLINE_CHARACTERS
    files = {f"workspace/{name}": content for name, content in task.inputs().items()}
    if files or not inline or any(b"\0" in content for content in artifact.values()):
        files |= {f"deliverables/{name}": content for name, content in artifact.items()}
    # A required field for each criterion: a reply that skips one is invalid, not a low score.
    fields: dict[str, Any] = dict.fromkeys(criteria, Verdict)
    return Job(
        role="judge",
        instructions=_PROMPTS.render("judge_instructions.j2"),
        prompt=_PROMPTS.render(
            "judge.j2",
            task=task.text,
            preamble=preamble,
            criteria=criteria,
            texts=texts if inline else {},
            has_files=bool(files),
        ),
        reply_type=create_model("Verdicts", **fields),
        files=files,
    )


def _text(name: str, content: bytes) -> str:
    try:
        return render(name, content)
    except PastLimit as error:
        raise RunError(str(error)) from error
    except Unreadable as error:
        return str(error)
