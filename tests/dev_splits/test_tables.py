import zipfile
from datetime import datetime

import pytest
from openpyxl import Workbook

from dev_splits import reading
from dev_splits.errors import BadInput
from dev_splits.files import write_tree
from dev_splits.formats.rows import Layout
from dev_splits.load import load_tasks
from tests.support.task_files import scores

CLEAN = (
    'id,task,answer,score\nq1,"Café, two\nlines?",007,0.5\nq1,"Café, two\nlines?",NA,1\nq2,B,,0\n'
)
SEMICOLONS = 'id;task;answer;score\nq1;"Café, two\nlines?";007;0,5\nq1;;NA;1\nq2;B;;0\n'
HEADER = ["id", "task", "answer", "score"]


def csv_tasks(folder, text, encoding="utf-8", **layout):
    (folder / "t.csv").write_bytes(text.encode(encoding))
    return load_tasks(folder / "t.csv", layout=Layout(**layout))


def workbook(path, **sheets):
    book = Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        SEMICOLONS,
        SEMICOLONS.replace(";", "\t"),
        f"sep=;\n{SEMICOLONS}",
        f"\ufeff{CLEAN}",
        CLEAN.replace("\n", "\r\n"),
        f"Results, March\n\n{CLEAN}",
        CLEAN.replace("\nq2", "\n,,,\n\nq2") + ",,,\n",
        CLEAN.replace("id,task,answer,score", "ID, Task ,ANSWER,Score"),
        CLEAN.replace("\nq2", "\nid,task,answer,score\nq2"),
        CLEAN.replace('Café, two\nlines?",NA', 'Cafe\u0301,\u00a0two\nlines?",NA'),
    ],
    ids=range(11),
)
def test_a_table_as_people_save_it_gives_the_clean_result(tmp_path, text):
    tasks = csv_tasks(tmp_path, text)
    assert scores(tasks) == {"q1": [0.5, 1], "q2": [0]}
    assert tasks[0].text == "Café, two\nlines?"
    assert [r.answer for task in tasks for r in task.rollouts] == ["007", "NA", ""]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN + "q3,C,x,0,5\n", "line 7: 5 cells under a header of 4"),
        (CLEAN + 'q3,"C,x,0\n', "line 7: a quote"),
        (CLEAN + "q2,C,x,0\n", "line 7: duplicate id 'q2'"),
        (CLEAN + "Mean,,,0.5\n", "line 7: no 'task'"),
        (CLEAN + ",,x,1\n", "line 7: no 'id'"),
        (CLEAN + "q3,C,x,80\n", "line 7: .*ambiguous"),
        ("id,task\na,A\na,A\n", "line 3: duplicate id"),
        ("id,task,score,Score\n", "two columns"),
        ("key,question\n1,A\n", "no header row.*'key', 'question'.*--column"),
        ("id,task\n", "holds no tasks"),
    ],
    ids=range(10),
)
def test_a_doubtful_table_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(BadInput, match=cause):
        csv_tasks(tmp_path, text)


def test_another_encoding_is_named(tmp_path):
    with pytest.raises(BadInput, match="line 2: the text is not UTF-8"):
        csv_tasks(tmp_path, CLEAN, "cp1252")


def test_a_table_of_tasks_names_input_files_or_folders(tmp_path):
    write_tree(tmp_path, {"in/1/a.txt": b"a", "in/b.pdf": b"b"})
    text = "id,Question,Input files,state\n1,A,in\\1,Ohio\n2,B,in/b.pdf,Utah\n"
    columns = {"task": "question", "workspace": "input files", "state": ""}
    tasks = csv_tasks(tmp_path, text, columns=columns)
    assert [task.inputs() for task in tasks] == [{"a.txt": b"a"}, {"b.pdf": b"b"}]
    assert scores(tasks) == {"1": [], "2": []}


def test_workbook_cells_are_read_as_typed(tmp_path):
    rows = [["Title"], [], HEADER, [1, "A", datetime(2024, 3, 1), True], [1.0, "A", 0.07, 0.25]]
    book = workbook(tmp_path / "t.xlsx", Notes=[["nothing"]], Runs=rows)
    book["Runs"]["C5"].number_format = book["Runs"]["D5"].number_format = "0%"
    book.save(tmp_path / "t.xlsx")
    (task,) = load_tasks(tmp_path / "t.xlsx")
    assert scores([task]) == {"1": [1, 0.25]}
    assert [r.answer for r in task.rollouts] == ["2024-03-01", "7%"]


def merged_tasks(folder, rows, *ranges):
    book = workbook(folder / "t.xlsx", Runs=rows)
    for cells in ranges:
        book["Runs"].merge_cells(cells)
    book.save(folder / "t.xlsx")
    return load_tasks(folder / "t.xlsx")


def test_a_merged_cell_counts_for_each_of_its_rows(tmp_path):
    rows = [["Title"], HEADER, ["a", "A", "x", 1], [None, None, "y", 0], [None, None, "z"]]
    rows += [["b", "B", "x", 1], ["b", None, "y"]]
    tasks = merged_tasks(tmp_path, rows, "A1:D1", "A3:A5", "B3:B5", "D4:D5")
    assert scores(tasks) == {"a": [1, 0, 0], "b": [1, None]}


@pytest.mark.parametrize(
    ("rows", "ranges"),
    [
        ([HEADER, ["a", "A", "x", 1], [None, None, "y", 0]], []),
        ([["Title"], HEADER, [None, None, "text", 1]], ["A2:A3", "B2:B3"]),
        ([HEADER, ["a", "A", "x", 1], [None] * 4 + ["a note"]], ["A2:A3", "C2:C3"]),
    ],
    ids=["not merged", "merged with the header", "nothing of its own"],
)
def test_other_rows_without_an_id_are_refused(tmp_path, rows, ranges):
    with pytest.raises(BadInput, match="row 3: no 'id'"):
        merged_tasks(tmp_path, rows, *ranges)


def test_two_sheets_of_tasks_need_a_choice(tmp_path):
    workbook(
        tmp_path / "t.xlsx", Old=[HEADER, ["a", "A", "x", 0]], New=[HEADER, ["b", "B", "x", 1]]
    )
    with pytest.raises(BadInput, match="--sheet"):
        load_tasks(tmp_path / "t.xlsx")
    assert scores(load_tasks(tmp_path / "t.xlsx", layout=Layout(sheet="New"))) == {"b": [1]}


def test_an_uncalculated_formula_is_not_taken_for_an_empty_cell(tmp_path):
    workbook(tmp_path / "t.xlsx", Runs=[HEADER, ["a", "A", "x", '=C2="x"']])
    with pytest.raises(BadInput, match="row 2: 'score' is a formula with no saved value"):
        load_tasks(tmp_path / "t.xlsx")


def test_what_is_no_workbook_or_expands_too_far_is_refused(tmp_path, monkeypatch):
    path = tmp_path / "t.xlsx"
    path.write_bytes(b"id,task")
    with pytest.raises(BadInput, match=r"not a \.xlsx file"):
        load_tasks(path)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("filler", bytes(100_000))
    with pytest.raises(BadInput, match="not a readable workbook"):
        load_tasks(path)
    monkeypatch.setattr(reading, "MAX_BYTES", 10_000)
    with pytest.raises(BadInput, match="unpacked: 100,000 bytes is over the limit"):
        load_tasks(path)
