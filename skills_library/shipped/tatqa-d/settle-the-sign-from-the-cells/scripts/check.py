"""Take the sign of a figure from the cells that give its size."""

import json
import re
import sys
from pathlib import Path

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


def years_in(text):
    return [int(year) for year in re.findall(r"(?<!\d)(?:19|20)\d\d(?!\d)", text)]


def series(text):
    """Yield (label, {year: value}) for each table row under a header of distinct years."""
    header = []
    for line in text.splitlines():
        cells = line.split("|")
        years = [found[0] for cell in cells if len(found := years_in(cell)) == 1]
        if len(years) > 1:
            header = years if len(set(years)) == len(years) else []
        elif header and len(cells) > len(header):
            values = [figure(cell) for cell in cells[1:]]
            if len(values) != len(header):
                values = [each for each in values if each]
            if len(values) == len(header):
                yield cells[0], {year: each[0] for year, each in zip(header, values) if each}


def close(size, target):
    return size > 0 and abs(size - abs(target)) < 0.0051


def signs(question, text, size):
    """The signs (True if negative) of every reading of the table that gives this size."""
    years = sorted(set(years_in(question)))
    rows = [row for _, row in series(text)]
    results = []
    if re.search(r"\b(change|increase|growth)\b", question) and len(years) == 2:
        if "average" in question:
            return set()
        for row in rows:
            if all(year in row for year in years):
                old, new = row[years[0]], row[years[1]]
                # Between two bracketed costs, the direction is ambiguous.
                if old < 0 and new < 0 and "decrease" not in question:
                    continue
                results.append(new - old)
                if old > 0 and re.search("percent|%", question):
                    results.append((new - old) / old * 100)
    elif "average" in question and len(years) > 1:
        for row in rows:
            values = [value for year, value in row.items() if years[0] <= year <= years[-1]]
            if values:
                results.append(sum(values) / len(values))
    elif not re.search("change|crease|difference|decline|loss|total", question):
        cells = [figure(cell) for line in text.splitlines() for cell in line.split("|")[1:]]
        prose = " ".join(line for line in text.splitlines() if "|" not in line)
        # Prose states costs without a sign, so it leaves the matter open.
        stated = re.findall(r"\d[\d,]*(?:\.\d+)?", prose)
        if not any(close(size, float(each.replace(",", ""))) for each in stated):
            results = [cell[0] for cell in cells if cell]
    return {result < 0 for result in results if close(size, result)}


def main(task):
    question, pool = read(task / "spec" / "task.md").lower(), answers(task)
    text = inputs(task)
    for name, (value, places, unit) in pool.items():
        found = signs(question, text, abs(value))
        if len(found) != 1:
            continue
        negative = found.pop()
        rival = any(close(abs(value), x) and x * value < 0 for x, _, _ in pool.values())
        if not rival:
            continue
        if negative == (value < 0):
            say(name, "supports", "the cells give this size and sign")
        else:
            say(
                name,
                "refutes",
                "the cells give this size with the other sign",
                fix=f"{-value:.{min(places, 2)}f} {unit}".strip(),
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
