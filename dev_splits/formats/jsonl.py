"""JSON Lines: a task, a rollout or a conversation on each line."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from dev_splits.errors import BadInput
from dev_splits.formats.messages import conversation_fields
from dev_splits.formats.rows import FIELDS, FORMAT, Layout, Row, is_blank, plain_name, warn_skipped
from dev_splits.reading import expecting, located, parse_json, read_text


def json_lines(path: Path) -> Iterator[tuple[str, Any]]:
    """Each line's place and value."""
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            where = f"{path}, line {number}"
            with located(where):
                value = parse_json(line)
            yield where, value


def read_records(records: Iterable[tuple[str, Any]], layout: Layout, path: Path) -> list[Row]:
    """Rows from JSON objects, under our names for their fields."""
    renamer = _Renamer(layout)
    rows = []
    for where, record in records:
        with expecting("a task or a conversation", where):
            rows.append(Row(where, renamer.task(record)))
    for ours, theirs in layout.columns.items():
        if theirs and ours not in renamer.found:
            raise BadInput(f"{path}: no line has the field {theirs!r}")
    warn_skipped(f"{path}: ignored fields; map any that matter with --column", renamer.ignored)
    return rows


class _Renamer:
    """Renames fields, noting which of ours turned up and which of theirs went unused."""

    def __init__(self, layout: Layout) -> None:
        self.names = {name: plain_name(layout.their_name(name)) for name in FIELDS}
        self.known = {"format", *self.names.values()}
        self.known |= {name.split(".")[0] for name in self.known}
        self.found: set[str] = set()
        self.ignored: set[str] = set()

    def task(self, record: Any) -> dict[str, Any]:
        fields = self.rename(record)
        if isinstance(version := record.get("format"), int) and version > FORMAT:
            raise BadInput(f"format {version} needs a newer skillratchet")
        if (pool := fields.get("rollouts")) is not None:
            if not isinstance(pool, list):
                raise BadInput("'rollouts' must be a list")
            fields["rollouts"] = [self.rename(rollout) for rollout in pool]
        return fields

    def rename(self, record: Any) -> dict[str, Any]:
        if not isinstance(record, dict):
            raise BadInput(f"expected a JSON object, not {record!r:.40}")
        self.ignored.update(key for key in record if plain_name(key) not in self.known)
        flat = _flatten(record, self.known)
        fields = {ours: flat[theirs] for ours, theirs in self.names.items() if theirs in flat}
        self.found.update(fields)
        if messages := fields.pop("messages", None):
            given = {name: value for name, value in fields.items() if not is_blank(value)}
            return conversation_fields(messages) | given
        return fields


def _flatten(record: dict[str, Any], wanted: set[str], prefix: str = "") -> dict[str, Any]:
    """Values by plain name, with nested ones as `outer.inner` where such a name is wanted."""
    flat = {}
    for key, value in record.items():
        name = prefix + plain_name(key)
        flat[name] = value
        if isinstance(value, dict) and any(other.startswith(f"{name}.") for other in wanted):
            flat |= _flatten(value, wanted, f"{name}.")
    return flat
