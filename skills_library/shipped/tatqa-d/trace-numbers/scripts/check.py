"""Reconstruct computed figures from the table."""

import json
import re
import sys
from pathlib import Path

NUMBER = re.compile(r"(?<![\w.])\d+(?:,\d{3})*(?:\.\d+)?")
FIGURE = re.compile(r"([-(]*)(\d+(?:\.\d+)?)\)?(%|percent|thousand|million|billion)?\)?")


def read(path):
    return path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""


def figure(text):
    """(value, decimals, unit) if the text is a single figure, otherwise None."""
    match = FIGURE.fullmatch(re.sub(r"[\s,$€£]", "", text.lower().replace("\u2212", "-")))
    if not match:
        return None
    sign, digits, unit = match.groups()
    unit = "percent" if unit == "%" else unit or ""
    return float(digits) * (-1 if sign else 1), len(digits.partition(".")[2]), unit


def answers(task):
    """The rollouts that answer with a single figure."""
    found = {
        path.name: figure(read(path / "deliverables" / "answer.txt"))
        for path in sorted(task.glob("rollouts/*"))
    }
    return {name: each for name, each in found.items() if each}


def inputs(task):
    return "\n".join(read(path) for path in sorted(task.glob("workspace/*")))


def say(rollout, verdict, evidence, **more):
    print(json.dumps({"rollout": rollout, "verdict": verdict, "evidence": evidence, **more}))


def derivations(text, question):
    """Results of the operation asked for, on cells that share a row or a column."""
    rows = [
        [figure(cell) for cell in line.split("|")] for line in text.splitlines() if "|" in line
    ][:80]
    columns = [[row[i] for row in rows if i < len(row)] for i in range(12)]
    relative = re.search(r"percent|%|ratio\b|proportion", question)
    for line in rows + columns:
        cells = [cell[0] for cell in line if cell]
        for i, first in enumerate(cells):
            for j in range(i + 1, len(cells)):
                second, run = cells[j], cells[i : j + 1]
                if "average" in question:
                    yield from ((first + second) / 2, sum(run) / len(run))
                if re.search(r"total|sum\b", question):
                    yield from (first + second, sum(run))
                if re.search("change|differen|increase|decrease", question):
                    yield first - second
                if relative and first and second:
                    for ratio in (first / second, second / first):
                        yield from (ratio, ratio * 100, ratio * 100 - 100)


def main(task):
    pool, text = answers(task), inputs(task)
    if not pool or "|" not in text:
        return
    stated = {float(each.replace(",", "")) for each in NUMBER.findall(text)}
    question = read(task / "spec" / "task.md").lower()
    derived = {round(abs(each), 2) for each in derivations(text, question)}
    for name, (value, _, _) in pool.items():
        size = abs(value)
        if size in stated:
            continue
        if round(size, 2) in derived:
            say(name, "supports", "the operation asked for gives this from the table's cells")
        elif not re.search(
            r"^\w+ = .*[-+*/(]",
            read(task / "rollouts" / name / "trajectory" / "trajectory.txt"),
            re.M,
        ):
            say(name, "doubts", "not in the inputs, not derivable, and not computed in code")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
