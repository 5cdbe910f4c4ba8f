"""SQLite databases and CSV tables, read from a copy in memory."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from io import BytesIO

from dev_splits.errors import BadInput
from harness.artifacts.reading import reading, suffix

SQLITE_HEADER = b"SQLite format 3\0"
MAX_ROWS = 1000
QUERY_SECONDS = 30
_SEPARATORS = {".csv": ",", ".tsv": "\t"}


def database_text(name: str, content: bytes) -> str:
    """The schema, then each table's rows."""
    with _opened(name, content) as db:
        schema = db.execute("SELECT type, name, sql FROM sqlite_master WHERE sql NOT NULL")
        entries = schema.fetchall()
        lines = ["## Schema", *(f"{sql};" for *_, sql in entries)]
        for table in (table for kind, table, _ in entries if kind == "table"):
            quoted = '"{}"'.format(table.replace('"', '""'))
            (count,) = db.execute(f"SELECT count(*) FROM {quoted}").fetchone()
            lines += [f"## Table {table} ({count} rows)", _rows(db, f"SELECT * FROM {quoted}")]
    return "\n".join(lines)


def query(name: str, content: bytes, sql: str) -> str:
    """Run one read-only statement. A CSV or TSV file is the table `data`."""
    with _opened(name, content) as db:
        try:
            return _rows(db, sql)
        except sqlite3.Error as error:
            late = error.args == ("interrupted",)
            cause = f"it ran past the limit of {QUERY_SECONDS} s" if late else error
            raise BadInput(f"the query on {name} failed: {cause}") from error


@contextmanager
def _opened(name: str, content: bytes) -> Iterator[sqlite3.Connection]:
    with reading(name), closing(sqlite3.connect(":memory:")) as db:
        if separator := _SEPARATORS.get(suffix(name)):
            import pandas as pd

            table = pd.read_csv(
                BytesIO(content),
                sep=separator,
                encoding="utf-8",
                index_col=False,
                keep_default_na=False,
                na_values=[""],
            )
            table.to_sql("data", db, index=False)
        else:
            # Bytes 18 and 19 may ask for a write-ahead log, which memory cannot have.
            db.deserialize(content[:18] + b"\1\1" + content[20:])
        db.text_factory = lambda text: text.decode("utf-8", "replace")
        db.execute("PRAGMA query_only = ON")
        db.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        deadline = time.monotonic() + QUERY_SECONDS
        db.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
        yield db


def _rows(db: sqlite3.Connection, sql: str) -> str:
    cursor = db.execute(sql)
    lines = [" | ".join(column for column, *_ in cursor.description or ())]
    lines += (" | ".join(map(_shown, row)) for row in cursor.fetchmany(MAX_ROWS))
    if cursor.fetchone():
        lines.append(f"(only the first {MAX_ROWS} rows are shown: query for the others)")
    return "\n".join(lines)


def _shown(value: object) -> str:
    if isinstance(value, bytes):
        return f"({len(value)} bytes)"
    return "NULL" if value is None else repr(value)
