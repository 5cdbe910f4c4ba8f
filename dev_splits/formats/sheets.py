"""A workbook's sheets as rows of text."""

import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime, time
from functools import partial
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from dev_splits.errors import BadInput
from dev_splits.reading import open_archive

MAX_ROWS = 2**20  # Excel's own limit

Line = tuple[str, list[str | None]]  # a row's place and cells; None is a formula with no value
_MERGE = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"')


class Merged(str):
    """An empty cell that is merged with the one above it."""


@contextmanager
def open_sheets(path: Path) -> Iterator[dict[str, Callable[[], Iterator[Line]]]]:
    """For each sheet by name, a function that reads it from the top."""
    from openpyxl import load_workbook

    with open_archive(path) as archive, _reading(path):
        parts = (name for name in archive.namelist() if "worksheets/" in name)
        has_formulas = any(b"</f>" in archive.read(name) for name in parts)
    with (
        _reading(path),
        closing(load_workbook(path, read_only=True, data_only=True)) as values,
        closing(load_workbook(path, read_only=True)) as formulas,
    ):
        yield {
            sheet.title: partial(_lines, path, sheet, twin if has_formulas else None)
            for sheet, twin in zip(values.worksheets, formulas.worksheets, strict=True)
        }


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except BadInput:
        raise
    except (BadZipFile, KeyError, OSError, SyntaxError, TypeError, ValueError, zlib.error) as error:
        raise BadInput(f"{path}: not a readable workbook: {error}") from None


def _lines(path: Path, sheet: Any, formulas: Any) -> Iterator[Line]:
    """`formulas` is the same sheet as typed, which shows the cells that were never calculated."""
    typed = _cells(formulas) if formulas else iter(())
    merges = _merges(sheet)
    merged_until: dict[int, int] = {}  # a column's place -> the last row of its latest merge
    for number, row in enumerate(_cells(sheet), 1):
        where = f"{path}, sheet {sheet.title!r}, row {number}"
        if number > MAX_ROWS:
            raise BadInput(f"{where}: over the limit of {MAX_ROWS:,} rows")
        cells: list[str | None] = [_text(cell) for cell in row]
        for place, cell in enumerate(next(typed, ())):
            if cell.data_type == "f" and row[place].value is None and row[place].data_type == "n":
                cells[place] = None
        for place, last in merged_until.items() if row else ():
            if number <= last:
                cells += [""] * (place + 1 - len(cells))
                cells[place] = Merged() if cells[place] == "" else cells[place]
        merged_until |= merges.get(number, {})
        yield where, cells


def _merges(sheet: Any) -> dict[int, dict[int, int]]:
    """The last row of each merged range, by its first row and the place of its first column."""
    from openpyxl.utils import column_index_from_string

    merges: dict[int, dict[int, int]] = {}
    with sheet._get_source() as source:  # a read-only sheet does not list them
        for column, first, last in _MERGE.findall(source.read()):
            place = column_index_from_string(column.decode()) - 1
            merges.setdefault(int(first), {})[place] = int(last)
    return merges


def _cells(sheet: Any) -> Iterator[Any]:
    sheet.reset_dimensions()  # some programs state a size that leaves rows out
    yield from sheet.iter_rows()


def _text(cell: Any) -> str:
    """A value as it was typed."""
    match value := cell.value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case int() | float() if cell.number_format.endswith("%"):
            return f"{value * 100:.15g}%"
        case float():
            return f"{value:.15g}"
        case datetime() if value.time() == time():
            return value.date().isoformat()
    return str(value)
