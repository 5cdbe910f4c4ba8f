"""Finished work, kept by a hash of its whole input so that nothing is paid for twice."""

import sqlite3
import threading
from pathlib import Path
from typing import Any

from dev_splits.disk import DiskFull
from dev_splits.errors import BadInput, SkillratchetError

FORMAT = 1
_CANNOT_WRITE = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN")


class Cache:
    """Text by kind and key in SQLite. Each write survives a kill. Safe across threads."""

    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        self._lock = threading.Lock()
        try:
            self._db = sqlite3.connect(
                path or ":memory:", check_same_thread=False, isolation_level=None
            )
        except sqlite3.Error as error:
            raise self._fault(error) from None
        if self.rows("PRAGMA user_version")[0][0] > FORMAT:
            raise BadInput(f"{path} was written by a newer skillratchet: upgrade to open it")
        for setting in ("journal_mode = WAL", "synchronous = NORMAL", f"user_version = {FORMAT}"):
            self.rows(f"PRAGMA {setting}")
        self.rows(
            "CREATE TABLE IF NOT EXISTS entries "
            "(kind TEXT, key TEXT, value TEXT NOT NULL, PRIMARY KEY (kind, key))"
        )

    def get(self, kind: str, key: str) -> str | None:
        rows = self.rows("SELECT value FROM entries WHERE kind = ? AND key = ?", kind, key)
        return rows[0][0] if rows else None

    def put(self, kind: str, key: str, value: str) -> None:
        self.rows("REPLACE INTO entries VALUES (?, ?, ?)", kind, key, value)

    def has(self, kind: str) -> bool:
        return bool(self.rows("SELECT 1 FROM entries WHERE kind = ? LIMIT 1", kind))

    def all(self, kind: str) -> dict[str, str]:
        return dict(self.rows("SELECT key, value FROM entries WHERE kind = ?", kind))

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def rows(self, statement: str, *values: str) -> list[Any]:
        with self._lock:
            try:
                return self._db.execute(statement, values).fetchall()
            except sqlite3.Error as error:
                raise self._fault(error) from None

    def _fault(self, error: sqlite3.Error) -> SkillratchetError:
        if getattr(error, "sqlite_errorname", "").startswith(_CANNOT_WRITE):
            return DiskFull(f"{self._path}: {error}")
        return SkillratchetError(f"{self._path} cannot be used: {error}")
