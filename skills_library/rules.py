"""What makes a skill valid under the Agent Skills specification, and safe to write to disk."""

import re
import unicodedata
from collections.abc import Collection
from pathlib import PurePosixPath
from typing import get_args

from skills_library.skill import Phase, Skill

SKILL_FILE = "SKILL.md"
OPTIONAL_KEYS = ("license", "compatibility", "allowed-tools")

MAX_NAME = 64
MAX_DESCRIPTION = 1024
MAX_COMPATIBILITY = 500
MAX_FRONT_MATTER = 32_000
MAX_DEPTH = 16
MAX_FILES = 10_000
MAX_FILE_BYTES = 10_000_000
MAX_LIBRARY_BYTES = 100_000_000

_NAME = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")
_UNPORTABLE = re.compile(r"[\x00-\x1f\x7f\\\ud800-\udfff]")


def is_valid_name(name: str) -> bool:
    return len(name) <= MAX_NAME and _NAME.fullmatch(name) is not None


def format_problems(skill: Skill) -> list[str]:
    """Why a skill is not fit to be proposed or exported. Empty when it is."""
    problems = storage_problems(skill) + phase_problems(skill)
    if not is_valid_name(skill.name):
        problems.append(
            f"the name must be 1 to {MAX_NAME} lowercase letters, digits and single inner hyphens"
        )
    if not skill.description.strip() or len(skill.description) > MAX_DESCRIPTION:
        problems.append(f"the description must have 1 to {MAX_DESCRIPTION} characters")
    if len(str(skill.extra.get("compatibility", ""))) > MAX_COMPATIBILITY:
        problems.append(f"compatibility is over {MAX_COMPATIBILITY} characters")
    return problems


def phase_problems(skill: Skill) -> list[str]:
    known = get_args(Phase)
    return [
        f"unknown phase {phase!r}; the phases are {', '.join(known)}"
        for phase in skill.phases
        if phase not in known
    ]


def storage_problems(skill: Skill) -> list[str]:
    """Why a skill could not be written to a folder and read back as it is."""
    if not all(isinstance(text, str) for text in skill.metadata.values()):
        return ["metadata values must be strings"]
    if not all(isinstance(content, bytes) for content in skill.files.values()):
        return ["files must map each path to bytes"]
    problems = [
        f"the path {path!r} is not allowed"
        for path in skill.files
        if not (is_safe_path(path) and is_safe_path(f"skill/{path}"))
    ]
    if "/" in skill.name or skill.name.startswith(".") or not is_safe_path(skill.name):
        problems.append("the name cannot be a folder's name")
    problems += [f"the path {path!r} clashes with another" for path in _clashes(skill.files)]
    front = " ".join([skill.description, *skill.metadata, *skill.metadata.values()])
    if re.search(r"[\ud800-\udfff]", front + skill.body):
        problems.append("the text is not valid Unicode")
    if len(front) > MAX_FRONT_MATTER:
        problems.append(f"the front matter is over {MAX_FRONT_MATTER:,} characters")
    sizes = {path: len(content) for path, content in skill.files.items()}
    sizes[SKILL_FILE] = len(skill.body.encode(errors="replace")) + len(front)
    return problems + size_problems(sizes)


def size_problems(sizes: dict[str, int]) -> list[str]:
    """The limits that files of these sizes, by path, would pass."""
    problems = [
        f"{path} is over {MAX_FILE_BYTES // 10**6} MB"
        for path, size in sizes.items()
        if size > MAX_FILE_BYTES
    ]
    if len(sizes) > MAX_FILES:
        problems.append(f"there are over {MAX_FILES:,} files")
    if sum(sizes.values()) > MAX_LIBRARY_BYTES:
        problems.append(f"the files total over {MAX_LIBRARY_BYTES // 10**6} MB")
    return problems


def is_safe_path(path: str) -> bool:
    """Whether a relative path stays in its folder and out of git's, on any file system."""
    parts = path.split("/")
    return (
        len(parts) <= MAX_DEPTH
        and not _UNPORTABLE.search(path)
        and not re.match(r"[A-Za-z]:", path)
        and all(len(part.encode()) <= 255 for part in parts)
        and all(_folded(part) not in ("", ".git", "git~1", ".hg", ".svn") for part in parts)
    )


def _folded(part: str) -> str:
    """A name as the laxest file system sees it. `.` and `..` fold to nothing."""
    visible = "".join(letter for letter in part if unicodedata.category(letter) != "Cf")
    return visible.partition(":")[0].rstrip(". ").casefold()


def _clashes(paths: Collection[str]) -> list[str]:
    """Paths that differ from another only by case, or that are also a folder."""
    taken = {SKILL_FILE.casefold()}
    taken.update(str(parent) for path in paths for parent in PurePosixPath(path.casefold()).parents)
    clashes = [path for path in paths if path.casefold().startswith("skill.md/")]
    for path in paths:
        if path.casefold() in taken:
            clashes.append(path)
        taken.add(path.casefold())
    return clashes
