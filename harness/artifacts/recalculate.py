"""Computing formulas with LibreOffice. Only the values come back; its copy is thrown away."""

import re

from harness.artifacts.archive import Archive
from harness.artifacts.dependents import dependents
from harness.artifacts.libreoffice import SECONDS, resave
from harness.artifacts.ranges import Address
from harness.artifacts.sheet_xml import BookXml, store
from harness.artifacts.workbook import Book, Cell, read_book

_READS_OUTSIDE = re.compile(r"(?<![\w\]])\[\d+\]|\b(?:WEBSERVICE|DDE|RTD)\(", re.IGNORECASE)
# LibreOffice answers these without complaint, but not always as Excel does.
_UNLIKE_EXCEL = re.compile(
    r"""\bFILTERXML\(
    | \b(?:LOOKUP|MATCH)\(\s*[\d.]+(?:\^|E\+?)\d+\s*,  # the last number, by seeking a huge one
    | \bMATCH\(\s*2\s*,[\s(]*1/  # the last row that meets a condition
    """,
    re.IGNORECASE | re.VERBOSE,
)
_NOT_UNDERSTOOD = re.compile(r"_xlfn\.[a-z_.]+\(")  # LibreOffice lowers a name that it lacks


def recalculate(
    name: str, content: bytes, *, only_missing: bool = False, seconds: float = SECONDS
) -> bytes:
    """The workbook with fresh saved values for its formulas, or for those that have none.

    A formula that LibreOffice cannot compute keeps what it had, as do those that depend on it.
    """
    book, xml = read_book(name, content), BookXml(name, content)
    formulas = [at for at, cell in book.cells.items() if cell.formula]
    wanted = book.uncalculated() if only_missing else book.filled_by(formulas)
    if not wanted:
        return content
    computed = resave(name, _without_outside_links(name, content), seconds)
    results, results_xml = read_book(name, computed), BookXml(name, computed)
    failed = book.filled_by(at for at in formulas if _failed(book, results, at))
    xml.forget_values(book.uncalculated())
    for at in sorted(wanted - failed - dependents(book, xml, failed)):
        result = results_xml.cell(at)
        if result.get("t") in {"s", "str"}:
            store(xml.cell(at), results.cells.get(at, Cell("")).text, "str")
        else:
            store(xml.cell(at), result.findtext("{*}v"), result.get("t", "n"))
    xml.calculate_on_opening()
    return xml.save()


def _failed(book: Book, results: Book, at: Address) -> bool:
    before, after = book.cells[at], results.cells.get(at, Cell())
    needs_macro = after.value == "#NAME?" and before.value not in (None, after.value)
    return bool(
        needs_macro
        or after.value is None
        or _READS_OUTSIDE.search(before.formula or "")
        or _UNLIKE_EXCEL.search(before.formula or "")
        or _NOT_UNDERSTOOD.search(after.formula or "")
    )


def _without_outside_links(name: str, content: bytes) -> bytes:
    archive = Archive(name, content)
    for part in [part for part in archive.parts if part.endswith(".rels")]:
        links = archive.xml(part)
        links[:] = [link for link in links if link.get("TargetMode") != "External"]
    return archive.save()
