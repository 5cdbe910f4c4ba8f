"""Restore the source sentence around a clipped explanation or definition."""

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


EXPLANATION = r"^why\b|\breasons?\b"
DEFINITION = r"^what (is|are) (?!the\b)[a-z -]+\?|\bdefine\b"
# Statements end at a full stop, a heading's colon, a footnote mark, a bullet or a new line.
BOUNDARY = r"(?<![A-Z]\.[A-Z]\.)(?<=[.:])\s+(?:\(\d\)\s*)?(?=[A-Z])"
BOUNDARY += r"|(?:^|\s)\(\d\) (?=[A-Z])|[•\n]"


def words(text):
    """Lower-case words without articles, padded so that matches fall on word boundaries."""
    found = re.findall(r"[a-z0-9]+", text.lower())
    return " " + " ".join(w for w in found if w not in ("a", "an", "the", "and")) + " "


def check(question, table, text, rollouts):
    if not re.search(EXPLANATION + "|" + DEFINITION, question, re.I):
        return
    sentences = re.split(BOUNDARY, text)
    for name, answer, _ in rollouts:
        quote = words(answer)
        if len(re.findall(r"[a-z]{3,}", quote)) < 2:
            continue
        # Repair only a quotation that has exactly one home in the prose.
        homes = {s.strip() for s in sentences if quote in words(s)}
        if len(homes) == 1:
            sentence = homes.pop()
            before, _, after = words(sentence).partition(quote)
            if re.search(DEFINITION, question, re.I) and not re.search(EXPLANATION, question, re.I):
                # Naming the term again adds nothing to a definition that is otherwise whole.
                if not after and re.search(r" (is|are)$", before):
                    continue
                if not before and re.match(r"(is|are|was|were) ", after):
                    continue
            if words(sentence) != quote:
                yield repair(name, sentence, "the quotation is a fragment of this statement")


if __name__ == "__main__":
    for result in check(*load(Path(sys.argv[1]))):
        print(json.dumps(result))
