from datetime import date, datetime
from io import BytesIO

import openpyxl
import pytest
from openpyxl.styles import Font
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.table import Table

from dev_splits.errors import BadInput
from harness.artifacts.formulas import Formula
from harness.artifacts.ranges import parse_areas
from harness.artifacts.set_cells import set_cells
from harness.artifacts.workbook import cell_values, read_book
from tests.support.office import parts, saved, with_rows, workbook, zipped

SHARED = with_rows(
    '<row r="1"><c r="A1"><v>1</v></c>'
    '<c r="B1"><f t="shared" ref="B1:B2" si="0">A1*2</f><v>2</v></c></row>'
    '<row r="2"><c r="A2"><v>2</v></c><c r="B2"><f t="shared" si="0"/><v>4</v></c></row>'
)
ARRAY = with_rows(
    '<row r="1"><c r="A1"><v>1</v></c><c r="B1"><f t="array" ref="B1:B2">A1:A2</f><v>1</v></c>'
    '<c r="C1"><f>B2</f><v>2</v></c></row>'
    '<row r="2"><c r="A2"><v>2</v></c><c r="B2"><v>2</v></c></row>'
)


def edited(content, entries):
    values = cell_values("a.xlsx", set_cells("a.xlsx", content, entries))
    return {where.removeprefix("Data!"): text for where, text in values.items()}


def opened(content):
    return openpyxl.load_workbook(BytesIO(content)).active


def test_each_kind_of_value_is_stored_as_that_kind():
    values = [-12.6, True, " 茶 <&> ", "=1+1", datetime(2025, 3, 31, 9, 30)]
    content = set_cells(
        "a.xlsx", workbook(), dict(zip(["A1", "B1", "C1", "D1", "E1"], values, strict=True))
    )
    (row,) = opened(content).rows
    assert [cell.value for cell in row] == values
    assert [cell.data_type for cell in row] == ["n", "b", "s", "s", "d"]


def test_cells_keep_or_inherit_their_style():
    book = openpyxl.Workbook()
    book.active["A1"].font = book.active["A2"].font = Font(bold=True)
    book.active["A2"].number_format = "yyyy mmm"
    book.active.column_dimensions["B"].font = Font(italic=True)
    sheet = opened(set_cells("a.xlsx", saved(book), {"A1:A2": date(2025, 1, 2), "B5": 1}))
    assert (sheet["A1"].font.b, sheet["A1"].is_date, sheet["B5"].font.i) == (True, True, True)
    assert sheet["A2"].number_format == "yyyy mmm"


def test_new_cells_go_in_order_even_where_positions_were_implied():
    content = with_rows(
        '<row r="3"><c r="C3"><v>1</v></c><c><v>2</v></c></row><row><c><v>3</v></c></row>'
    )
    values = edited(content, {"A3": 7, "B1": 8, "A9": 9})
    assert list(values.items()) == list(
        zip(["B1", "A3", "C3", "D3", "A4", "A9"], "871239", strict=True)
    )


def test_a_formula_fills_a_range_and_gains_the_prefixes_of_new_functions():
    assert edited(workbook(), {"B1:B2": Formula('concat(A1,$A$1,"ifs(")')}) == {
        "B1": '=_xlfn.CONCAT(A1,$A$1,"ifs(")',
        "B2": '=_xlfn.CONCAT(A2,$A$1,"ifs(")',
    }


def test_cells_that_shared_a_replaced_formula_keep_theirs():
    sheet = opened(set_cells("a.xlsx", SHARED, {"B1": 5}))
    assert (sheet["B1"].value, sheet["B2"].value) == (5, "=A2*2")


def test_only_dependents_lose_their_saved_values():
    assert edited(SHARED, {"A2": 5}) == {"A1": "1", "B1": "2", "A2": "5", "B2": "=A2*2"}
    assert edited(ARRAY, {"A1": 5}) == {"A1": "5", "B1": "=A1:A2", "C1": "=B2", "A2": "2"}


