"""How to start each known agent headless, and how to read the events that it prints."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from harness.models.meter import UNREPORTED, Spend


@dataclass
class Transcript:
    answer: str | None = None  # None where the agent never finished
    error: str = ""
    actions: list[str] = field(default_factory=list)  # each tool call, as text
    spend: Spend = UNREPORTED


Event = dict[str, Any]


@dataclass(frozen=True)
class Preset:
    arguments: tuple[str, ...]  # the prompt goes to standard input
    note: Callable[[Transcript, Event], None]
    hidden: tuple[str, ...] = ()  # paths under the user's home that the agent must not find
    budget_option: str | None = None

    def read(self, output: str) -> Transcript:
        transcript = Transcript()
        for event in _events(output):
            self.note(transcript, event)
        return transcript


def _events(output: str) -> Iterator[Event]:
    for line in output.split("\n"):
        if line.startswith("{"):
            with suppress(ValueError):  # a notice, or the last line of a killed agent
                yield json.loads(line)


def _spend(read: int, cached: int, written: int, dollars: float | None = None) -> Spend:
    return Spend(
        calls=1, input_tokens=read, cached_tokens=cached, output_tokens=written, dollars=dollars
    )


def _claude(transcript: Transcript, event: Event) -> None:
    match event:
        case {"type": "assistant", "message": {"content": list(parts)}}:
            uses = [part for part in parts if part.get("type") == "tool_use"]
            transcript.actions += [f"{use['name']} {json.dumps(use['input'])}" for use in uses]
        case {"type": "result"}:
            usage = event.get("usage") or {}
            cached = usage.get("cache_read_input_tokens", 0)
            fresh = usage.get("input_tokens", 0) + usage.get("cache_creation_input_tokens", 0)
            written, dollars = usage.get("output_tokens", 0), event.get("total_cost_usd")
            transcript.spend = _spend(fresh + cached, cached, written, dollars)
            if event.get("is_error") or event.get("subtype") != "success":
                said = (event.get("subtype"), event.get("result"), *event.get("errors", ()))
                transcript.error = " ".join(t for t in said if t and t != "success") or "an error"
            else:
                transcript.answer = event.get("result") or ""


def _codex(transcript: Transcript, event: Event) -> None:
    match event:
        case {"type": "item.completed", "item": {"type": "agent_message", "text": text}}:
            transcript.answer = text
        case {"type": "item.completed", "item": {"type": "command_execution", "command": command}}:
            transcript.actions.append(command)
        case {"type": "turn.completed", "usage": usage}:
            cached = usage.get("cached_input_tokens", 0)
            transcript.spend = _spend(usage["input_tokens"], cached, usage["output_tokens"])
            transcript.answer = transcript.answer or ""
        case {"type": "turn.failed", "error": {"message": message}}:
            transcript.error = message


def _gemini(transcript: Transcript, event: Event) -> None:
    match event:
        case {"type": "message", "role": "assistant", "content": piece}:
            transcript.answer = (transcript.answer or "") + piece
        case {"type": "tool_use", "tool_name": name}:
            transcript.actions.append(f"{name} {json.dumps(event.get('parameters'))}")
            transcript.answer = ""  # what it said before a tool call is not its answer
        case {"type": "result"}:
            if stats := event.get("stats"):
                cached = stats.get("cached", 0)
                written = stats["total_tokens"] - stats["input_tokens"]  # thinking included
                transcript.spend = _spend(stats["input_tokens"], cached, written)
            if event.get("status") != "success":
                transcript.error = (event.get("error") or {}).get("message") or "an error"


# Each may edit its own folder and run commands only as its own sandbox allows.
_CLAUDE_SANDBOX = {
    "enabled": True,
    "failIfUnavailable": True,
    "autoAllowBashIfSandboxed": True,
    "allowUnsandboxedCommands": False,
}
PRESETS = {
    "claude": Preset(
        (
            *("-p", "--output-format", "stream-json", "--verbose", "--no-session-persistence"),
            *("--setting-sources", "project", "--strict-mcp-config", "--allowedTools", "Skill"),
            *("--permission-mode", "acceptEdits"),
            *("--settings", json.dumps({"sandbox": _CLAUDE_SANDBOX})),
        ),
        _claude,
        budget_option="--max-budget-usd",
    ),
    "codex": Preset(
        ("exec", "--json", "--skip-git-repo-check", "--ephemeral", "--sandbox", "workspace-write"),
        _codex,
        hidden=(".agents/skills", ".codex/skills"),
    ),
    "gemini": Preset(
        (
            *("--output-format", "stream-json", "--approval-mode", "auto_edit"),
            *("--allowed-tools", "activate_skill", "--skip-trust"),  # untrusted, it loads no skill
        ),
        _gemini,
        hidden=(".agents/skills", ".gemini/skills", ".gemini/extensions"),
    ),
}
