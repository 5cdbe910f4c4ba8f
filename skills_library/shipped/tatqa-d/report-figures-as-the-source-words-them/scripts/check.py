"""Prefer the figure that the source reports to a conversion or re-derivation."""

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


SCALE = {"thousand": 1e3, "million": 1e6, "billion": 1e9}
AMOUNT = re.compile(r"[$€£] ?\d[\d,]*(?:\.\d+)? (?:million|billion)")
FILLER = set("what was were the and for how much did respectively from amount".split())


def stems(text):
    return {word[:5] for word in re.findall(r"[a-z]{3,}", text.lower()) if word not in FILLER}


def narrative(answer, question, prose):
    """The amount as worded in a sentence on the topic, if it is this figure rounded."""
    value, _, unit = answer
    if unit == "percent":
        return None
    sizes = [abs(value) * scale for scale in ([SCALE[unit]] if unit else [1, 1e3])]
    for sentence in re.split(r"\n|(?<=\.)\s+(?=[A-Z])", prose):
        if len(stems(question) & stems(sentence)) < 0.6 * len(stems(question)):
            continue
        for text in AMOUNT.findall(sentence):
            stated, places, scale = figure(text)
            if stated >= 1000:  # Such long figures are usually quoted from the table.
                continue
            if (
                SCALE[scale] > SCALE.get(unit, 1)
                and stated * 10**places >= 10
                and any(round(size / SCALE[scale], places) == stated for size in sizes)
            ):
                return text
    return None


def main(task):
    question = read(task / "spec" / "task.md").lower()
    if re.search(r"average|difference|\bsum\b|ratio\b|proportion|as a perc|how many", question):
        return
    pool, source = answers(task), inputs(task)
    # Rates: some rollouts quote a stated rate and another recomputes it to many places.
    stated = {float(x) for x in re.findall(r"(\d+(?:\.\d+)?)\)? ?%", source)}
    rates = {name: each for name, each in pool.items() if each[2] == "percent"}
    quoted = [each for each in rates.values() if abs(each[0]) in stated and each[1] < 2]
    if len(quoted) > 1:
        value, places, _ = max(quoted, key=quoted.count)
        for name, each in rates.items():
            if each[1] > 2 and round(each[0], places) == value:
                say(name, "refutes", "the source reports this rate", fix=f"{value:.{places}f}%")
    # Amounts: a comparison of two named periods calls for exact arithmetic instead.
    years = re.findall(r"(?:19|20)\d\d", question)
    if re.search("change|increase|decrease|total", question) and len(years) > 1:
        return
    if re.search(r"in (thousands|millions)|(?<!net )change", question):
        return
    prose = "\n".join(read(path) for path in sorted(task.glob("workspace/*.md")))
    for path in sorted(task.glob("rollouts/*")):
        parts = [figure(x) for x in read(path / "deliverables" / "answer.txt").split(";")]
        if all(parts):
            worded = [narrative(part, question, prose) for part in parts]
            if all(worded):
                say(path.name, "refutes", "the narrative reports this", fix="; ".join(worded))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
