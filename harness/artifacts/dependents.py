"""Which formulas a change reaches."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from openpyxl.formula.tokenizer import Token, Tokenizer, TokenizerError

from dev_splits.errors import BadInput
from harness.artifacts.ranges import Address, Area, area_on, parse_area
from harness.artifacts.sheet_xml import BookXml
from harness.artifacts.workbook import Book

_COMPUTED_REFERENCES = {"INDIRECT(", "OFFSET(", "TABLE("}


def dependents(book: Book, xml: BookXml, changed: Iterable[Address]) -> set[Address]:
    """The cells that read the changed ones, at any remove, or may do so for all one can tell."""
    references = _References(book, xml)
    of_cell: dict[Address, list[Address]] = defaultdict(list)
    of_area: dict[Area, list[Address]] = defaultdict(list)
    for at, cell in book.cells.items():
        for area in references.of(cell.formula, at.sheet) if cell.formula else ():
            (of_cell[area.first] if len(area) == 1 else of_area[area]).append(at)
    reached: set[Address] = set()
    pending = list(changed)
    while pending:
        at = pending.pop()
        readers = of_cell.pop(at, [])
        for area in [area for area in of_area if at in area]:
            readers += of_area.pop(area)
        fresh = book.filled_by(readers) - reached
        reached |= fresh
        pending += fresh
    return reached


class _References:
    def __init__(self, book: Book, xml: BookXml) -> None:
        self._sheets = book.sheets
        self._tables = {
            table.get("displayName", "").casefold(): area_on(sheet, table.get("ref", ""))
            for sheet, part in xml.sheet_parts.items()
            for table in map(xml.xml, xml.linked(part, "table"))
        }
        self._names = defaultdict(list)  # sheets can each give a name their own meaning
        for name in xml.xml(xml.main).iterfind("{*}definedNames/*"):
            self._names[name.get("name", "").casefold()].append(name.text or "")

    def of(self, formula: str, sheet: str) -> list[Area]:
        """The areas that a formula reads: every sheet whole, where its text does not say."""
        try:
            return list(self._areas(formula, sheet))
        except (BadInput, TokenizerError, IndexError):  # the last from unbalanced brackets
            return [Area(name) for name in self._sheets]

    def _areas(self, formula: str, sheet: str) -> Iterator[Area]:
        for token in Tokenizer(formula).items:
            text = token.value
            if token.type == Token.FUNC and self._hides_references(text):
                raise BadInput(f"{text} finds its cells as it runs")
            if token.subtype != Token.RANGE or text.startswith("_xlpm."):  # a variable of LET
                continue
            if table := self._tables.get(text.partition("[")[0].casefold()):
                yield table
                continue
            for target in self._names.get(text.casefold(), [text]):
                if target != text and target.count("$") < 2:
                    raise BadInput(f"the name {text} moves with the cell that uses it")
                yield parse_area(target, self._sheets, sheet)

    def _hides_references(self, call: str) -> bool:
        named_lambda = call.removesuffix("(").casefold() in self._names
        return call.upper() in _COMPUTED_REFERENCES or ":" in call or named_lambda
