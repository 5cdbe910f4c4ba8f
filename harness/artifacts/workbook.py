"""A workbook's cells: saved values, formulas and number formats."""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from io import BytesIO
from typing import Any

import openpyxl
from openpyxl.utils.datetime import WINDOWS_EPOCH, to_excel
from openpyxl.worksheet.formula import ArrayFormula

from dev_splits.files import Tree
from harness.artifacts.archive import Archive
from harness.artifacts.ranges import Address, Area, area_on
from harness.artifacts.reading import WORKBOOKS, PastLimit, Unreadable, reading, suffix

Moment = date | time | timedelta
Value = str | float | bool | Moment | None

MAX_ARRAY_CELLS = 2_000_000

# How XlsxWriter, which saves 0 as the value of every formula, marks its files.
_NEVER_CALCULATED = "{*}calcPr[@calcId='124519'][@fullCalcOnLoad='1']"

# openpyxl warns of what it would drop on saving, and it never saves here.
warnings.filterwarnings("ignore", category=UserWarning, module=r"openpyxl\.")


@dataclass(frozen=True, slots=True)
class Cell:
    value: Value = None
    formula: str | None = None
    number_format: str = "General"
    is_error: bool = False
    array: Area | None = None  # what an array formula fills, given on its first cell

    @property
    def uncalculated(self) -> bool:
        return self.formula is not None and self.value is None

    @property
    def text(self) -> str:
        """Equal for equal values, however they were formatted or computed."""
        match self.value:
            case None:
                return self.formula or ""
            case bool():
                return str(self.value).upper()
            case int() | float():
                return f"{self.value + 0:.15g}" if self.value % 1 == 0 else f"{self.value:.12g}"
            case datetime():
                return self.value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
            case _:
                return str(self.value)


@dataclass(frozen=True)
class Book:
    sheets: tuple[str, ...]
    cells: Mapping[Address, Cell]  # only those that hold something
    epoch: datetime

    def uncalculated(self) -> set[Address]:
        """The cells that a formula fills and for which the file holds no value."""
        return self.filled_by(at for at, cell in self.cells.items() if cell.uncalculated)

    def filled_by(self, formulas: Iterable[Address]) -> set[Address]:
        return {place for at in formulas for place in self.cells[at].array or [at]}


def is_workbook(name: str) -> bool:
    return suffix(name) in WORKBOOKS


def serial(moment: Moment, epoch: datetime = WINDOWS_EPOCH) -> float:
    """A date or time as the number of days by which a workbook stores it."""
    return float(to_excel(moment, epoch))  # type: ignore[no-untyped-call]


def workbook_part(archive: Archive) -> str:
    return archive.linked("", "officeDocument")[0]


def sheet_parts(archive: Archive) -> dict[str, str]:
    """The part that holds each sheet, by the sheet's name."""
    main = workbook_part(archive)
    targets = archive.links(main)
    return {
        sheet.get("name", ""): targets[link]
        for sheet in archive.xml(main).iterfind("{*}sheets/*")
        for key, link in sheet.items()
        if key.endswith("}id") and link in targets
    }


@lru_cache(maxsize=16)
def read_book(name: str, content: bytes) -> Book:
    archive = Archive(name, content)
    with (
        reading(name),
        closing(_load(content, values=False)) as written,
        closing(_load(content, values=True)) as saved,
    ):
        if not written.worksheets:
            raise Unreadable(f"{name} has no worksheet that can be read: save it as plain .xlsx")
        pairs = zip(written.worksheets, saved.worksheets, strict=True)
        cells = {at: cell for pair in pairs for at, cell in _cells(*pair)}
        if archive.xml(workbook_part(archive)).find(_NEVER_CALCULATED) is not None:
            cells = {at: _without_placeholder(cell) for at, cell in cells.items()}
        if sum(len(cell.array or ()) for cell in cells.values()) > MAX_ARRAY_CELLS:
            raise PastLimit(f"{name} has arrays past the limit of {MAX_ARRAY_CELLS:,} cells")
        return Book(tuple(sheet.title for sheet in written.worksheets), cells, written.epoch)


def cell_values(name: str, content: bytes) -> dict[str, str]:
    """Each non-empty cell's value as canonical text, by `Sheet!B2`."""
    cells = read_book(name, content).cells
    return {str(at): text for at, cell in cells.items() if (text := cell.text)}


def changed_cells(name: str, content: bytes, inputs: Tree) -> dict[str, str]:
    """The values that differ from the closest input workbook's. A cleared cell is ""."""
    after = read_book(name, content).cells
    changes = [cell_values(name, content)]
    for source in filter(is_workbook, inputs):
        before = read_book(source, inputs[source]).cells
        pairs = ((at, before.get(at, Cell()), after.get(at, Cell())) for at in {**after, **before})
        changes.append({str(at): new.text for at, old, new in pairs if _differs(old, new)})
    return min(changes, key=len)


def _differs(old: Cell, new: Cell) -> bool:
    """Saving with a library drops the values of formulas, which does not change them."""
    same_formula = old.formula == new.formula and (old.uncalculated or new.uncalculated)
    return old.text != new.text and not same_formula


def _load(content: bytes, *, values: bool) -> openpyxl.Workbook:
    return openpyxl.load_workbook(
        BytesIO(content), read_only=True, data_only=values, keep_links=False
    )


def _cells(written: Any, saved: Any) -> Iterator[tuple[Address, Cell]]:
    """Merge openpyxl's two views of a sheet: what was typed, and what it came to."""
    written.reset_dimensions()  # some writers declare a wrong size
    saved.reset_dimensions()
    for rows in zip(written.iter_rows(), saved.iter_rows(), strict=True):
        for source, result in zip(*rows, strict=True):
            if source.value is None:
                continue
            formula, array = _formula(source, written.title)
            value = "" if result.data_type == "str" else result.value  # a formula that gave ""
            cell = Cell(value, formula, source.number_format, result.data_type == "e", array)
            yield Address(written.title, source.row, source.column), cell


def _formula(source: Any, sheet: str) -> tuple[str | None, Area | None]:
    if source.data_type != "f":
        return None, None
    if isinstance(source.value, str):
        return source.value, None
    text = source.value.text if isinstance(source.value, ArrayFormula) else "=TABLE()"  # what-if
    return text, area_on(sheet, source.value.ref)


def _without_placeholder(cell: Cell) -> Cell:
    zero = cell.value in (0, time())  # in a date format, zero is read as midnight
    return replace(cell, value=None) if cell.formula and zero else cell
