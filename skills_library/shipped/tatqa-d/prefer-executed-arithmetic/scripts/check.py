"""Prefer executed arithmetic to mental estimates of it."""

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


def computed(task, name, stated):
    """Whether the rollout's figure comes from code that operates on figures in the inputs."""
    code = read(task / "rollouts" / name / "trajectory" / "trajectory.txt")
    if not re.search(r"^\w+ = .*([\w\])] ?[+*/] ?[\w(]|[\w\])] - [\w(]|sum\()", code, re.M):
        return False
    literals = {
        float(each)
        for each in re.findall(r"(?<![\w.])\d+(?:\.\d+)?", re.sub(r"(?<=\d)_(?=\d{3}\b)", "", code))
    }
    return all(each in stated or each <= 12 or each in (100, 1000) for each in literals)


def main(task):
    pool = answers(task)
    stated = {float(each.replace(",", "")) for each in NUMBER.findall(inputs(task))}
    question = read(task / "spec" / "task.md").lower()
    exact = {
        name: each
        for name, each in pool.items()
        if abs(each[0]) not in stated and computed(task, name, stated)
    }
    for source, (target, _, scale) in exact.items():
        # Code settles the size of a result, but not the order of a subtraction.
        negatives = [
            name
            for name, each in pool.items()
            if each[0] < 0 < target and abs(each[0] + target) < 0.011
        ]
        if negatives and "change" in question:
            continue
        for name, (value, _, unit) in pool.items():
            gap = abs(value - target)
            if gap < 0.0051:
                say(name, "supports", f"{source} computed this in code from the inputs")
            elif sum(each[0] == value for each in pool.values()) > 2:
                continue  # mental slips seldom agree to the last digit
            elif gap < 0.05 * abs(target) and name not in exact and unit in ("", scale):
                say(name, "doubts", f"a mental estimate of {target:.2f}, which code computed")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
