"""CSV and xlsx tables: a row for each rollout, or for each task that has none."""

import csv
import io
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from dev_splits.errors import BadInput
from dev_splits.formats.rows import (
    ROLLOUT_FIELDS,
    TASK_FIELDS,
    Layout,
    Row,
    plain_name,
    warn_skipped,
)
from dev_splits.formats.sheets import Line, Merged, open_sheets
from dev_splits.reading import MAX_BYTES, read_text

DELIMITERS = ",;\t|"
HEADER_WITHIN = 50  # rows from the top, below any titles and notes


def read_csv(path: Path, layout: Layout) -> list[Row]:
    """The delimiter is the one under which some row is the header."""
    text = read_text(path)
    csv.field_size_limit(MAX_BYTES)
    tops = {mark: list(islice(_csv_lines(path, text, mark), HEADER_WITHIN)) for mark in DELIMITERS}
    for mark, top in tops.items():
        if any(_is_header(cells, layout) for _, cells in top):
            return _rows(_csv_lines(path, text, mark, strict=True), layout, delimited=True)
    raise _no_header(path, [line for top in tops.values() for line in top[:5]], layout)


def _csv_lines(path: Path, text: str, delimiter: str, strict: bool = False) -> Iterator[Line]:
    reader = csv.reader(
        io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict
    )
    start = 1
    try:
        for cells in reader:
            yield f"{path}, line {start}", list(cells)
            start = reader.line_num + 1
    except csv.Error as error:
        raise BadInput(f"{path}, line {start}: a quote is misplaced or open ({error})") from None


def read_workbook(path: Path, layout: Layout) -> list[Row]:
    """The sheet is the one that has the header."""
    with open_sheets(path) as sheets:
        if layout.sheet is not None and layout.sheet not in sheets:
            raise BadInput(f"{path}: no sheet {layout.sheet!r}, only {list(sheets)}")
        names = list(sheets) if layout.sheet is None else [layout.sheet]
        tops = {name: list(islice(sheets[name](), HEADER_WITHIN)) for name in names}
        found = [name for name in names if any(_is_header(row, layout) for _, row in tops[name])]
        if len(found) > 1:
            raise BadInput(f"{path}: the sheets {found} all hold tasks; choose one with --sheet")
        if not found:
            raise _no_header(path, [line for top in tops.values() for line in top[:5]], layout)
        return _rows(sheets[found[0]](), layout)


def _is_header(cells: list[str | None], layout: Layout) -> bool:
    names = {plain_name(cell) for cell in cells if cell}
    return all(plain_name(layout.their_name(name)) in names for name in ("id", "task"))


def _no_header(path: Path, lines: list[Line], layout: Layout) -> BadInput:
    widest = max(([cell for cell in cells if cell] for _, cells in lines), key=len, default=[])
    return BadInput(
        f"{path}: no header row with the columns {layout.their_name('id')!r} and "
        f"{layout.their_name('task')!r}; found {widest!r:.300}. "
        "Map other names with --column id=NAME --column task=NAME"
    )


def _rows(lines: Iterator[Line], layout: Layout, delimited: bool = False) -> list[Row]:
    where, header = next(line for line in lines if _is_header(line[1], layout))
    places = _places(where, [cell or "" for cell in header], layout)
    rows = []
    above: dict[str, str] = {}
    for where, cells in lines:
        if cells == header or all(cell is not None and not cell.strip() for cell in cells):
            above = {}
            continue
        if delimited and any(cell and cell.strip() for cell in cells[len(header) :]):
            raise BadInput(
                f"{where}: {len(cells)} cells under a header of {len(header)}; "
                "put quotes around text that holds the delimiter"
            )
        fields = {name: _cell(where, name, cells, place) for name, place in places.items()}
        if any(fields.values()):  # a row that adds nothing is no second rollout
            fields |= {name: above[name] for name in above if isinstance(fields[name], Merged)}
        rows.append(Row(where, fields))
        above = fields
    return rows


def _places(where: str, header: list[str], layout: Layout) -> dict[str, int]:
    """The column of each of our fields that the table has."""
    names = [plain_name(cell) for cell in header]
    places = {}
    for field in (*TASK_FIELDS, *ROLLOUT_FIELDS):
        if not (name := plain_name(layout.their_name(field))):
            continue
        if names.count(name) > 1:
            raise BadInput(f"{where}: two columns are named {name!r}")
        if name in names:
            places[field] = names.index(name)
        elif field in layout.columns:
            raise BadInput(f"{where}: no column {layout.columns[field]!r} among {header!r:.300}")
    unused = (cell for place, cell in enumerate(header) if cell and place not in places.values())
    warn_skipped(f"{where}: ignored columns; map any that matter with --column", unused)
    return places


def _cell(where: str, name: str, cells: list[str | None], place: int) -> str:
    cell = cells[place] if place < len(cells) else ""
    if cell is None:
        raise BadInput(
            f"{where}: {name!r} is a formula with no saved value; "
            "open the workbook in a spreadsheet program and save it"
        )
    return cell and cell.strip()  # an empty one may be Merged
