"""Doubt answers whose figures have no source. Usage: python check.py TASK_FOLDER"""

import json
import re
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

MAX_SHORT_CHARS = 200
MAX_INPUT_BYTES = 4 << 20
NUMBER = re.compile(r"(?<![\w.])\d+(?:,\d{3}(?!\d))*(?:\.\d+)?")
UNGROUPED = re.compile(r"\d+(?:\.\d+)?")  # in CSV a comma parts two numbers
QUERY = re.compile(r"\bselect\b.*\bfrom\b", re.I | re.S)
CALCULATION = re.compile(r"[\w)%] [-+*/x\u00d7\u00f7] [\w($€£]|\w\(.*\)|\d[+*/]\d")


def digits(figure: str) -> str:
    """Without sign, separators or scale: 1,200 in a table may be 1.2 million in an answer."""
    return figure.replace(",", "").replace(".", "").strip("0")


def figures(text: str) -> dict[str, str]:
    """Those of three digits or more. Shorter ones are counts, or match by chance."""
    return {digits(each): each for each in NUMBER.findall(text) if len(digits(each)) > 2}


def text_of(path: Path) -> str | None:
    """None for a file that cannot be searched."""
    if path.stat().st_size > MAX_INPUT_BYTES:
        return None
    content = path.read_bytes()
    if content.startswith(b"SQLite format 3\0"):
        address = f"{path.resolve().as_uri()}?mode=ro&immutable=1"
        try:
            with closing(sqlite3.connect(address, uri=True)) as connection:
                return "\n".join(connection.iterdump())
        except sqlite3.Error:
            return None
    opaque = b"\0" in content or content.startswith(b"%PDF")
    return None if opaque else content.decode("utf-8", "replace")


def known_figures(task: Path) -> set[str] | None:
    """The digits of every number in the inputs. None unless there are inputs, all searchable."""
    inputs = [text_of(path) for path in task.glob("workspace/**/*") if path.is_file()]
    if not inputs or None in inputs:
        return None
    text = "\n".join(filter(None, [*inputs, text_of(task / "spec" / "task.md")]))
    return {digits(figure) for figure in {*NUMBER.findall(text), *UNGROUPED.findall(text)}}


def underived(rollout: Path) -> dict[str, str]:
    """The figures of a short answer, if its rollout shows no calculation or query."""
    path = rollout / "deliverables" / "answer.txt"
    answer = (text_of(path) or "") if path.is_file() else ""
    if len(answer) > MAX_SHORT_CHARS or not (stated := figures(answer)):
        return {}
    steps = [text_of(step) for step in sorted(rollout.glob("trajectory/*")) if step.is_file()]
    working = "\n".join(filter(None, [*steps, answer]))
    return {} if CALCULATION.search(working) or QUERY.search(working) else stated


def main(task: Path) -> None:
    pool = {rollout.name: underived(rollout) for rollout in sorted(task.glob("rollouts/*"))}
    if not any(pool.values()) or (known := known_figures(task)) is None:
        return
    for rollout, stated in pool.items():
        if untraced := [figure for key, figure in stated.items() if key not in known]:
            evidence = f"{untraced[0]} is not in the inputs, and no calculation is shown for it"
            print(json.dumps({"rollout": rollout, "verdict": "doubts", "evidence": evidence}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
