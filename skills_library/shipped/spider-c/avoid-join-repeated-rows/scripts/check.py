"""Refutes joins that repeat whole records, and doubts those that repeat lone values."""

import json
import re
import sqlite3
import sys
from pathlib import Path

READS = {
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
}


def run(db, sql):
    """Return the rows of a read-only query, or None if it fails or runs away."""
    ticks = iter(range(300))
    db.set_progress_handler(lambda: next(ticks, None) is None, 10000)
    try:
        return db.execute(sql).fetchall()
    except (sqlite3.Error, sqlite3.Warning, ValueError):
        return None


def faults(results):
    """Find joins that repeat the very rows which another query lists once."""
    sets = {
        sql: frozenset(tuple(sorted(map(repr, row))) for row in rows)
        for sql, rows in results.items()
    }
    clean = {sets[sql] for sql, rows in results.items() if len(rows) == len(sets[sql])}
    for sql, rows in results.items():
        repeated = len(rows) > len(sets[sql])
        if repeated and sets[sql] in clean and re.search(r"\bjoin\b", sql, re.I):
            # A lone value can recur by chance; a whole record seldom does.
            verdict = "refutes" if len(rows[0]) > 1 else "doubts"
            evidence = f"the join returns {len(rows)} rows, only {len(sets[sql])} different"
            yield sql, {"verdict": verdict, "evidence": evidence}


def check(task):
    """Run each different query once, and report the faults among those that work."""
    paths = sorted((task / "workspace").glob("*.sqlite"))
    if not paths:
        return
    db = sqlite3.connect(paths[0].resolve().as_uri() + "?mode=ro&immutable=1", uri=True)
    db.text_factory = lambda raw: raw.decode("utf-8", "replace")
    db.set_authorizer(lambda op, *_: sqlite3.SQLITE_OK if op in READS else sqlite3.SQLITE_DENY)
    queries = {
        path.parts[-3]: path.read_text(encoding="utf-8", errors="replace").strip()
        for path in sorted(task.glob("rollouts/*/deliverables/answer.txt"))
    }
    results = {sql: run(db, sql) for sql in set(queries.values())}
    results = {sql: rows for sql, rows in results.items() if rows is not None}
    found = dict(faults(results))
    for rollout, sql in queries.items():
        if sql in found:
            yield {"rollout": rollout, "claim": "answer", **found[sql]}


if __name__ == "__main__":
    for finding in check(Path(sys.argv[1])):
        print(json.dumps(finding))
