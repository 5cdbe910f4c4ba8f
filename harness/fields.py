"""The fields of a JSON document and the cells of a table, each with its place in the text."""

import json
import re
from collections.abc import Generator
from contextlib import suppress
from typing import NamedTuple

from dev_splits.tasks import ANSWER_FILE

_JSON_GAP = re.compile(r"[\s,:\ufeff]*")
_JSON = json.JSONDecoder()


class Field(NamedTuple):
    value: str
    start: int
    end: int
    delimiter: str | None = None  # None in JSON

    def written(self, fix: str, text: str) -> str:
        """A new value in the notation of this place: a string stays a string."""
        quoted = text.startswith('"', self.start)
        if self.delimiter:
            plain = not quoted and not any(mark in fix for mark in f'{self.delimiter}"\r\n')
            return fix if plain else '"' + fix.replace('"', '""') + '"'
        with suppress(ValueError):
            if not quoted:
                json.dumps(json.loads(fix), allow_nan=False)
                return fix
        return json.dumps(fix, ensure_ascii=False)


def fields(name: str, text: str) -> dict[str, Field] | None:
    """By JSON pointer, or by `ROW/COLUMN`. None for any other text, or a malformed one."""
    bare = text.lstrip("\ufeff \t\r\n")
    with suppress(ValueError, RecursionError):
        if name.lower().endswith(".json") or (name == ANSWER_FILE and bare.startswith("{")):
            json.loads(bare)
            return dict(_json_fields(text, len(text) - len(bare), ""))
        if name.lower().endswith((".csv", ".tsv")):
            return _cells(text)
    return None


def _escaped(key: str) -> str:
    return key.replace("~", "~0").replace("/", "~1")


def _next_token(text: str, position: int) -> int:
    gap = _JSON_GAP.match(text, position)
    return gap.end() if gap else position


def _json_fields(text: str, start: int, pointer: str) -> Generator[tuple[str, Field], None, int]:
    """Yield the leaves of the value at `start`, and return where it ends."""
    value, end = _JSON.raw_decode(text, start)
    if not (isinstance(value, dict | list) and value):
        yield pointer, Field(value if isinstance(value, str) else text[start:end], start, end)
        return end
    position, index = start + 1, 0
    while (position := _next_token(text, position)) < end - 1:
        key = str(index)
        if isinstance(value, dict):
            key, position = _JSON.raw_decode(text, position)
        inner = f"{pointer}/{_escaped(key)}"
        position = yield from _json_fields(text, _next_token(text, position), inner)
        index += 1
    return end


def _cells(text: str) -> dict[str, Field]:
    """A row is known by its first cell, so that order does not matter; repeats are numbered."""
    header, *rows = _rows(text)
    columns = _numbered([_escaped(cell.value.strip()) for cell in header])
    if any(len(row) > len(columns) for row in rows):
        raise ValueError("a row is longer than the header")
    keys = _numbered([_escaped(row[0].value.strip()) for row in rows])
    return {
        f"{key}/{column}": cell
        for key, row in zip(keys, rows, strict=True)
        for column, cell in zip(columns, row, strict=False)
    }


def _numbered(names: list[str]) -> list[str]:
    seen: dict[str, int] = {}
    numbered = []
    for name in names:
        seen[name] = seen.get(name, 0) + 1
        numbered.append(name if seen[name] == 1 else f"{name}~{seen[name]}")
    return numbered


def _rows(text: str) -> list[list[Field]]:
    """Unlike the csv module, this tells where each cell stands."""
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    cell = re.compile(rf'(?:"((?:[^"]|"")*+)"|([^{delimiter}\r\n]*))({delimiter}|\r\n?|\n|\Z)')
    rows: list[list[Field]] = [[]]
    for found in cell.finditer(text, int(text.startswith("\ufeff"))):
        value = found[2] if found[1] is None else found[1].replace('""', '"')
        rows[-1].append(Field(value, found.start(), found.start(3), delimiter))
        if found[3] != delimiter:
            rows.append([])
    return [row for row in rows if any(field.value.strip() for field in row)]
