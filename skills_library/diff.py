"""What changed from one library to another, skill by skill and file by file."""

from dataclasses import dataclass
from difflib import unified_diff
from itertools import pairwise
from typing import Literal

from skills_library.folder import Files, skill_files
from skills_library.library import Library
from skills_library.rules import SKILL_FILE
from skills_library.skill import Skill

Kind = Literal["added", "changed", "renamed", "retired"]
_RENAME_LIKENESS = 0.6


@dataclass(frozen=True)
class FileChange:
    """None is an absent file. `executable` is the new state of that bit, where it changed."""

    path: str
    old: bytes | None
    new: bytes | None
    executable: bool | None = None

    @property
    def is_binary(self) -> bool:
        return any(b"\0" in content for content in (self.old, self.new) if content)

    def unified(self) -> list[str]:
        """The hunks of a unified diff, or a line on what such a diff cannot show."""
        notes = {True: ["now executable"], False: ["no longer executable"], None: []}
        if self.is_binary and self.old != self.new:
            hunks = [f"binary, from {len(self.old or b''):,} to {len(self.new or b''):,} bytes"]
        else:
            hunks = list(unified_diff(_lines(self.old), _lines(self.new)))[2:]
        return notes[self.executable] + [line.removesuffix("\n") for line in hunks]


@dataclass(frozen=True)
class SkillChange:
    kind: Kind
    name: str
    files: tuple[FileChange, ...]
    old_name: str | None = None  # set for a rename

    @property
    def title(self) -> str:
        former = f"{self.old_name} to " if self.old_name else ""
        return f"{self.kind} {former}{self.name}"


def diff_libraries(old: Library, new: Library) -> list[SkillChange]:
    """The changes in name order. A retired skill much like an added one counts as renamed."""
    retired = [skill for skill in old if skill.name not in new]
    former = _renames(retired, [skill for skill in new if skill.name not in old])
    changes = [
        SkillChange("retired", skill.name, _file_changes(skill, None))
        for skill in retired
        if skill.name not in former.values()
    ]
    for skill in new:
        name = skill.name
        if name in former:
            files = _file_changes(old[former[name]], skill)
            changes.append(SkillChange("renamed", name, files, former[name]))
        elif name not in old:
            changes.append(SkillChange("added", name, _file_changes(None, skill)))
        elif old[name].digest != skill.digest:
            changes.append(SkillChange("changed", name, _file_changes(old[name], skill)))
    return sorted(changes, key=lambda change: change.name)


def _renames(retired: list[Skill], added: list[Skill]) -> dict[str, str]:
    """Old names by new name, the likest pairs first."""
    wording = {skill.name: _wording(skill) for skill in (*retired, *added)}
    pairs = []
    for old in retired:
        for new in added:
            before, after = wording[old.name], wording[new.name]
            likeness = 2 * len(before & after) / (len(before) + len(after))
            # Skills rendered from one template read alike, and differ in their metadata.
            if likeness >= (_RENAME_LIKENESS if old.metadata == new.metadata else 1):
                pairs.append((-likeness, new.name, old.name))
    former: dict[str, str] = {}
    for _, new_name, old_name in sorted(pairs):
        if old_name not in former.values():
            former.setdefault(new_name, old_name)
    return former


def _wording(skill: Skill) -> set[tuple[str, str]]:
    return set(pairwise(["", *skill.description.split(), *skill.body.split(), ""]))


def _file_changes(old: Skill | None, new: Skill | None) -> tuple[FileChange, ...]:
    before: Files = skill_files(old) if old else {}
    after: Files = skill_files(new) if new else {}
    changes = []
    for path in sorted(before.keys() | after.keys(), key=lambda path: (path != SKILL_FILE, path)):
        was, now = before.get(path), after.get(path)
        if was != now:
            changes.append(
                FileChange(
                    path,
                    was.content if was else None,
                    now.content if now else None,
                    now.executable if was and now and was.executable != now.executable else None,
                )
            )
    return tuple(changes)


def _lines(content: bytes | None) -> list[str]:
    lines = (content or b"").splitlines(keepends=True)
    return [line.decode(errors="backslashreplace") for line in lines]
