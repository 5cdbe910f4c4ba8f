"""Stored measurements of library versions, read as plain JSON so that `diff` starts quickly."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dev_splits.errors import BadInput
from skills_library.library import Library

Json = dict[str, Any]
_NAMED_TASKS = 10


@dataclass(frozen=True)
class ScoreChange:
    """Two libraries on the held-out tasks that both were scored on."""

    tasks: int
    old: float
    new: float
    gain: float
    fixed: list[str]
    broken: list[str]

    def describe(self) -> list[str]:
        means = f"{self.old:.1%} to {self.new:.1%} ({100 * self.gain:+.1f} points)"
        headline = f"Held-out score: {means} on {self.tasks:,} tasks; `eval` gives intervals."
        return [headline, *_flips(self.fixed, self.broken)]


def score_change(folder: Path, old: Library, new: Library) -> ScoreChange | None:
    paths = [folder / "scores" / f"{library.digest}.json" for library in (old, new)]
    if not all(path.is_file() for path in paths):
        return None
    before, after = (_read(path)["scores"] for path in paths)
    tasks = [task for task in before if task in after]
    if not tasks:
        return None
    was, now = (sum(scores[task] for task in tasks) / len(tasks) for scores in (before, after))
    fixed = [task for task in tasks if after[task] > before[task]]
    broken = [task for task in tasks if after[task] < before[task]]
    return ScoreChange(len(tasks), was, now, now - was, fixed, broken)


def version_evidence(folder: Path) -> dict[str, Json]:
    """What was measured on dev, by the commit that it justified."""
    return {
        version["commit"]: version["evidence"]
        for lineage in _lineages(folder)
        for version in lineage["versions"]
        if version["evidence"]
    }


def proposals(folder: Path, skill: str) -> list[Json]:
    """Every candidate that would have put or retired a skill, kept or not."""
    return [
        {
            "lineage": lineage["name"],
            "rationale": edit["rationale"],
            **{key: value for key, value in candidate.items() if key != "edit"},
        }
        for lineage in _lineages(folder)
        for candidate in lineage["candidates"]
        for edit in [candidate["edit"]]
        if skill in edit["retire"] or any(put["name"] == skill for put in edit["put"])
    ]


def describe_evidence(evidence: Json) -> list[str]:
    gain, low, high = (100 * evidence["effect"][key] for key in ("value", "low", "high"))
    kind = "confirmatory" if evidence["confirmatory"] else "exploratory"
    effect = f"{gain:+.1f} points [{low:+.1f}, {high:+.1f}] on {evidence['tasks']:,} dev tasks"
    return [f"{effect}, {kind}", *_flips(evidence["fixed"], evidence["broken"])]


def some_tasks(tasks: list[str]) -> str:
    more = len(tasks) - _NAMED_TASKS
    return ", ".join(tasks[:_NAMED_TASKS]) + (f" and {more:,} more" if more > 0 else "")


def _flips(fixed: list[str], broken: list[str]) -> list[str]:
    return [
        f"  {label} {len(tasks):,}: {some_tasks(tasks)}"
        for label, tasks in (("fixed", fixed), ("broken", broken))
        if tasks
    ]


def _lineages(folder: Path) -> Iterator[Json]:
    return map(_read, sorted(folder.glob("lineages/*.json")))


def _read(path: Path) -> Json:
    try:
        document = json.loads(path.read_bytes())
    except ValueError as error:
        raise BadInput(f"{path}: {error}") from None
    if not isinstance(document, dict) or document.get("format") != 1:
        raise BadInput(f"{path} is not in format 1, the one that this version reads")
    return document
