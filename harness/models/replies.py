"""Typed replies: the instructions that ask for one, and reading it back."""

import json
import re
from functools import lru_cache
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from dev_splits.errors import RunError

Reply = TypeVar("Reply", bound=BaseModel)

_FENCED = re.compile(r"^```(?:json)?\s*^(\{.*?)^```", re.DOTALL | re.MULTILINE)
_PROBLEMS_SHOWN = 10


class Malformed(RunError):
    """A reply cannot be used. The message tells its author what to put right."""


@lru_cache(maxsize=256)
def schema_of(reply_type: type[BaseModel]) -> dict[str, Any]:
    return reply_type.model_json_schema()


def reply_format(reply_type: type[BaseModel]) -> str:
    schema = json.dumps(schema_of(reply_type), ensure_ascii=False)
    return f"Your reply is one JSON object, with nothing around it, under this schema:\n{schema}"


def repair_request(problem: Malformed) -> str:
    return f"That reply could not be used, and nothing in it was run: {problem}\nSend it again."


def parse_reply(text: str, reply_type: type[Reply]) -> Reply:
    """Validate the JSON object in a reply, passing over reasoning, prose or a fence around it."""
    if not text.lstrip().startswith("{"):
        text = text.split("</think>", 1)[-1]
        text = ([text, *_FENCED.findall(text)])[-1]
    if "{" not in text:
        raise Malformed("it holds no JSON object")
    try:
        return reply_type.model_validate_json(text[text.index("{") : text.rfind("}") + 1 or None])
    except ValidationError as error:
        raise malformed(error) from None


def malformed(error: ValidationError) -> Malformed:
    problems = [
        f"{'.'.join(map(str, problem['loc'])) or 'the object'}: {problem['msg']}"
        for problem in error.errors()
    ]
    if len(problems) > _PROBLEMS_SHOWN:
        problems[_PROBLEMS_SHOWN:] = [f"and {len(problems) - _PROBLEMS_SHOWN} more"]
    return Malformed("; ".join(problems))
