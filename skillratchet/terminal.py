"""Plain output: results on stdout, notes on stderr, and users' text kept as text."""

import json
import sys
from collections.abc import Sequence
from typing import Annotated

from cyclopts import Parameter

from skills_library.text import printable

JsonFlag = Annotated[bool, Parameter(name="--json", help="Print one JSON document on stdout.")]


def show(text: str = "") -> None:
    print(printable(text))


def note(text: str) -> None:
    print(printable(text), file=sys.stderr)


def show_json(document: object) -> None:
    print(json.dumps(document, indent=2))


def show_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    cells = [[printable(str(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    for row in cells:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
