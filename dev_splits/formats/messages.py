"""Chat messages, as OpenAI, Anthropic and Inspect write them, turned into text."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from dev_splits.files import digest

Message = Mapping[str, Any]


def as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def spoken(content: Any) -> str:
    """The words of a message, without its tool calls, reasoning or images."""
    if isinstance(content, list):
        parts = (part if isinstance(part, str) else part.get("text") for part in content)
        return "\n".join(filter(None, parts))
    return "" if content is None else as_text(content)


def call_line(name: str, arguments: object) -> str:
    return f"[call] {name} {as_text(arguments)}"


def transcript(messages: Sequence[Message | str]) -> str:
    return "\n\n".join(turn if isinstance(turn, str) else _turn(turn) for turn in messages)


def conversation_fields(messages: Sequence[Message]) -> dict[str, str]:
    """The task is the first thing that the user says, the answer the last reply."""
    asked = [text for m in messages if m["role"] == "user" and (text := spoken(m.get("content")))]
    replies = [spoken(m.get("content")) for m in messages if m["role"] == "assistant"]
    fields = {"answer": replies[-1] if replies else "", "trajectory": transcript(messages)}
    return fields | ({"id": digest(asked)[:12], "task": asked[0]} if asked else {})


def _turn(message: Message) -> str:
    if "role" not in message:
        return as_text(message)
    content = message.get("content")
    lines = [_part(part) for part in content] if isinstance(content, list) else [spoken(content)]
    for call in message.get("tool_calls") or ():
        function = call["function"]
        if isinstance(function, str):
            lines.append(call_line(function, call.get("arguments")))
        else:
            lines.append(call_line(function["name"], function.get("arguments")))
    if error := message.get("error"):
        lines.append(f"[error] {as_text(error)}")
    return "\n".join(filter(None, [f"[{message['role']}]", *lines]))


def _part(part: Message | str) -> str:
    match part:
        case str():
            return part
        case {"type": "tool_use", "name": name}:
            return call_line(name, part.get("input", part.get("arguments")))
        case {"type": "tool_result"}:
            return f"[result] {spoken(part.get('content'))}"
        case {"text": str(text)} | {"thinking": str(text)} | {"reasoning": str(text)}:
            return text
    return f"[{part.get('type')}]"
