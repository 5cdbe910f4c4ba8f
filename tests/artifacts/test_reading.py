import sqlite3
import sys
from contextlib import closing
from datetime import date
from io import BytesIO

import docx
import openpyxl
import pptx
import pytest
import xlsxwriter
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from PIL import Image
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from dev_splits.errors import BadInput, SkillratchetError
from harness.artifacts import archive, database
from harness.artifacts.compare import differences
from harness.artifacts.pdf import page_image
from harness.artifacts.reading import PastLimit, Unreadable
from harness.artifacts.render import render
from harness.artifacts.workbook import cell_values, changed_cells
from tests.support.office import saved, with_rows, workbook, zipped

PDF = b"""%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R 5 0 R]/Count 2>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 200 100]/Contents 4 0 R
/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length 36>> stream
BT /F 12 Tf 20 50 Td (EUR 120) Tj ET
endstream endobj
5 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 14000 14000]>> endobj
trailer <</Root 1 0 R>>"""


@pytest.fixture
def shop(tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as db:
        db.executescript(
            """PRAGMA journal_mode = WAL; CREATE TABLE "an ""odd"" name" (item, price);
            INSERT INTO "an ""odd"" name" VALUES ('茶', 3), ('3', NULL);"""
        )
    return (tmp_path / "shop.db").read_bytes()


def test_a_workbook_shows_what_a_glance_would_miss():
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.append([12, "12", "=A1*2", date(2025, 3, 31), 0.5])
    sheet["E1"].number_format = "0%"
    sheet["A1"].comment = Comment("in thousands", "author")
    sheet.column_dimensions["B"].hidden = True
    chart = BarChart()
    chart.add_data(Reference(sheet, 1, 1, 1, 3))
    sheet.add_chart(chart)
    book.create_sheet("Old").sheet_state = "veryHidden"
    assert render("a.XLSX", saved(book)).splitlines() == [
        "## Sheet Sheet",
        "hidden columns: B:B",
        "comment on A1: in thousands",
        "chart '' of 'Sheet'!$A$1:$A$3",
        'A1: 12 | B1: "12" | C1: =A1*2 -> (not calculated) | D1: 2025-03-31 | E1: 0.5 (format 0%)',
        "## Sheet Old (hidden)",
    ]


def test_placeholder_zeros_are_not_taken_for_results():
    file = BytesIO()
    with xlsxwriter.Workbook(file) as book:
        book.add_worksheet("S").write_row(0, 0, [0, "=A1+5"])
    assert cell_values("a.xlsx", file.getvalue()) == {"S!A1": "0", "S!B1": "=A1+5"}


def test_changed_cells_are_those_that_the_rollout_wrote():
    source = with_rows(
        "<row><c><v>1</v></c><c><f>A1</f><v>1</v></c><c><v>2</v></c><c><v>3</v></c></row>"
    )
    output = workbook([[1.0, "=A1", None, 3, 0.1 + 0.2]])
    inputs = {"in.xlsx": source, "other.xlsx": workbook([list("abcdefg")]), "a.txt": b""}
    assert changed_cells("out.xlsx", output, inputs) == {"Data!C1": "", "Data!E1": "0.3"}


def test_a_pool_of_workbooks_differs_by_cell():
    pool = {
        "r1": workbook([[1, 9]]),
        "r2": workbook([[1, 2]]),
        "r3": workbook([[1, 2]]),
        "r4": b"x",
    }
    broken, *lines = differences({r: ("a.xlsx", file) for r, file in pool.items()}).splitlines()
    assert broken.startswith("r4: a.xlsx cannot be read")
    assert lines == ["Data!B1:", "  r2, r3: 2", "  r1: 9"]


def test_a_pool_of_tables_differs_by_line():
    pool = {"r1": b"a,b\r\n1,2\r\n", "r2": b"\xef\xbb\xbfa,b\r\n1,2\r\n", "r3": b"a,b\n1,3\n"}
    lines = differences({label: ("t.csv", file) for label, file in pool.items()}).splitlines()
    assert lines == ["--- r1, r2", "+++ r3", "@@ -1,2 +1,2 @@", " a,b", "-1,2", "+1,3"]


def test_a_document_shows_tracked_changes_tables_headers_and_comments():
    document = docx.Document()
    paragraph = document.add_paragraph("Revenue was ")
    for change in (
        "<w:del {}><w:r><w:delText>100</w:delText></w:r></w:del>",
        "<w:ins {}><w:r><w:t>120</w:t></w:r></w:ins>",
    ):
        paragraph._p.append(parse_xml(change.format(nsdecls("w"))))
    table = document.add_table(1, 3)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "Total"
    table.cell(0, 2).text = "7"
    document.sections[0].header.paragraphs[0].text = "Draft"
    document.add_comment(paragraph.runs, "Which currency?", author="Ann")
    text = render("a.docx", saved(document))
    assert text.startswith("Revenue was 120\n| Total |  | 7 |\n")
    assert "## Header\n[Header] Draft" in text
    assert "Ann: [CommentText] Which currency?" in text


def test_a_deck_shows_groups_tables_charts_and_notes():
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[6])
    slide.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = "Grouped"
    slide.shapes.add_table(1, 2, 0, 0, 9, 9).table.cell(0, 1).text = "7"
    data = CategoryChartData()
    data.categories = ["Q1", "Q2"]
    data.add_series("Sales", [3, 4])
    slide.shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, 9, 9, data)
    slide.notes_slide.notes_text_frame.text = "Say this"
    assert render("a.pptx", saved(deck)).splitlines()[1:] == [
        "Grouped",
        "|  | 7 |",
        "chart ''",
        "series 'Sales': 3, 4 for Q1, Q2",
        "notes: Say this",
    ]


