"""Each version of the library beside its parent: what changed, and which tasks flipped."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple

from evolve.lineage import Version
from reports.run import Run
from skills_library.diff import FileChange, SkillChange, diff_libraries
from skills_library.library import Library
from skills_library.store import Commit

MAX_LINES = 1_000  # of each side of a file; `diff` shows the rest


class Flips(NamedTuple):
    """Two libraries on the tasks that both have a score for."""

    tasks: int
    gain: float
    fixed: list[str]
    broken: list[str]


@dataclass(frozen=True)
class Step:
    commit: Commit
    version: Version | None  # None for the user's commits and for promising ones
    changes: list[SkillChange] | None  # None where the commit holds no valid library
    held_out: Flips | None


class Line(NamedTuple):
    number: int
    text: str


class Pair(NamedTuple):
    old: Line | None
    new: Line | None
    changed: bool


def flips(before: Mapping[str, float], after: Mapping[str, float]) -> Flips | None:
    gains = {task: after[task] - score for task, score in before.items() if task in after}
    if not gains:
        return None
    fixed = [task for task, gain in gains.items() if gain > 0]
    broken = [task for task, gain in gains.items() if gain < 0]
    return Flips(len(gains), sum(gains.values()) / len(gains), fixed, broken)


def steps_by_branch(run: Run) -> dict[str, list[Step]]:
    """Every commit once, under the first branch that has it."""
    versions = {v.commit: v for lineage in run.lineages for v in lineage.versions[1:]}
    seen: set[str] = set()
    steps = {}
    for name, history in run.branches.items():
        if own := [commit for commit in history if commit.id not in seen]:
            steps[name] = [_step(run, commit, versions.get(commit.id)) for commit in own]
            seen.update(commit.id for commit in own)
    return steps


def _step(run: Run, commit: Commit, version: Version | None) -> Step:
    parent = commit.parents[0] if commit.parents else ""
    old, new = run.libraries.get(parent, Library()), run.libraries.get(commit.id)
    return Step(
        commit,
        version,
        None if new is None else diff_libraries(old, new),
        flips(run.scores.get(parent, {}), run.scores.get(commit.id, {})),
    )


def hunks(change: FileChange) -> Iterator[list[Pair]]:
    """The changed lines side by side, with three of context."""
    old, new = _lines(change.old), _lines(change.new)
    matcher = SequenceMatcher(None, [line.text for line in old], [line.text for line in new])
    for group in matcher.get_grouped_opcodes():
        yield [
            Pair(was, now, tag != "equal")
            for tag, old_start, old_end, new_start, new_end in group
            for was, now in zip_longest(old[old_start:old_end], new[new_start:new_end])
        ]


def is_cut(change: FileChange) -> bool:
    return any(len(side.splitlines()) > MAX_LINES for side in (change.old, change.new) if side)


def _lines(content: bytes | None) -> list[Line]:
    lines = (content or b"").splitlines()[:MAX_LINES]
    return [Line(n, line.decode(errors="backslashreplace")) for n, line in enumerate(lines, 1)]
