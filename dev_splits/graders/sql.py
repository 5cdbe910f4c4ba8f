"""The SQL grader: the answer's query must give the same rows as the reference's."""

import re
import sqlite3
import time
from collections import Counter
from contextlib import closing
from functools import lru_cache
from pathlib import Path

from dev_splits.errors import BadInput
from dev_splits.files import Tree, list_tree, path_digest
from dev_splits.grader import Grade
from dev_splits.graders.text import answer_of, reference_of
from dev_splits.tasks import Task

MAX_SECONDS = 5.0  # of processor time, so that a busy machine changes no score
MAX_ROWS = 200_000
MAX_VALUE_BYTES = 2**20
SUFFIXES = (".sqlite", ".sqlite3", ".db")
READING = {
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
}
FENCE = re.compile(r"```(?:sql\w*)?(.*?)```", re.DOTALL | re.IGNORECASE)
QUERY = re.compile(r"\s*(select|with)\s", re.IGNORECASE)

Rows = list[tuple[str, ...]]


def databases(task: Task) -> list[Path]:
    files = list_tree(task.workspace).values() if task.workspace else ()
    return [file for file in files if file.suffix.lower() in SUFFIXES]


def grade_sql(task: Task, artifact: Tree) -> Grade:
    """Column order is ignored. Row order counts when the reference ends with an ORDER BY."""
    found, reference = databases(task), reference_of(task)
    if len(found) != 1:
        raise BadInput(
            f"task {task.id!r}: the sql grader needs one SQLite file in the workspace, "
            f"and found {len(found)}"
        )
    try:
        expected = _expected(found[0], path_digest(found[0]), reference)
    except sqlite3.Error as error:
        raise BadInput(f"task {task.id!r}: the reference query fails: {error}") from None
    answer = answer_of(task, artifact)
    query = fenced[1] if (fenced := FENCE.search(answer)) else answer
    try:
        rows = _run_query(found[0], query, len(expected))
    except sqlite3.Error as error:
        return Grade(0.0, f"the query fails: {error}")
    return Grade(float(_same(rows, expected, _is_ordered(reference))))


@lru_cache(maxsize=64)
def _expected(database: Path, _content: str, query: str) -> Rows:
    rows = _run_query(database, query, MAX_ROWS)
    if len(rows) > MAX_ROWS:
        raise sqlite3.DataError(f"it gives over {MAX_ROWS:,} rows")
    return rows


def _run_query(database: Path, query: str, max_rows: int) -> Rows:
    """Run one statement that can only read, and give at most one row past the limit."""
    deadline = time.thread_time() + MAX_SECONDS
    address = f"{database.resolve().as_uri()}?mode=ro&immutable=1"
    with closing(sqlite3.connect(address, uri=True)) as connection:
        connection.text_factory = lambda text: text.decode("utf-8", errors="replace")
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)
        connection.set_progress_handler(lambda: time.thread_time() > deadline, 1000)
        connection.set_authorizer(
            lambda action, *_: sqlite3.SQLITE_OK if action in READING else sqlite3.SQLITE_DENY
        )
        cursor = connection.execute(query)
        if cursor.description is None:
            raise sqlite3.ProgrammingError("there is no query")
        return [tuple(map(_canonical, row)) for row in cursor.fetchmany(max_rows + 1)]


def _canonical(value: object) -> str:
    if isinstance(value, float):
        rounded = float(f"{value:.12g}")
        return repr(int(rounded) if rounded.is_integer() else rounded)
    return repr(value)


def _is_ordered(query: str) -> bool:
    """Whether ORDER BY stands outside every string and bracket."""
    depth = 0
    for token in re.findall(r"""'[^']*'|"[^"]*"|[()]|\border\s+by\b""", query.lower()):
        depth += (token == "(") - (token == ")")
        if depth == 0 and token.startswith("order"):
            return True
    return False


def _same(rows: Rows, expected: Rows, ordered: bool) -> bool:
    if ordered:
        return sorted(zip(*rows, strict=True)) == sorted(zip(*expected, strict=True))
    return _contents(rows) == _contents(expected)


def _contents(rows: Rows) -> tuple[list[list[str]], Counter[tuple[str, ...]]]:
    """What each column and each row holds, in no order."""
    columns = sorted(sorted(column) for column in zip(*rows, strict=True))
    return columns, Counter(tuple(sorted(row)) for row in rows)
