"""Work out a two-year change or average from the row that the question names."""

import json
import re
import sys
from pathlib import Path


def read(path):
    return path.read_text(encoding="utf-8", errors="replace").strip() if path.is_file() else ""


def load(folder):
    """Return the question, the table, the prose and each rollout's (name, answer, working)."""
    rollouts = [
        (p.name, read(p / "deliverables/answer.txt"), read(p / "trajectory/trajectory.txt"))
        for p in sorted(folder.glob("rollouts/*"))
    ]
    inputs = ("spec/task.md", "workspace/table.txt", "workspace/text.md")
    return *(read(folder / name) for name in inputs), rollouts


def repair(name, fix, evidence):
    return dict(rollout=name, claim="answer", verdict="refutes", evidence=evidence, fix=fix)


def numbers(text):
    return [float(n.replace(",", "")) for n in re.findall(r"\d[\d,]*(?:\.\d+)?", text)]


def support(name, evidence):
    return dict(rollout=name, claim="answer", verdict="supports", evidence=evidence)


YEAR = r"(?<![\d,.])(?:19|20)\d\d(?!\d)"
FILLER = set(
    """what is was were are the a an of in for from to between and at as on year years
fiscal ended end amount value s how much january march april june july september december
percentage percent change increase decrease average""".split()
)


def terms(text):
    return {w.rstrip("s") for w in re.findall(r"[a-z]+", text.lower()) if w not in FILLER}


def figure(cell):
    found = numbers(cell)
    if len(found) != 1 or re.search(r"[A-Za-z]{2}", cell):
        return None
    return -found[0] if re.match(r"\D*[-(−]", cell) else found[0]


def rows(table):
    """Yield each row's label and {year: cell}, where every year heads only one column."""
    years = []
    for line in table.splitlines():
        label, *cells = line.split(" | ")
        dates = [re.findall(YEAR, cell) for cell in cells]
        if sum(len(d) == 1 for d in dates) >= 2:
            years = [d[0] if len(d) == 1 else None for d in dates]
            continue
        yield label, {y: c for y, c in zip(years, cells) if y and years.count(y) == 1}


def check(question, table, text, rollouts):
    question = question.lower()
    years = sorted(set(re.findall(YEAR, question)))
    change = re.search(r"change|increase", question)
    average = re.search(r"(?<!weighted.)average", question)
    if len(years) != 2 or bool(change) == bool(average):
        return
    if average and int(years[1]) - int(years[0]) != 1:
        return
    # The label must account for every content word, and be the only one that does.
    wanted = terms(question)
    named = [(label, row) for label, row in rows(table) if wanted and wanted <= terms(label)]
    named = [pair for pair in named if terms(pair[0]) == wanted] or named
    named = [row for _, row in named if all(figure(row.get(y, "")) is not None for y in years)]
    if len(named) != 1:
        return
    cells = [named[0][year] for year in years]
    old, new = map(figure, cells)
    if min(old, new) <= 0:
        return  # The sign of a change in a negative line is a matter of convention.
    relative = change and re.search(r"percent|%", question)
    rate = "%" in "".join(cells)
    result = (old + new) / 2 if average else new - old
    if relative and not rate:
        result *= 100 / old
        # A rounded percentage that the source itself reports is left to the vote.
        reported = re.findall(r"(\d+(?:\.\d+)?)\)?\s*%", table + text)
        if any(abs(float(p) - abs(result)) < 0.5 for p in reported):
            return
    scales = re.findall(r"thousand|million|billion", " ".join(a for _, a, _ in rollouts))
    unit = "percent" if relative or rate else max(scales, key=scales.count, default="")
    evidence = f"the named row runs from {old:g} to {new:g}"
    right = [
        name
        for name, answer, _ in rollouts
        if len(numbers(answer)) == 1
        and figure(re.sub(r"[A-Za-z]", "", answer)) is not None
        and abs(figure(re.sub(r"[A-Za-z]", "", answer)) - result) < 0.00501
    ]
    fix = next(
        (answer for name, answer, _ in rollouts if name in right),
        f"{round(result, 2):.12g} {unit}".strip(),
    )
    for name, _, _ in rollouts:
        if name in right:
            yield support(name, evidence)
        else:
            yield repair(name, fix, evidence)


if __name__ == "__main__":
    for result in check(*load(Path(sys.argv[1]))):
        print(json.dumps(result))
