"""Writing to single cells in a workbook's XML. Saving through a library would rebuild it all."""

from bisect import bisect
from collections.abc import Iterable
from copy import deepcopy

from lxml import etree
from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format
from openpyxl.utils.cell import coordinate_to_tuple

from harness.artifacts.archive import Archive, Element, set_text
from harness.artifacts.ranges import Address, Area, area_on
from harness.artifacts.workbook import sheet_parts, workbook_part

_DATE, _DATE_TIME = "14", "22"  # built-in number formats, which follow the reader's locale
_BEFORE_CALCULATION = ("{*}sheets", "{*}functionGroups", "{*}externalReferences", "{*}definedNames")


class Sheet:
    """A worksheet's cell elements by address."""

    def __init__(self, name: str, root: Element) -> None:
        self.name, self.root = name, root
        self.cells: dict[Address, Element] = {}
        self._rows: dict[int, Element] = {}
        number = 0
        for row in root.iterfind("{*}sheetData/{*}row"):
            number = int(row.get("r", number + 1))
            self._rows[number], column = row, 0
            for cell in row.iterfind("{*}c"):
                column = _column(cell) if cell.get("r") else column + 1
                self.cells[Address(name, number, column)] = cell
        self._numbered = False

    def cell(self, at: Address) -> Element:
        """The cell's element, made if need be in the style that its row or column gives it."""
        if at not in self.cells:
            self._number_everything()
            row = self._row(at.row)
            row.attrib.pop("spans", "")  # an optional hint that would now be wrong
            cell = self.cells[at] = _made(row, "c", r=at.coordinate)
            if style := self._inherited_style(row, at.column):
                cell.set("s", style)
            row.insert(bisect(row.findall("{*}c"), at.column, key=_column), cell)
            self._stretch_dimension(at)
        return self.cells[at]

    def _row(self, number: int) -> Element:
        if number not in self._rows:
            data = next(self.root.iterfind("{*}sheetData"))
            row = _made(data, "row", r=str(number))
            if number - 1 in self._rows:
                self._rows[number - 1].addnext(row)
            else:
                data.insert(sum(other < number for other in self._rows), row)
            self._rows[number] = row
        return self._rows[number]

    def _number_everything(self) -> None:
        """A file may leave positions implied by order, which an insertion would shift."""
        if not self._numbered:
            for number, row in self._rows.items():
                row.set("r", str(number))
            for at, cell in self.cells.items():
                cell.set("r", at.coordinate)
            self._numbered = True

    def _inherited_style(self, row: Element, column: int) -> str | None:
        if row.get("customFormat") in {"1", "true"}:
            return row.get("s")
        for span in self.root.iterfind("{*}cols/{*}col"):
            if int(span.get("min", 0)) <= column <= int(span.get("max", 0)):
                return span.get("style")
        return None

    def _stretch_dimension(self, at: Address) -> None:
        for dimension in self.root.iterfind("{*}dimension"):
            old = area_on(self.name, dimension.get("ref") or "A1")
            rows, columns = _stretched(old.rows, at.row), _stretched(old.columns, at.column)
            dimension.set("ref", Area(self.name, rows, columns).coordinates)


class BookXml(Archive):
    def __init__(self, name: str, content: bytes) -> None:
        super().__init__(name, content)
        self.main = workbook_part(self)
        self.sheet_parts = sheet_parts(self)
        self._sheets: dict[str, Sheet] = {}

    def sheet(self, name: str) -> Sheet:
        if name not in self._sheets:
            self._sheets[name] = Sheet(name, self.xml(self.sheet_parts[name]))
        return self._sheets[name]

    def cell(self, at: Address) -> Element:
        return self.sheet(at.sheet).cell(at)

    def forget_values(self, places: Iterable[Address]) -> None:
        for at in places:
            if (cell := self.sheet(at.sheet).cells.get(at)) is not None:
                store(cell, None)

    def calculate_on_opening(self) -> None:
        root = self.xml(self.main)
        if (settings := root.find("{*}calcPr")) is None:
            settings = _made(root, "calcPr")
            next(root.iterchildren(*_BEFORE_CALCULATION, reversed=True)).addnext(settings)
        settings.attrib.update({"calcId": "0", "fullCalcOnLoad": "1"})

    def show_as_date(self, at: Address, *, timed: bool) -> None:
        """Unless a cell has a date format, give it a twin of its style that has one."""
        stylesheet = self.xml(self.linked(self.main, "styles")[0])
        styles = next(stylesheet.iterfind("{*}cellXfs"))
        twin = deepcopy(styles[int(self.cell(at).get("s", 0))])
        number = int(twin.get("numFmtId", 0))
        custom = stylesheet.find(f"{{*}}numFmts/*[@numFmtId='{number}']")
        code = BUILTIN_FORMATS.get(number) if custom is None else custom.get("formatCode")
        if is_date_format(code):
            return
        twin.attrib.update({"numFmtId": _DATE_TIME if timed else _DATE, "applyNumberFormat": "1"})
        same = (index for index, style in enumerate(styles) if _alike(style, twin))
        index = next(same, len(styles))
        if index == len(styles):
            styles.append(twin)
            styles.set("count", str(len(styles)))
        self.cell(at).set("s", str(index))


def store(cell: Element, text: str | None, kind: str = "n") -> None:
    """Replace a cell's saved value, given as the file spells it. Formula and style stay."""
    etree.strip_elements(cell, "{*}v", "{*}is")
    for attribute in ("t", "vm"):
        cell.attrib.pop(attribute, "")
    if text is None:
        return
    cell.set("t", kind)
    value = _made(cell, "is" if kind == "inlineStr" else "v")
    cell.insert(len(cell.findall("{*}f")), value)
    if kind == "inlineStr":
        value.append(_made(cell, "t"))
        set_text(value[0], text)
    else:
        value.text = text


def set_formula(cell: Element, formula: str | None, **attributes: str) -> None:
    etree.strip_elements(cell, "{*}f")
    cell.attrib.pop("cm", "")  # marks a dynamic array
    if formula is not None:
        cell.insert(0, _made(cell, "f", **attributes))
        cell[0].text = formula.removeprefix("=")


def _made(relative: Element, tag: str, **attributes: str) -> Element:
    return relative.makeelement(etree.QName(etree.QName(relative).namespace, tag), attributes)


def _column(cell: Element) -> int:
    return coordinate_to_tuple(cell.get("r", ""))[1]


def _stretched(span: range, number: int) -> range:
    return range(min(span.start, number), max(span.stop, number + 1))


def _alike(one: Element, other: Element) -> bool:
    first, second = ([(e.tag, dict(e.attrib)) for e in root.iter()] for root in (one, other))
    return first == second
