"""Read, compare and repair delivered files."""

import re
import shutil
import sys
from collections.abc import Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import App, CycloptsError, Parameter

from dev_splits.errors import BadInput, RunError, SkillratchetError
from harness.artifacts import database, patches
from harness.artifacts.compare import differences
from harness.artifacts.formulas import Formula
from harness.artifacts.pdf import page_image
from harness.artifacts.ranges import parse_area
from harness.artifacts.recalculate import recalculate
from harness.artifacts.render import render
from harness.artifacts.replace import replace_text
from harness.artifacts.set_cells import Entry, set_cells
from harness.artifacts.workbook import Cell, read_book
from harness.artifacts.workbook_text import describe

Text = Annotated[str, Parameter(allow_leading_hyphen=True)]
Kind = Literal["auto", "text", "formula", "array", "date"]

_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?")  # not a code such as 007 or 12E3
# Not skills_library.text.printable: this runs in the sandbox, which lacks that package.
_CONTROL = re.compile(r"\r(?!\n)|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
_CELLS_SHOWN = 10

app = App(name="python -m harness.artifacts", help=__doc__, version_flags=[])


@app.command
def show(file: Path, /, *others: Path) -> str:
    """Print files as text."""
    texts = {path: render(str(path), path.read_bytes()) for path in (file, *others)}
    return "\n".join(f"# {path}\n{text}" for path, text in texts.items())


@app.command
def compare(first: Path, second: Path, /, *others: Path) -> str:
    """Print the cells or lines on which files differ."""
    paths = (first, second, *others)
    return differences({str(path): (path.name, path.read_bytes()) for path in paths})


@app.command
def query(file: Path, sql: Text, /) -> str:
    """Run read-only SQL on a SQLite database, or on a CSV file as the table `data`."""
    return database.query(str(file), file.read_bytes(), sql)


@app.command
def page(file: Path, number: int, png: Path, /) -> str:
    """Save one page of a PDF as an image."""
    _save(png, page_image(str(file), file.read_bytes(), number))
    return f"Saved {png}."


@app.command
def set_cell(file: Path, cells: str, value: Text, /, *more: Text, kind: Kind = "auto") -> str:
    """Set cells or ranges of a workbook, and compute the formulas that depend on it.

    Args:
        cells: `Sheet!B2` or `Sheet!B2:B9`. A formula fills a range as if dragged.
        value: By default a number, TRUE or FALSE if it reads as one, else text. "" clears.
        more: Further pairs of cells and value, of the same kind.
        kind: `formula` or `array` for a formula; `date` for 2025-03-31; `text` to keep 12 as text.
    """
    if len(more) % 2:
        raise BadInput(f"{more[-1]!r} has no value after it")
    name, values = str(file), {cells: value, **dict(zip(more[::2], more[1::2], strict=True))}
    entries = {area: _entry(text, kind) for area, text in values.items()}
    content = set_cells(name, file.read_bytes(), entries)
    notes = []
    try:
        content = recalculate(name, content, only_missing=True)
    except (SkillratchetError, RunError) as error:
        notes.append(str(error))
    _save(file, content)
    book = read_book(name, content)
    written = [at for area in values for at in parse_area(area, book.sheets)]
    lines = [f"{at}: {describe(book.cells.get(at, Cell()))}" for at in written[:_CELLS_SHOWN]]
    if kind == "auto" and any(text.startswith("=") for text in values.values()):
        notes.append("This is text. For a formula, add --kind formula.")
    return "\n".join([f"Cells set: {len(written)}", *lines, *notes, *_uncalculated(name, content)])


@app.command(name="recalculate")
def recalculate_file(file: Path, /, *, out: Path | None = None) -> str:
    """Compute every formula with LibreOffice, save the values, and print those that changed.

    Args:
        out: Save a copy here, and leave the file as it is.
    """
    name, before = str(file), file.read_bytes()
    after = recalculate(name, before)
    _save(out or file, after)
    changes = differences({"before": (name, before), "after": (name, after)})
    return "\n".join([changes, *_uncalculated(name, after)])


@app.command
def replace(file: Path, old: Text, new: Text, /) -> str:
    """Replace every occurrence of some text in a docx, pptx or plain text file."""
    content, count = replace_text(str(file), file.read_bytes(), old, new)
    _save(file, content)
    return f"Occurrences replaced: {count}"


@app.command
def patch(file: Path, folder: Path, /, *, apply: bool = False) -> str:
    """Print what a patch touches and whether it applies to a folder.

    Args:
        apply: Change the folder's files.
    """
    content = file.read_bytes()
    _say(f"added\tremoved\tfile\n{patches.touched(content, folder)}")
    patches.apply_patch(content, folder, check_only=not apply)
    return "Applied." if apply else "It applies. Nothing was changed."


def _entry(value: str, kind: Kind) -> Entry:
    match kind:
        case "text":
            return value
        case "formula" | "array":
            return Formula(value, array=kind == "array")
        case "date":
            try:
                return (datetime if ":" in value else date).fromisoformat(value)
            except ValueError:
                raise BadInput(f"{value!r} is not a date such as 2025-03-31") from None
        case "auto" if _NUMBER.fullmatch(value):
            return float(value) if "." in value else int(value)
        case "auto":
            return {"": None, "TRUE": True, "FALSE": False}.get(value, value)


def _uncalculated(name: str, content: bytes) -> list[str]:
    missing = read_book(name, content).uncalculated()
    note = f"Formula cells with no value until Excel opens the file: {len(missing)}"
    return [f"{note}, from {min(missing)}"] if missing else []


def _save(path: Path, content: bytes) -> None:
    """A crash leaves the old file or the new, never a part."""
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(content)
    if path.exists():
        shutil.copymode(path, partial)
    partial.replace(path)


def _say(text: str, *, error: bool = False) -> None:
    printable = _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)
    stream = sys.stderr if error else sys.stdout
    stream.buffer.write(f"{printable}\n".encode("utf-8", "replace"))


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        output = app(arguments, exit_on_error=False, result_action="return_value")
    except CycloptsError:
        return BadInput.exit_status
    except (SkillratchetError, RunError, OSError) as error:
        _say(f"error: {error}", error=True)
        return BadInput.exit_status if isinstance(error, BadInput | OSError) else 1
    if output:
        _say(output)
    return 0


if __name__ == "__main__":
    sys.exit(main())
