"""Restore the explanation whose subject is the effect asked about."""

import json
import re
import sys
from pathlib import Path


def read(path):
    return path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""


def say(rollout, verdict, evidence, **more):
    print(json.dumps({"rollout": rollout, "verdict": verdict, "evidence": evidence, **more}))


def plain(text):
    """Lower-case words without articles, padded so that only whole words match."""
    words = [w for w in re.findall(r"\w+", text.lower()) if w not in ("a", "an", "the")]
    return " " + " ".join(words) + " "


CAUSE = re.compile(
    r"\b(?:due to|driven by|attributable to|because|as a result of|result(?:ed|ing)"
    r" from|by the effects? of|consisted primarily of|as the|with|as)\b"
)
FILLER = set(
    "why what did do does was were is are of in for to from and by that our compared "
    "reason reasons main primary factors caused company s".split()
)


def stems(text):
    return {word[:5] for word in plain(text).split() if word not in FILLER}


def sentences(task):
    text = "\n".join(read(path) for path in sorted(task.glob("workspace/*.md")))
    for part in re.split(r"\n|(?<=[a-z0-9)%”]\.)\s+(?=[A-Z(])", text):
        part = re.sub(r"^\(\w\)\s*", "", part.strip())
        # Drop a heading that has run into the sentence.
        part = re.sub(r"^.*: (?=[A-Z])", "", part)
        part = re.sub(
            r"^(?:(?:[A-Z][a-z]+|from|of|and) ){2,}(?=[A-Z][a-z]+ [a-z]+ [a-z])", "", part
        )
        # A cross-reference is no part of the cause.
        part = re.sub(r" \(see .*", "", part)
        part = re.sub(r"^.*(?:\d{4}|\):) (?=[A-Z][a-z]+ [a-z])", "", part).lstrip("• ")
        yield re.sub(r"^(.{6,}?) (?=\1)", "", part, flags=re.I)


def main(task):
    question = read(task / "spec" / "task.md").lower()
    if not re.search(r"^why\b|\breasons? (for|behind)|\bfactors that caused", question):
        return
    pool = {
        path.name: plain(read(path / "deliverables" / "answer.txt"))
        for path in sorted(task.glob("rollouts/*"))
    }
    asked, found = stems(question), []
    for sentence in sentences(task):
        link, known = CAUSE.search(sentence), stems(sentence)
        # The words before the causal link must state the effect in question.
        if not link or len(asked & stems(sentence[: link.start()])) < 0.5 * len(asked):
            continue
        names = [
            name
            for name, answer in pool.items()
            if len(words := stems(answer)) >= 2 and len(words & (known | asked)) >= 0.8 * len(words)
        ]
        found.append((len(names), len(asked & known), sentence, names))
    count, _, best, names = max(found, default=(0, 0, "", []))
    if 2 * count <= len(pool):
        return
    # Answers that keep their causal link suffice, unless a period must be pinned down.
    linked = sum(bool(re.match(" (primarily |mainly )?due to", pool[name])) for name in names)
    if 2 * linked > len(pool) and not re.search(r"\d", question):
        return
    for name in names:
        if pool[name] == plain(best):
            say(name, "supports", "gives the source's whole explanation")
        else:
            say(name, "refutes", "a fragment of the source's explanation", fix=best)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
