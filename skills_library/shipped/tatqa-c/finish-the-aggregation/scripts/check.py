"""Finish a total or average that was left as its operands."""

import json
import re
import sys
from pathlib import Path

NUMBER = r"\d[\d,]*(?:\.\d+)?"


def read(path):
    return path.read_text(encoding="utf-8", errors="replace").strip() if path.is_file() else ""


def load(folder):
    """Return the question, the input text and each rollout's (name, answer, working)."""
    source = "\n".join(read(p) for p in sorted(folder.glob("workspace/*")))
    rollouts = [
        (p.name, read(p / "deliverables/answer.txt"), read(p / "trajectory/trajectory.txt"))
        for p in sorted(folder.glob("rollouts/*"))
    ]
    return read(folder / "spec/task.md"), source, rollouts


def finding(name, verdict, evidence, **extra):
    return dict(rollout=name, claim="answer", verdict=verdict, evidence=evidence, **extra)


def numbers(text):
    return [float(n.replace(",", "")) for n in re.findall(NUMBER, text)]


def signed(answer):
    """Return the signed figure of a short numeric answer, or None."""
    found = numbers(answer)
    if len(found) != 1 or len(answer.split()) > 3:
        return None
    return -found[0] if re.match(r"\D*[-(]", answer) else found[0]


def series(source):
    """Yield {year: figure} for each table row that has one figure under each year."""
    years = []
    for line in source.splitlines():
        cells = line.split(" | ")[1:]
        dates = [re.findall(r"(?<![\d,.])(?:19|20)\d\d(?!\d)", cell) for cell in cells]
        if sum(len(d) == 1 for d in dates) >= 2:
            years = [int(d[0]) if len(d) == 1 else None for d in dates]
            continue
        row = {}
        for year, cell in zip(years, cells):
            if year and signed(cell) is not None:
                row.setdefault(year, signed(cell))
        if len(row) >= 2:
            yield row


def written(value, answer):
    """Write a result in the unit that the answer used."""
    unit = re.search(r"thousand|million|billion|percent|%", answer)
    return f"{round(value, 2):.12g} {unit[0] if unit else ''}".strip()


def check(question, source, rollouts):
    question = question.lower()
    if re.search(r"respective|each|which|weighted|change|difference|\bwere\b", question):
        return
    years = re.findall(r"\b(?:19|20)\d\d\b", question)
    average = "average" in question
    total = re.search(r"\b(total|sum)\b", question)
    yearly = re.search(r"\b(\d{4}) average\b", question)
    for name, answer, _ in rollouts:
        parts = [signed(part.strip()) for part in re.split(r";| and ", answer)]
        if None in parts:
            continue
        if (average or total) and len(parts) == len(years) >= 2:
            result = sum(parts) / (len(parts) if average else 1)
            yield finding(
                name,
                "refutes",
                "the operands were listed but not combined",
                fix=written(result, answer),
            )
        elif yearly and len(parts) == 1:
            # A year's average is the mean of its opening and closing figures.
            year = int(yearly[1])
            means = {
                (row[year] + row[year - 1]) / 2
                for row in series(source)
                if row.get(year) == parts[0] and year - 1 in row
            }
            if len(means) == 1:
                yield finding(
                    name,
                    "refutes",
                    "a closing figure was given as the average",
                    fix=written(means.pop(), answer),
                )


if __name__ == "__main__":
    for result in check(*load(Path(sys.argv[1]))):
        print(json.dumps(result))
