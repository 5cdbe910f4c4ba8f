"""Rectangles of cells, in the notation of Excel's formulas."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from openpyxl.utils.cell import get_column_letter, range_boundaries

from dev_splits.errors import BadInput

LAST_ROW, LAST_COLUMN = 1_048_576, 16_384
_BETWEEN_COMMAS = re.compile(r"\s*'(?:[^']|'')+'![^,]*|[^,]+")


class Address(NamedTuple):
    sheet: str
    row: int
    column: int

    @property
    def coordinate(self) -> str:
        return f"{get_column_letter(self.column)}{self.row}"

    def __str__(self) -> str:
        return f"{self.sheet}!{self.coordinate}"


@dataclass(frozen=True)
class Area:
    sheet: str
    rows: range = range(1, LAST_ROW + 1)
    columns: range = range(1, LAST_COLUMN + 1)

    def __contains__(self, at: Address) -> bool:
        return at.sheet == self.sheet and at.row in self.rows and at.column in self.columns

    def __iter__(self) -> Iterator[Address]:
        return (Address(self.sheet, *place) for place in product(self.rows, self.columns))

    def __len__(self) -> int:
        return len(self.rows) * len(self.columns)

    @property
    def first(self) -> Address:
        return Address(self.sheet, self.rows[0], self.columns[0])

    @property
    def coordinates(self) -> str:
        last = Address(self.sheet, self.rows[-1], self.columns[-1])
        return ":".join(dict.fromkeys([self.first.coordinate, last.coordinate]))


def area_on(sheet: str, coordinates: str) -> Area:
    """The area that `B2`, `B2:D9`, `B:D` or `2:9` names on a sheet."""
    problem = BadInput(f"{coordinates!r} is not a cell or range such as B2, B2:D9 or B:D")
    try:
        left, top, right, bottom = bounds = range_boundaries(coordinates.strip())
    except ValueError:
        raise problem from None
    rows = range(top or 1, (bottom or LAST_ROW) + 1)
    columns = range(left or 1, (right or LAST_COLUMN) + 1)
    named = (top and left) or (":" in coordinates and any(bounds))
    if 0 in bounds or not (named and rows and columns):
        raise problem
    if rows[-1] > LAST_ROW or columns[-1] > LAST_COLUMN:
        raise problem
    return Area(sheet, rows, columns)


def parse_area(text: str, sheets: Sequence[str], default: str | None = None) -> Area:
    """Read `Sheet!B2:D9`. With no sheet named it lies on `default`, or else on the first."""
    sheet, _, coordinates = text.strip().rpartition("!")
    if sheet.startswith("'") and sheet.endswith("'"):
        sheet = sheet[1:-1].replace("''", "'")
    wanted = sheet or default or sheets[0]
    for known in sheets:
        if known.casefold() == wanted.casefold():
            return area_on(known, coordinates)
    raise BadInput(f"there is no sheet {wanted!r}; the sheets are {list(sheets)}")


def parse_areas(text: str, sheets: Sequence[str]) -> list[Area]:
    """Read areas that commas separate. A sheet whose name holds a comma is quoted."""
    return [parse_area(part, sheets) for part in _BETWEEN_COMMAS.findall(text.strip())]
