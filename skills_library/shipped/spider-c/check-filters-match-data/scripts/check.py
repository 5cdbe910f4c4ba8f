"""Refutes SQL whose filter or join can match no stored value."""

import json
import re
import sqlite3
import sys
from collections import Counter
from functools import lru_cache
from pathlib import Path

ERRORS = (sqlite3.Error, sqlite3.Warning, ValueError)
COLUMN = r"(?<![\w.`'\"])(?:`?\w+`?\.)?`?[a-z_]\w*`?(?![\w.`(])"


@lru_cache(maxsize=None)
def reads(db, sql):
    """Compile a query without running it, and count its reads of each (table, column)."""
    seen = Counter()

    def note(action, table, column, *_):
        if action == sqlite3.SQLITE_READ and column:
            seen[table.lower(), column.lower()] += 1
        return sqlite3.SQLITE_OK

    db.set_authorizer(note)
    try:
        db.execute("EXPLAIN " + sql)
    except ERRORS:
        return None
    return seen.copy()


def resolve(db, sql, span):
    """Find the column named at a span: it is the read that is lost when it is blanked."""
    rest = reads(db, sql[: span[0]] + " NULL " + sql[span[1] :])
    lost = [] if rest is None else list(reads(db, sql) - rest)
    return lost[0] if len(lost) == 1 else None


@lru_cache(maxsize=None)
def values(db, column):
    """Return the distinct stored values of a column, as text."""
    rows = db.execute('SELECT DISTINCT "{1}" FROM "{0}"'.format(*column))
    return {str(value) for (value,) in rows if value is not None}


def dead_comparisons(db, sql):
    """Describe the comparisons whose two sides have no stored value in common."""
    literal = rf"({COLUMN})\s*(=|!=|<>|\blike\b)\s*(['\"])(.*?)\3(?!['\".])"
    for match in re.finditer(literal, sql, re.I):
        if re.search(r"\b(or|union)\b", sql, re.I):
            break  # One idle alternative need not spoil the result.
        column, text = resolve(db, sql, match.span(1)), match[4]
        if not column or not values(db, column) or resolve(db, sql, (match.start(3), match.end())):
            continue
        operator = "LIKE" if match[2].lower() == "like" else "="
        probe = f'SELECT 1 FROM "{column[0]}" WHERE "{column[1]}" {operator} ? LIMIT 1'
        if not db.execute(probe, (text,)).fetchall():
            yield f"no value of {'.'.join(column)} matches {text!r}"
    for match in re.finditer(rf"({COLUMN})\s*(?:=|\bin\s*\(\s*select\s)\s*({COLUMN})", sql, re.I):
        pair = [resolve(db, sql, match.span(side)) for side in (1, 2)]
        if all(pair):
            left, right = (values(db, column) for column in pair)
            if left and right and not left & right:
                yield " and ".join(map(".".join, pair)) + " share no value"


def faults(db, queries, question):
    """Report dead comparisons only when some other query filters without one."""
    dead = {name: next(dead_comparisons(db, sql), None) for name, sql in queries.items()}
    # A value may truly be absent. Dropping the filter is no evidence of a better one.
    if any(not dead[name] and re.search("['\"]", sql) for name, sql in queries.items()):
        yield from ((name, fault) for name, fault in dead.items() if fault)


def check(task):
    paths = sorted((task / "workspace").glob("*.sqlite"))
    if not paths:
        return
    db = sqlite3.connect(paths[0].resolve().as_uri() + "?mode=ro&immutable=1", uri=True)
    db.text_factory = lambda raw: raw.decode("utf-8", "replace")
    queries = {}
    for answer in sorted(task.glob("rollouts/*/deliverables/answer.txt")):
        sql = answer.read_text(encoding="utf-8", errors="replace").strip()
        if reads(db, sql):
            queries[answer.parts[-3]] = sql
    question = (task / "spec/task.md").read_text(encoding="utf-8").lower()
    for rollout, fault in faults(db, queries, question):
        yield {"rollout": rollout, "claim": "answer", "verdict": "refutes", "evidence": fault}


if __name__ == "__main__":
    for finding in check(Path(sys.argv[1])):
        print(json.dumps(finding))
