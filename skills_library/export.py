"""Where a library can go, and the form in which it leaves."""

import stat
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from dev_splits.errors import BadInput
from skills_library.folder import library_files
from skills_library.library import Library
from skills_library.rules import OPTIONAL_KEYS, format_problems
from skills_library.skill import Skill
from skills_library.skill_md import as_flat

AGENT_FOLDERS = {"claude": ".claude/skills", "codex": ".agents/skills", "gemini": ".gemini/skills"}


def locate(target: str, *, home: bool = False) -> Path:
    """An agent's skills folder, in this project or the home folder; else the path as given."""
    if target in AGENT_FOLDERS:
        return (Path.home() if home else Path.cwd()) / AGENT_FOLDERS[target]
    if home:
        raise BadInput(f"--home goes with one of {', '.join(AGENT_FOLDERS)}, not with {target}")
    return Path(target).expanduser().absolute()


def exportable(library: Library, destination: Path) -> Library:
    """The library as the specification wants it.

    Only Claude Code's folder keeps other top-level keys, since it obeys them there.
    """
    problems = [f"{s.name}: {problem}" for s in library for problem in format_problems(s)]
    if problems:
        raise BadInput("\n  ".join(["these skills are not valid, so none is exported:", *problems]))
    for_claude = destination.match(AGENT_FOLDERS["claude"])
    return library if for_claude else Library(map(_conforming, library))


def write_zip(library: Library, path: Path, *, dry_run: bool = False) -> None:
    """The same library gives the same bytes. A file with other content is never replaced."""
    content = _zipped(library)
    if path.is_file() and path.read_bytes() == content:
        return
    if path.exists() or path.is_symlink():
        raise BadInput(f"{path} already exists; delete it or choose another name")
    if not dry_run:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".{path.name}.partial")
        partial.write_bytes(content)
        partial.replace(path)


def _conforming(skill: Skill) -> Skill:
    """Move what the specification has no place for under `metadata`, as strings."""
    other = dict(skill.extra)
    nested = other.pop("metadata", {})
    kept = {key: other.pop(key) for key in OPTIONAL_KEYS if key in other}
    if isinstance(tools := kept.get("allowed-tools"), list):
        kept["allowed-tools"] = " ".join(map(as_flat, tools))
    moved = {key: as_flat(value) for key, value in {**other, **nested}.items()}
    extra = {key: as_flat(value) for key, value in kept.items()}
    return replace(skill, metadata={**moved, **skill.metadata}, extra=extra)


def _zipped(library: Library) -> bytes:
    buffer = BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name, file in sorted(library_files(library).items()):
            entry = ZipInfo(name)
            entry.external_attr = (stat.S_IFREG | (0o755 if file.executable else 0o644)) << 16
            archive.writestr(entry, file.content, ZIP_DEFLATED)
    return buffer.getvalue()
