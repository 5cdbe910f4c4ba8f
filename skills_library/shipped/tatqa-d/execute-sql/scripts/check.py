"""Run each rollout's query and give its result as a value. Usage: python check.py TASK_FOLDER"""

import hashlib
import json
import re
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from itertools import count
from pathlib import Path

MAX_STEPS = 20_000  # thousands of SQLite instructions: unlike seconds, the same on any machine
MAX_ROWS = 100_000
READING = (
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
)
FENCED = re.compile(r"```(?:sql\w*)?(.*?)```", re.I | re.S)
QUERY = re.compile(
    r"(?:\s|--[^\n]*\n|/\*.*?\*/)*+(?:select\b.*\bfrom\b|with\b.*\bas\s*\(\s*select\b)", re.I | re.S
)


def queries(deliverables: Path) -> Iterator[tuple[str, str]]:
    for path in sorted(deliverables.rglob("*")):
        if path.is_file() and (path.suffix.lower() == ".sql" or path.name == "answer.txt"):
            text = path.read_text(encoding="utf-8-sig", errors="replace")
            query = fenced[1] if (fenced := FENCED.search(text)) else text
            if QUERY.match(query):
                yield path.relative_to(deliverables).as_posix(), query.strip()


def execute(database: Path, query: str) -> list[list[str]]:
    address = f"{database.resolve().as_uri()}?mode=ro&immutable=1"
    with closing(sqlite3.connect(address, uri=True)) as connection:
        steps = count()
        connection.text_factory = lambda raw: raw.decode("utf-8", "replace")
        connection.set_progress_handler(lambda: next(steps) > MAX_STEPS, 1000)
        connection.set_authorizer(
            lambda action, *_: sqlite3.SQLITE_OK if action in READING else sqlite3.SQLITE_DENY
        )
        rows = connection.execute(query).fetchmany(MAX_ROWS + 1)
    return [[written(cell) for cell in row] for row in rows]


def written(cell: object) -> str:
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else f"{cell:.10g}"
    return "NULL" if cell is None else repr(cell)


def summary(rows: list[list[str]]) -> str:
    """The same for results that differ only in the order of their rows or columns."""
    columns = sorted(zip(*rows, strict=True), key=sorted)
    text = "; ".join(sorted(", ".join(row) for row in zip(*columns, strict=True)))
    if len(text) > 120:
        text = f"{text[:100]}... #{hashlib.sha256(text.encode()).hexdigest()[:12]}"
    return f"{len(rows)} row(s): {text}"


@cache
def judge(databases: tuple[Path, ...], query: str) -> dict[str, str]:
    """The finding from the first database on which the query runs."""
    errors = []
    for database in databases:
        try:
            rows = execute(database, query)
        except sqlite3.Error as error:
            if str(error) == "interrupted" or "one statement" in str(error):
                return {"verdict": "doubts", "evidence": f"the query was not run in full: {error}"}
            errors.append(f"{database.name}: {error}")
            continue
        if len(rows) > MAX_ROWS:
            return {"verdict": "doubts", "evidence": f"the query gives over {MAX_ROWS:,} rows"}
        if not rows:
            return {"value": "no rows", "verdict": "doubts", "evidence": "the query gives no rows"}
        return {"value": summary(rows), "evidence": f"the result on {database.name}"}
    return {"verdict": "refutes", "evidence": f"the query fails on {'; '.join(errors)}"}


def is_database(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def main(task: Path) -> None:
    databases = tuple(
        p for p in sorted(task.glob("workspace/**/*")) if p.is_file() and is_database(p)
    )
    if not databases:
        return
    for rollout in sorted(task.glob("rollouts/*")):
        for name, query in queries(rollout / "deliverables"):
            print(json.dumps({"rollout": rollout.name, "claim": name} | judge(databases, query)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
