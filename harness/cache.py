"""Finished work, kept by a hash of its whole input so that nothing is paid for twice."""

import sqlite3
import threading
from pathlib import Path

from dev_splits.errors import BadInput

FORMAT = 1


class Cache:
    """Text by kind and key in SQLite. Each write survives a kill. Safe across threads."""

    def __init__(self, path: Path | None = None) -> None:
        self._lock = threading.Lock()
        self._db = sqlite3.connect(
            path or ":memory:", check_same_thread=False, isolation_level=None
        )
        if self._db.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
            raise BadInput(f"{path} was written by a newer skillratchet: upgrade to open it")
        self._db.executescript(
            f"""
            PRAGMA journal_mode = WAL;
            PRAGMA synchronous = NORMAL;
            PRAGMA user_version = {FORMAT};
            CREATE TABLE IF NOT EXISTS entries (
                kind TEXT, key TEXT, value TEXT NOT NULL, PRIMARY KEY (kind, key)
            );
            """
        )

    def get(self, kind: str, key: str) -> str | None:
        with self._lock:
            query = "SELECT value FROM entries WHERE kind = ? AND key = ?"
            row = self._db.execute(query, (kind, key)).fetchone()
        return row[0] if row else None

    def put(self, kind: str, key: str, value: str) -> None:
        with self._lock:
            self._db.execute("REPLACE INTO entries VALUES (?, ?, ?)", (kind, key, value))

    def has(self, kind: str) -> bool:
        with self._lock:
            query = "SELECT 1 FROM entries WHERE kind = ? LIMIT 1"
            return self._db.execute(query, (kind,)).fetchone() is not None

    def all(self, kind: str) -> dict[str, str]:
        with self._lock:
            return dict(self._db.execute("SELECT key, value FROM entries WHERE kind = ?", (kind,)))

    def close(self) -> None:
        self._db.close()
