"""One failed pool, explained: the wrong pick beside a better rollout, and the sources involved."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from dev_splits.files import Tree
from dev_splits.tasks import Rollout
from evolve.excerpts import EXCERPT, as_text, excerpt
from evolve.pool_runner import score_of
from harness.record import Finding, Record

_TERM = re.compile(r"\d[\d,.]*\d|\w{4,}")


@dataclass(frozen=True)
class Side:
    """A rollout as the proposer sees it. Its system is never named."""

    label: str
    score: float
    votes: int
    artifact: str
    trajectory: str
    feedback: str
    findings: tuple[Finding, ...]


@dataclass(frozen=True)
class PoolNotes:
    size: int
    picked: Side | None
    better: Side | None
    revision: str
    graded_inconsistently: bool  # equivalent answers have different scores


def pool_notes(pool: dict[str, Rollout], record: Record) -> PoolNotes:
    stance = {label: tuple(claim.values.get(label) for claim in record.claims) for label in pool}

    def side(label: str) -> Side:
        rollout = pool[label]
        return Side(
            label,
            score_of(rollout),
            sum(other == stance[label] for other in stance.values()),
            excerpt(as_text(rollout.artifact())),
            excerpt(rollout.trajectory),
            excerpt(rollout.feedback),
            tuple(finding for finding in record.findings if finding.rollout == label),
        )

    best = max(pool, key=lambda label: score_of(pool[label]))
    picked = side(record.base) if record.base else None
    graded = {(stance[label], rollout.score) for label, rollout in pool.items()}
    return PoolNotes(
        size=len(pool),
        picked=picked,
        better=side(best) if score_of(pool[best]) > (picked.score if picked else 0) else None,
        revision=excerpt(as_text(record.changes)),
        graded_inconsistently=bool(record.claims) and len(graded) > len(set(stance.values())),
    )


def sources(inputs: Tree, mentions: Iterable[str]) -> str:
    """Small inputs whole. Of larger ones, the lines that share most with the task and answers."""
    lines = as_text(inputs).splitlines()
    terms = {term.casefold() for text in mentions for term in _TERM.findall(text)}

    def relevance(index: int) -> float:
        if lines[index].startswith("==> ") or lines[index - 1].startswith("==> "):
            return float("inf")
        shared = terms.intersection(_TERM.findall(lines[index].casefold()))
        return sum(3 if term[0].isdigit() else 1 for term in shared)

    kept, room = set(), EXCERPT
    for index in sorted(range(len(lines)), key=relevance, reverse=True):
        room -= min(len(lines[index]), EXCERPT // 3) + 1
        if room < 0:
            break
        kept.add(index)
    shown = (excerpt(line, EXCERPT // 3) if i in kept else "[...]" for i, line in enumerate(lines))
    return re.sub(r"(\[\.\.\.\]\n)+(?=\[\.\.\.\])", "", "\n".join(shown))
