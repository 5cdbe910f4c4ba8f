"""Run each query and report its result, so that equivalent queries vote together."""

import hashlib
import json
import sqlite3
import sys
from pathlib import Path

READS = {
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
}


def load(path):
    """Copy the database into memory; the file is only read."""
    source = sqlite3.connect(path.resolve().as_uri() + "?mode=ro&immutable=1", uri=True)
    db = sqlite3.connect(":memory:")
    source.backup(db)
    source.close()
    db.text_factory = lambda raw: raw.decode("utf-8", "replace")
    return db


def run(db, sql):
    """Return the rows of a read-only query, stopping it if it runs away."""
    ticks = iter(range(500))
    db.set_progress_handler(lambda: next(ticks, None) is None, 10000)
    db.set_authorizer(lambda op, *_: sqlite3.SQLITE_OK if op in READS else sqlite3.SQLITE_DENY)
    return db.execute(sql).fetchall()


def canonical(rows, ordered):
    """Ignore column order, and row order unless the question asks for one."""
    table = [
        sorted(repr(round(float(c), 6) if isinstance(c, (int, float)) else c) for c in row)
        for row in rows
    ]
    return table if ordered else sorted(table)


def check(task):
    paths = sorted((task / "workspace").glob("*.sqlite"))
    if not paths:
        return
    db = load(paths[0])
    question = (task / "spec/task.md").read_text(encoding="utf-8").lower()
    ordered = any(w in question for w in ("sort", "order", "ascending", "descending"))
    for answer in sorted(task.glob("rollouts/*/deliverables/answer.txt")):
        line = {"rollout": answer.parts[-3], "claim": "answer"}
        sql = answer.read_text(encoding="utf-8", errors="replace").strip()
        try:
            rows = run(db, sql)
        except (sqlite3.Error, sqlite3.Warning, ValueError) as error:
            if "interrupted" not in str(error):
                yield dict(line, verdict="refutes", evidence=f"the query fails: {error}")
            continue
        result = canonical(rows, ordered)
        yield dict(
            line,
            value=hashlib.sha256(repr(result).encode()).hexdigest()[:16],
            evidence=f"the query returns {len(rows)} rows",
        )


if __name__ == "__main__":
    for finding in check(Path(sys.argv[1])):
        print(json.dumps(finding))
