import shlex
import sqlite3
import sys
from contextlib import closing

import pytest

from dev_splits.errors import BadInput, RunError
from dev_splits.files import read_tree
from dev_splits.grader import Grade
from dev_splits.graders import sql
from dev_splits.graders.choose import grader_for, grader_name
from dev_splits.graders.command import CommandGrader
from dev_splits.tasks import Task


def grade(reference, answer, grader=None, workspace=None):
    task = Task("t", "?", reference=reference, workspace=workspace)
    return grader_for(task, grader)(task, {"answer.txt": answer.encode()})


@pytest.mark.parametrize(
    ("reference", "right", "wrong"),
    [
        ("New York", " new  york.", "York"),
        ("2024-03-01", "2024-03-01", "2024-04-01"),
        ("1.2.3", "1.2.3", "1.2.4"),
        ("42", "6 x 7 = 42.", "42.4"),
        ("42", "The total (FY2025) is 42", "no idea"),
        ("EUR 120m", "120,000,000 EUR", "USD 120m"),
        ("EUR 120m", "€120 million", "EUR 120"),
        ("1234.5", "1.234,50", "1,234"),
        ("1234,5", "1 234.5", "12345"),
        ("-12.6", "\u221212.6", "12.6"),
        ("-$5", "(5)", "It is five (5)"),
        ("33.33%", "0.33333", "33.3%"),
        ("0.0012", "1.2e-3", "0.0014"),
        ("12345678901234567", "12,345,678,901,234,567", "12345678901234568"),
    ],
)
def test_the_automatic_grader(reference, right, wrong):
    assert (grade(reference, right).score, grade(reference, wrong).score) == (1, 0)


def test_spans_ignore_order_and_units_but_not_sign():
    assert grade("$1,200; (3.333)", "-3.33 million and 1200", "spans").score == 1
    assert grade("-3", "3", "spans").score == 0
    assert grade("2018; 2019", "2019", "spans").score == 0


def test_the_choice_of_grader():
    assert grader_name(Task("t", "?", reference="1", grader="spans"), "exact") == "spans"
    assert grader_name(Task("t", "?", reference="1"), "exact") == "exact"
    assert grader_name(Task("t", "?", reference="Select the best")) == "exact"
    assert grader_for(Task("t", "?"), "exact") is None
    with pytest.raises(BadInput, match="unknown grader"):
        grader_for(Task("t", "?"), "exactly")
    with pytest.raises(BadInput, match="needs a number"):
        grade("many", "3", "numeric")


@pytest.fixture
def workspace(tmp_path):
    with closing(sqlite3.connect(tmp_path / "a #1.sqlite")) as connection:
        connection.executescript("CREATE TABLE t (a, b); INSERT INTO t VALUES (1, 'x'), (2, 'y');")
    return tmp_path


@pytest.mark.parametrize(
    ("reference", "answer", "score"),
    [
        ("SELECT a, b FROM t", "```sql\nSELECT b, a * 1.0 FROM t ORDER BY a DESC;\n```", 1),
        ("SELECT a FROM t ORDER BY a", "SELECT a FROM t ORDER BY a DESC", 0),
        ("SELECT a FROM (SELECT a FROM t ORDER BY a)", "SELECT a FROM t ORDER BY a DESC", 1),
        ("SELECT a, b FROM t", "SELECT 3 - a, b FROM t", 0),
        ("SELECT 1", "SELECT 1 FROM t", 0),
        ("SELECT a FROM t WHERE a > 5", "", 0),
    ],
)
def test_queries_are_compared_by_result(workspace, reference, answer, score):
    assert grade(reference, answer, workspace=workspace).score == score


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM t RETURNING a",
        "SELECT 1; DROP TABLE t",
        "ATTACH '{}/new.db' AS other",
        "VACUUM INTO '{}/copy.db'",
        "PRAGMA user_version = 3",
        "SELECT zeroblob(2000000)",
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n",
    ],
)
def test_a_query_can_only_read_and_not_for_long(workspace, monkeypatch, query):
    monkeypatch.setattr(sql, "MAX_SECONDS", 0.05)
    before = read_tree(workspace)
    result = grade("SELECT a FROM t", query.format(workspace), workspace=workspace)
    assert result.score == 0
    assert result.feedback.startswith("the query fails")
    assert read_tree(workspace) == before


def test_a_broken_reference_query_is_no_score(workspace):
    with pytest.raises(BadInput, match="the reference query fails"):
        grade("SELECT c FROM t", "SELECT a FROM t", workspace=workspace)


def python(code):
    return shlex.join([sys.executable, "-c", code])


def test_a_command_reads_the_task_from_a_folder():
    code = """
import pathlib, sys
read = lambda name: pathlib.Path(sys.argv[1], name).read_bytes()
print("compared")
print(read("reference.txt") == read("deliverables/answer.txt"))
"""
    assert grade("$(x); y", "$(x); y", f"command:{python(code)}") == Grade(1, "compared")
    code = """print('{"score": 0.5, "feedback": "half"}')"""
    assert grade(None, "", f"command:{python(code)}") == Grade(0.5, "half")


@pytest.mark.parametrize(
    ("grader", "error"),
    [
        (CommandGrader(python("print(1); exit(3)")), RunError),
        (CommandGrader(python("print('fine')")), RunError),
        (CommandGrader(python("pass")), RunError),
        (CommandGrader(python("while True: pass"), seconds=0.1), RunError),
        (CommandGrader("./no-such-grader"), BadInput),
    ],
)
def test_a_failing_command_is_no_score(grader, error):
    with pytest.raises(error, match="the grader"):
        grader(Task("t", "?"), {})