def test_a_pdf_gives_text_by_page_and_images_of_bounded_size():
    assert render("a.pdf", PDF).startswith("## Page 1\nEUR 120\n## Page 2\n(no text")
    assert Image.open(BytesIO(page_image("a.pdf", PDF, 2))).size == (1600, 1600)
    with pytest.raises(BadInput, match="no page 0"):
        page_image("a.pdf", PDF, 0)


def test_a_database_shows_its_schema_and_rows(shop, monkeypatch):
    assert render("shop.db", shop).endswith("(2 rows)\nitem | price\n'茶' | 3\n'3' | NULL")
    monkeypatch.setattr(database, "MAX_ROWS", 1)
    assert "only the first 1 rows" in render("shop.db", shop)


@pytest.mark.parametrize("sql", ["CREATE TABLE t (a)", "ATTACH '{}' AS o", "VACUUM INTO '{}'"])
def test_a_query_cannot_write(shop, tmp_path, sql):
    with pytest.raises(BadInput, match="failed"):
        database.query("shop.db", shop, sql.format(tmp_path / "made.db"))
    assert not (tmp_path / "made.db").exists()


def test_an_endless_query_is_stopped(shop, monkeypatch):
    monkeypatch.setattr(database, "QUERY_SECONDS", 0)
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT max(i) FROM n"
    with pytest.raises(BadInput, match="past the limit"):
        database.query("shop.db", shop, endless)


def test_a_csv_file_can_be_queried():
    table = b"\xef\xbb\xbfregion,sales\r\nNA,2\r\nNA,10\r\nEU,\r\n"
    sql = "SELECT max(sales) AS top FROM data WHERE region = 'NA'"
    assert database.query("t.csv", table, sql) == "top\n10.0"


@pytest.mark.parametrize("name", ["a.xlsx", "a.docx", "a.pptx", "a.pdf", "a.sqlite"])
@pytest.mark.parametrize("content", [b"", b"not that" * 99, workbook()[:900], zipped({"a": "b"})])
def test_a_corrupt_file_gives_a_named_error(name, content):
    with pytest.raises(Unreadable, match=name):
        render(name, content)


@pytest.mark.parametrize("name", ["a.xlsx", "a.docx", "a.pptx"])
def test_an_archive_past_the_limit_is_refused(name, monkeypatch):
    monkeypatch.setattr(archive, "MAX_EXPANDED_MB", 1)
    with pytest.raises(PastLimit, match="limit of 1 MB"):
        render(name, zipped({"big": bytes(2**20 + 1)}))


def test_a_missing_reader_names_the_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    with pytest.raises(SkillratchetError, match=r"skillratchet\[office\]") as raised:
        render("a.pdf", PDF)
    assert not isinstance(raised.value, Unreadable)
