"""Changing cells while the rest of the workbook stays as it was."""

import math
from collections.abc import Iterator, Mapping
from datetime import date, datetime

from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.formula.translate import Translator, TranslatorError

from dev_splits.errors import BadInput
from harness.artifacts.dependents import dependents
from harness.artifacts.formulas import Formula
from harness.artifacts.ranges import Address, Area, area_on, parse_area
from harness.artifacts.sheet_xml import BookXml, set_formula, store
from harness.artifacts.workbook import Book, read_book, serial

Entry = str | float | bool | date | Formula | None

MAX_CELLS = 100_000
MAX_TEXT = 32_767  # Excel's own limit


def set_cells(name: str, content: bytes, entries: Mapping[str, Entry]) -> bytes:
    """Write each entry to its `Sheet!B2` or range; None clears, and a formula fills as if dragged.

    Formulas that depend on the changes lose their saved values, which would now be wrong.
    """
    book, xml = read_book(name, content), BookXml(name, content)
    areas = {parse_area(where, book.sheets): entry for where, entry in entries.items()}
    if sum(map(len, areas)) > MAX_CELLS:
        raise BadInput(f"more than the limit of {MAX_CELLS:,} cells would be set")
    targets = {at for area in areas for at in area}
    _refuse_locked(xml, targets)
    targets |= _replaced_arrays(book, targets)

    stale = dependents(book, xml, targets) | book.uncalculated()
    xml.forget_values(stale | targets)
    _remove_formulas(book, xml, targets)
    for area, entry in areas.items():
        if isinstance(entry, Formula):
            _write_formula(xml, area, entry)
        elif entry is not None:
            for at in area:
                _write_value(book, xml, at, entry)
    if stale or any(isinstance(entry, Formula) for entry in areas.values()):
        xml.calculate_on_opening()
    return xml.save()


def _refuse_locked(xml: BookXml, targets: set[Address]) -> None:
    for sheet in sorted({at.sheet for at in targets}):
        for area, reason in _locked(xml, sheet):
            if hit := min((at for at in targets if at in area), default=None):
                raise BadInput(f"{hit} {reason}")


def _locked(xml: BookXml, sheet: str) -> Iterator[tuple[Area, str]]:
    """Where a value would be hidden, or would make Excel call the file damaged."""
    for merge in xml.sheet(sheet).root.iterfind("{*}mergeCells/*"):
        area = area_on(sheet, merge.get("ref", ""))
        reason = f"is hidden in the merged cells {area.coordinates}: set {area.first}"
        yield Area(sheet, area.rows[1:], area.columns), reason
        yield Area(sheet, area.rows, area.columns[1:]), reason
    for table in map(xml.xml, xml.linked(xml.sheet_parts[sheet], "table")):
        area = area_on(sheet, table.get("ref", ""))
        headings = area.rows[: int(table.get("headerRowCount", 1))]
        reason = f"names a column of the table {table.get('displayName')}, and cannot be changed"
        yield Area(sheet, headings, area.columns), reason


def _replaced_arrays(book: Book, targets: set[Address]) -> set[Address]:
    """An array formula goes whole or not at all, and setting its first cell removes it."""
    arrays = {at: cell.array for at, cell in book.cells.items() if cell.array}
    for first, array in arrays.items():
        if first not in targets and (hit := min(targets.intersection(array), default=None)):
            raise BadInput(f"{hit} is filled by the array formula in {first}: set that cell")
    return book.filled_by(targets & arrays.keys())


def _remove_formulas(book: Book, xml: BookXml, targets: set[Address]) -> None:
    doomed = [at for at in targets if at in book.cells and book.cells[at].formula]
    for at in doomed:
        shared = xml.cell(at).find("{*}f[@t='shared'][@ref]")
        if shared is not None:  # other cells borrow this one's formula: give each its own
            borrowed = f"{{*}}f[@t='shared'][@si='{shared.get('si')}']"
            for place, cell in xml.sheet(at.sheet).cells.items():
                if cell.find(borrowed) is not None:
                    set_formula(cell, book.cells[place].formula)
        set_formula(xml.cell(at), None)
    # Excel rebuilds a missing chain, but rejects one that lists a cell without a formula.
    for chain in xml.linked(xml.main, "calcChain") if doomed else ():
        xml.remove(chain, xml.main)


def _write_formula(xml: BookXml, area: Area, formula: Formula) -> None:
    text = _checked(formula.stored())
    if formula.array:
        set_formula(xml.cell(area.first), text, t="array", ref=area.coordinates)
        return
    dragged = Translator(text, area.first.coordinate)
    try:
        for at in area:
            set_formula(xml.cell(at), dragged.translate_formula(at.coordinate))
    except TranslatorError as error:
        raise BadInput(f"{text} cannot fill {area.coordinates}: {error}") from error


def _write_value(book: Book, xml: BookXml, at: Address, value: str | float | date) -> None:
    cell = xml.cell(at)
    match value:
        case str():
            store(cell, _checked(value), "inlineStr")
        case bool():
            store(cell, str(int(value)), "b")
        case date():
            if isinstance(value, datetime) and value.tzinfo:
                raise BadInput(f"a cell cannot hold the time zone of {value}")
            store(cell, repr(serial(value, book.epoch)))
            xml.show_as_date(at, timed=isinstance(value, datetime))
        case _ if math.isfinite(value):
            store(cell, str(value))
        case _:
            raise BadInput(f"a cell cannot hold the number {value}")


def _checked(text: str) -> str:
    if ILLEGAL_CHARACTERS_RE.search(text) or len(text) > MAX_TEXT:
        raise BadInput(f"a cell holds no control characters, and at most {MAX_TEXT:,} others")
    return text
