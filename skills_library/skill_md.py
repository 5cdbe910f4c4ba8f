"""SKILL.md to and from a Skill: written as the specification says, read as people write it."""

import json
import re
import sys
from dataclasses import replace
from typing import Any

import yaml

from dev_splits.errors import BadInput
from skills_library.rules import MAX_FRONT_MATTER, is_valid_name
from skills_library.skill import Skill

_LINE_END = re.compile(r"\r\n?|\n")
_OPENING = re.compile(r"---[ \t]*\n")
_CLOSING = re.compile(r"^---[ \t]*(?:\n|\Z)", re.MULTILINE)
_LITERAL = re.compile(r"true|false|null|0|-?[1-9][0-9]{0,14}|[0-9]{1,6}\.[0-9]{0,3}[1-9]")
_ENTRY = re.compile(r" *(?:[\w-]+:|-) +")
_NEEDS_QUOTES = re.compile(r"[*`@].*|\[.*\].*|[^\"'\[{].*:(?: .*)?")
_MAX_REPAIRS = 50
_OUR_KEYS = ["phase", "applies-to"]


def parse_skill(content: bytes, folder: str, source: str) -> Skill:
    """Read a SKILL.md. The folder's name stands in for a missing or invalid `name`."""
    header, body = _split(content, source)
    front = _load(header, source)
    name = as_flat(front.pop("name", ""))
    description = as_flat(front.pop("description")) if "description" in front else _first_line(body)
    metadata = _take_metadata(front)
    name = name if is_valid_name(name) else folder
    skill = Skill(name, description, body, metadata=metadata, extra=front)
    return _adopt_top_level_keys(skill)


def render_skill(skill: Skill) -> bytes:
    """The body follows the front matter exactly as it is, so that parsing gives it back."""
    front = {"name": skill.name, "description": skill.description, **skill.extra}
    if skill.metadata:
        front["metadata"] = {**skill.metadata, **skill.extra.get("metadata", {})}
    header = yaml.dump(
        front, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=sys.maxsize
    )
    # Some agents end the front matter at the first three dashes, even inside quotes.
    header = re.sub(r"-{3,}", lambda dashes: r"\x2d" * len(dashes[0]), header)
    if len(header) > MAX_FRONT_MATTER:
        raise BadInput(f"{skill.name}: the front matter is over {MAX_FRONT_MATTER:,} characters")
    return f"---\n{header}---\n{skill.body}".encode()


def _split(content: bytes, source: str) -> tuple[str, str]:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise BadInput(f"{source}, line {line}: not UTF-8; save the file as UTF-8") from None
    if line_end := _LINE_END.search(text):  # the first stands for all, so a body's own are kept
        text = text.replace(line_end[0], "\n")
    opening = _OPENING.match(text)
    if not opening:
        if _OPENING.match(text.lstrip()):
            raise BadInput(f"{source}, line 1: the front matter must start on the first line")
        return "", text
    closing = _CLOSING.search(text, opening.end())
    if not closing:
        raise BadInput(f"{source}, line 1: the front matter has no closing ---")
    if closing.start() - opening.end() > MAX_FRONT_MATTER:
        raise BadInput(f"{source}: the front matter is over {MAX_FRONT_MATTER:,} characters")
    return text[opening.end() : closing.start()], text[closing.end() :]


def _load(header: str, source: str) -> dict[str, Any]:
    """Parse YAML, quoting the values that agents accept bare: globs, hints, prose with a colon."""
    lines = header.split("\n")
    repairs = 0
    while True:
        try:
            front = yaml.load("\n".join(lines), Loader=_Loader) or {}
        except yaml.MarkedYAMLError as error:
            at = min(error.problem_mark.line if error.problem_mark else 0, len(lines) - 1)
            quoted = _quoted(lines[at])
            if quoted is None or repairs == _MAX_REPAIRS:
                raise BadInput(f"{source}, line {at + 2}: bad YAML: {error.problem}") from None
            lines[at] = quoted
            repairs += 1
        except yaml.YAMLError as error:
            raise BadInput(f"{source}: bad YAML: {error}") from None
        except RecursionError:
            raise BadInput(f"{source}: the front matter is nested too deeply") from None
        else:
            if not isinstance(front, dict):
                raise BadInput(f"{source}, line 2: the front matter must be `key: value` lines")
            return front


def _quoted(line: str) -> str | None:
    entry = _ENTRY.match(line)
    if not entry or not _NEEDS_QUOTES.fullmatch(value := line[entry.end() :].rstrip()):
        return None
    if entry[0].strip() == "applies-to:":
        value = re.sub(r" +#.*|[\"']", "", value)
        value = re.sub(r"^\[(.*)\]$", r"\1", value)
    return entry[0] + json.dumps(value, ensure_ascii=False)


def _take_metadata(front: dict[str, Any]) -> dict[str, str]:
    """Remove the flat entries of `metadata`. Nested ones are some other tool's, and stay."""
    given = front.pop("metadata", None) or {}
    if not isinstance(given, dict):
        return {"metadata": as_flat(given)}
    nested = {
        key: value
        for key, value in given.items()
        if isinstance(value, dict | list) and key not in _OUR_KEYS
    }
    if nested:
        front["metadata"] = nested
    return {key: as_flat(value) for key, value in given.items() if key not in nested}


def _adopt_top_level_keys(skill: Skill) -> Skill:
    """Move VeriHarness's `phase` and `applies-to` under `metadata`, in our names."""
    extra = dict(skill.extra)
    moved = {key: as_flat(extra.pop(key)) for key in _OUR_KEYS if key in extra}
    if "phase" in moved:
        moved["phase"] = ", ".join(replace(skill, metadata=moved).phases)
    return replace(skill, metadata={**moved, **skill.metadata}, extra=extra)


def as_flat(value: object) -> str:
    """A front matter value as a flat string."""
    if isinstance(value, list):
        return ", ".join(map(as_flat, value))
    return value if isinstance(value, str) else "" if value is None else json.dumps(value)


def _first_line(body: str) -> str:
    return body.strip().partition("\n")[0].strip("# ")


class _Loader(yaml.BaseLoader):
    """Types a value only where that loses nothing: `1.10`, `no` and dates stay text."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):  # a few aliases can expand into gigabytes
            mark = self.current_event.start_mark
            raise yaml.MarkedYAMLError(problem="aliases are not supported", problem_mark=mark)
        return super().compose_node(parent, index)

    def construct_scalar(self, node: Any) -> Any:
        is_literal = node.style is None and _LITERAL.fullmatch(node.value)
        return json.loads(node.value) if is_literal else node.value

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        return {as_flat(key): value for key, value in super().construct_mapping(node, deep).items()}


class _Dumper(yaml.SafeDumper):
    """Writes each text on one line, and no aliases."""

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        needs_escapes = "---" in value or not value.isprintable()
        return super().represent_scalar(tag, value, '"' if needs_escapes else style)
