"""Choose the formula from the periods and units that the question names."""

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


def words(text):
    text = re.sub(r"\(.*?\)", " ", text.lower())
    return {word.rstrip("s") for word in re.findall(r"[a-z]{3,}", text)} - {"the", "and", "for"}


def rows_used(task, question, text):
    """The row that the question names, or else the one whose cells the rollouts used."""
    rows = list(series(text))
    named = [
        (len(words(label)), label, row)
        for label, row in rows
        if words(label) and words(label) <= words(question)
    ]
    named = [(label, row) for size, label, row in named if size == max(x[0] for x in named)]
    if len(named) == 1 and words(named[0][0]) != {"total"}:
        return named
    work = " ".join(read(path) for path in task.glob("rollouts/*/*/*.txt")).replace(",", "")
    seen = {float(each) for each in re.findall(r"\d+(?:\.\d+)?", work)}
    years = years_in(question)
    return [
        (label, row)
        for label, row in rows
        if years and all(year in row and abs(row[year]) in seen for year in years)
    ]


def expected(question, row, is_rate):
    """(value, unit or None), where the wording calls for one particular formula."""
    years = sorted(set(years_in(question)))
    if not years or not all(year in row for year in years):
        return None
    if re.search(r"respective|which|why|how many years|ratio\b|proportion|as a perc", question):
        return None
    first, last = years[0], years[-1]
    change = re.search(r"\b(change|increase|decrease|difference|growth)\b", question)
    if re.search(r"(?<!weighted[ -])average", question):
        if re.search(r"\d{4} average", question) and first - 1 in row:
            means = [(row[year] + row[year - 1]) / 2 for year in years]
            if len(years) == 1 and not change:
                return means[0], None
            if len(years) == 2 and change:
                return means[1] - means[0], None
        if change and len(years) == 3 and len(years_in(question)) == 4:
            return (row[last] - row[first]) / 2, None
        if re.search(r"average increase ?/ ?\(?decrease", question) and len(years) == 2:
            return (row[first] + row[last]) / 2, None
    elif change:
        if is_rate and len(years) == 2 and change[0] != "difference":
            return row[last] - row[first], "percent"
    elif len(years) > 1 and re.match(r"what (is|was) the (total|sum)\b", question):
        if not re.search("percent|%", question):
            span = re.search(r"\d ?(to|-|–) ?\d", question)
            return sum(row[y] for y in row if y in years or span and first < y < last), None
    return None


def main(task):
    question, text = read(task / "spec" / "task.md").lower(), inputs(task)
    rows = rows_used(task, question, text)
    if len(rows) != 1:
        return
    label, row = rows[0]
    is_rate = any(
        line.startswith(label + "|") and "%" in line
        for line in text.splitlines()
        if "%" in "".join(line.split("|")[:2])
    )
    result = expected(question, row, is_rate and max(map(abs, row.values()), default=0) <= 100)
    if not result:
        return
    target, unit = result
    given = {
        path.name: read(path / "deliverables" / "answer.txt")
        for path in sorted(task.glob("rollouts/*"))
    }
    scales = re.findall("thousand|million|billion", " ".join(given.values()))
    unit = unit or max(scales, key=scales.count, default="")
    pool = answers(task)
    for name in given:
        evidence = f"the formula that the wording calls for gives {target:.2f}"
        if name in pool and abs(pool[name][0] - target) < 0.0051:
            say(name, "supports", evidence)
        else:
            say(name, "refutes", evidence, fix=f"{round(target, 2):.12g} {unit}".strip())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
