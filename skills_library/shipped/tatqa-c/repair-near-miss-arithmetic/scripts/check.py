"""Replace near misses of a calculated result with that result."""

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


def check(question, source, rollouts):
    # A program that divides or adds is exact; lone subtractions often have the wrong sign.
    exact = [
        (name, answer)
        for name, answer, working in rollouts
        if re.search(r"^\w+ = .*(/| [+] |sum\()", working, re.M)
        and not re.search(r"^ans = ['\"\[]", working, re.M)
        and len(numbers(answer)) == 1
    ]
    if not exact:
        return
    author, result = exact[0]
    target = numbers(result)[0]
    stated = set(numbers(source))
    # A percentage printed in the source, and quoted by a rival, outranks a recalculation.
    printed = {numbers(n)[0] for n in re.findall(NUMBER + r"\)? ?%", source)}
    quoted = [
        answer
        for _, answer, _ in rollouts
        if "%" in answer
        and len(numbers(answer)) == 1
        and numbers(answer)[0] in printed
        and abs(numbers(answer)[0] - target) <= min(0.5, 0.05 * target)
        and ("-" in answer) == ("-" in result)
    ]
    if len(quoted) >= 2 and target not in printed:
        yield finding(author, "refutes", "the source reports this percentage", fix=quoted[0])
        return
    for name, answer, _ in rollouts:
        found = numbers(answer)
        if name == author or len(found) != 1 or found[0] in stated:
            continue
        gap = abs(found[0] - target)
        if 0.005 < gap <= 0.15 * target:
            yield finding(name, "refutes", "a near miss of the exact result", fix=result)
    if re.search(r"\.\d{4}", result) and abs(target - round(target, 3)) > 1e-6:
        yield finding(author, "supports", "the quotient was calculated exactly")


if __name__ == "__main__":
    for result in check(*load(Path(sys.argv[1]))):
        print(json.dumps(result))
