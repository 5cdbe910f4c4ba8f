"""A workbook as text, with what a glance at its cells would miss."""

import json
from collections.abc import Iterator
from itertools import groupby

from openpyxl.utils.cell import get_column_letter

from harness.artifacts.archive import Archive, Element
from harness.artifacts.workbook import Cell, read_book, sheet_parts, workbook_part


def workbook_text(name: str, content: bytes) -> str:
    book, archive = read_book(name, content), Archive(name, content)
    main = archive.xml(workbook_part(archive))
    hidden = {
        sheet.get("name")
        for sheet in main.iterfind("{*}sheets/*")
        if sheet.get("state", "visible") != "visible"
    }
    lines = [f"name {n.get('name')} = {n.text}" for n in main.iterfind("{*}definedNames/*")]
    for sheet, part in sheet_parts(archive).items():
        lines.append(f"## Sheet {sheet}{' (hidden)' if sheet in hidden else ''}")
        lines += _notes(archive, part)
        places = (at for at in book.cells if at.sheet == sheet)
        for _, row in groupby(places, key=lambda at: at.row):
            lines.append(" | ".join(f"{at.coordinate}: {describe(book.cells[at])}" for at in row))
    return "\n".join(lines)


def describe(cell: Cell) -> str:
    """Text is quoted, so that it cannot pass for a number or a formula."""
    quoted = isinstance(cell.value, str) and not cell.is_error
    shown = json.dumps(cell.value, ensure_ascii=False) if quoted else cell.text
    if isinstance(cell.value, int | float) and cell.number_format != "General":
        shown += f" (format {cell.number_format})"
    if cell.formula is None:
        return shown
    formula = f"{{{cell.formula}}}" if cell.array else cell.formula
    if cell.array and len(cell.array) > 1:
        formula += f" over {cell.array.coordinates}"
    return f"{formula} -> {'(not calculated)' if cell.uncalculated else shown}"


def _notes(archive: Archive, part: str) -> Iterator[str]:
    sheet = archive.xml(part)
    listed = {
        "hidden rows": [row.get("r", "") for row in _hidden(sheet, "{*}sheetData/*")],
        "hidden columns": [
            ":".join(get_column_letter(int(column.get(end, 1))) for end in ("min", "max"))
            for column in _hidden(sheet, "{*}cols/*")
        ],
        "merged": [merge.get("ref", "") for merge in sheet.iterfind("{*}mergeCells/*")],
        "conditional formats": [
            rule.get("sqref", "") for rule in sheet.iterfind("{*}conditionalFormatting")
        ],
        "tables": [
            f"{table.get('displayName')} {table.get('ref')}"
            for table in map(archive.xml, archive.linked(part, "table"))
        ],
        "pivot tables": [
            archive.xml(p).get("name", "") for p in archive.linked(part, "pivotTable")
        ],
    }
    yield from (f"{label}: {', '.join(items)}" for label, items in listed.items() if items)
    for comments in archive.linked(part, "comments"):
        for comment in archive.xml(comments).iterfind("{*}commentList/*"):
            yield f"comment on {comment.get('ref')}: {_joined(comment, '{*}t', '')}"
    for drawing in archive.linked(part, "drawing"):
        if words := _joined(archive.xml(drawing), "{*}t", " "):
            yield f"text in shapes: {words}"
        for chart in map(archive.xml, archive.linked(drawing, "chart")):
            yield f"chart {_joined(chart, '{*}t', ' ')!r} of {_joined(chart, '{*}f', ', ')}"


def _hidden(sheet: Element, path: str) -> list[Element]:
    return [line for line in sheet.iterfind(path) if line.get("hidden") in {"1", "true"}]


def _joined(root: Element, tag: str, separator: str) -> str:
    return separator.join(element.text or "" for element in root.iter(tag))
