"""Small Office files made on the spot."""

from io import BytesIO
from zipfile import ZipFile

import openpyxl
import pytest

from harness.artifacts.libreoffice import libreoffice

needs_libreoffice = pytest.mark.skipif(not libreoffice(), reason="needs LibreOffice Calc")


def saved(document):
    file = BytesIO()
    document.save(file)
    return file.getvalue()


def workbook(rows=(), **other_sheets):
    """As openpyxl saves it, with no values for formulas. The first sheet is Data."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, sheet_rows in {"Data": rows, **other_sheets}.items():
        sheet = book.create_sheet(name)
        for row in sheet_rows:
            sheet.append(row)
    return saved(book)


def parts(content):
    with ZipFile(BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(members):
    file = BytesIO()
    with ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def with_rows(rows_xml, content=None):
    """A workbook whose first sheet holds this XML, for what openpyxl will not write."""
    members = parts(content or workbook())
    head, _, rest = members["xl/worksheets/sheet1.xml"].decode().partition("<sheetData")
    tail = rest.partition("</sheetData>")[2] if "</sheetData>" in rest else rest.partition(">")[2]
    sheet = f"{head}<sheetData>{rows_xml}</sheetData>{tail}"
    book = members["xl/workbook.xml"].replace(b'fullCalcOnLoad="1"', b"")
    return zipped(members | {"xl/worksheets/sheet1.xml": sheet, "xl/workbook.xml": book})