@pytest.mark.parametrize(
    ("formula", "stale"),
    [
        ("SUM('other'!A:A)", True),
        ("SUM(Other!B:B)", False),
        ("A2", False),
        ("Rate*2", True),
        ("Far*2", False),
        ("SUM(Sales[x])", True),
        ('INDIRECT("Other!A"&amp;2)', True),
        ("SUM(Data:Other!A2)", True),
    ],
)
def test_dependence_is_followed_through_sheets_names_and_tables(formula, stale):
    book = openpyxl.load_workbook(BytesIO(workbook(Other=[["x"], [1]])))
    book["Other"].add_table(Table(displayName="Sales", ref="A1:A2"))
    book.defined_names.add(DefinedName("Rate", attr_text="Other!$A$2"))
    book.defined_names.add(DefinedName("Far", attr_text="Other!$Z$9"))
    content = with_rows(f"<row><c><f>{formula}</f><v>1</v></c></row>", saved(book))
    result = read_book("a.xlsx", set_cells("a.xlsx", content, {"Other!A2": 2}))
    assert bool(result.uncalculated()) == stale


def test_an_array_goes_whole_or_not_at_all():
    assert edited(ARRAY, {"B1": 9}) == {"A1": "1", "B1": "9", "C1": "=B2", "A2": "2"}
    with pytest.raises(BadInput, match="array formula in Data!B1"):
        edited(ARRAY, {"B2": 9})


def test_removing_a_formula_removes_the_calculation_chain():
    members = parts(SHARED) | {"xl/calcChain.xml": b"<calcChain/>"}
    for part, end, entry in [
        (
            "[Content_Types].xml",
            b"</Types>",
            b'<Override PartName="/xl/calcChain.xml" ContentType="x"/>',
        ),
        (
            "xl/_rels/workbook.xml.rels",
            b"</Relationships>",
            b'<Relationship Id="c" Type="x/calcChain" Target="calcChain.xml"/>',
        ),
    ]:
        members[part] = members[part].replace(end, entry + end)
    assert "xl/calcChain.xml" in parts(set_cells("a.xlsx", zipped(members), {"A1": 3}))
    after = parts(set_cells("a.xlsx", zipped(members), {"B2": 3}))
    assert not any(b"calcChain" in content for content in after.values())


@pytest.mark.parametrize(
    ("where", "entry", "cause"),
    [
        ("Nope!A2", 1, "no sheet 'Nope'"),
        ("A0", 1, "not a cell"),
        ("XFE1", 1, "not a cell"),
        ("Data", 1, "not a cell"),
        ("F:F", 1, "limit of 100,000"),
        ("D1", 1, "merged cells C1:D2"),
        ("A1", "y", "table Sales"),
        ("A2", float("nan"), "cannot hold"),
        ("A2", "\x07", "control"),
        ("A2", Formula("=SUM(A1"), "whole formula"),
        ("A2", Formula("=SUM(1;2)"), "whole formula"),
        ("A2", Formula("=1+"), "whole formula"),
    ],
)
def test_what_would_damage_the_file_is_refused(where, entry, cause):
    book = openpyxl.load_workbook(BytesIO(workbook([["x"], [1]])))
    book.active.add_table(Table(displayName="Sales", ref="A1:A2"))
    book.active.merge_cells("C1:D2")
    with pytest.raises(BadInput, match=cause):
        set_cells("a.xlsx", saved(book), {where: entry})


def test_ranges_are_read_as_excel_writes_them():
    areas = parse_areas("B2, 'a, b'!A1:B2,'it''s'!$C$3, My Sheet!A1", ["My Sheet", "a, b", "it's"])
    assert [(area.sheet, area.coordinates) for area in areas] == [
        ("My Sheet", "B2"),
        ("a, b", "A1:B2"),
        ("it's", "C3"),
        ("My Sheet", "A1"),
    ]
