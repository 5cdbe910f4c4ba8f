"""Libraries to and from folders of NAME/SKILL.md."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from dev_splits.errors import BadInput
from dev_splits.files import Tree, inside
from skills_library import rules
from skills_library.library import Library
from skills_library.rules import SKILL_FILE
from skills_library.rules import format_problems as format_problems
from skills_library.skill import Skill
from skills_library.skill_md import parse_skill, render_skill

SHIPPED = Path(__file__).with_name("shipped")
_CLUTTER = {".git", ".hg", ".svn", ".venv", "node_modules", "__pycache__", ".DS_Store"}


class File(NamedTuple):
    content: bytes
    executable: bool = False


Files = Mapping[str, File]


def shipped_names() -> list[str]:
    return ["empty", *sorted(path.name for path in SHIPPED.glob("[a-z]*") if path.is_dir())]


def load_library(source: str | Path) -> Library:
    """A shipped library by name, a folder of skills, or the folder of one skill."""
    if source == "empty":
        return Library()
    folder = SHIPPED / source if source in shipped_names() else Path(source).expanduser()
    if not folder.is_dir():
        shipped = ", ".join(shipped_names())
        raise BadInput(f"{source} is neither a folder nor a shipped library ({shipped})")
    files = read_files(folder)
    if SKILL_FILE in files:
        folder = folder.resolve()
        files = {f"{folder.name}/{path}": file for path, file in files.items()}
        folder = folder.parent
    library = parse_library(files, f"{folder}/")
    if not library and any(not path.startswith(".") for path in files):
        raise BadInput(f"{source} holds no skills: expected NAME/{SKILL_FILE}")
    for skill in library:
        _refuse(f"{source}: skill {skill.name!r}", rules.phase_problems(skill))
    return library


def parse_library(files: Files, source: str) -> Library:
    """The skills among some files. `source` goes before each path in messages."""
    skills: dict[str, Skill] = {}
    for folder, own in _by_skill(files, source).items():
        where = f"{source}{folder}/{SKILL_FILE}"
        skill = parse_skill(own.pop(SKILL_FILE).content, PurePosixPath(folder).name, where)
        if skill.name in skills:
            raise BadInput(f"{where}: another skill is already named {skill.name!r}")
        skills[skill.name] = skill = replace(
            skill,
            files={path: file.content for path, file in own.items()},
            executable=frozenset(path for path, file in own.items() if file.executable),
        )
        _refuse(f"{source}{folder}", rules.storage_problems(skill))
    return Library(skills.values())


@lru_cache(maxsize=256)
def skill_files(skill: Skill) -> Files:
    _refuse(f"skill {skill.name!r}", rules.storage_problems(skill))
    files = {path: File(content, path in skill.executable) for path, content in skill.files.items()}
    return {SKILL_FILE: File(render_skill(skill)), **files}


def library_files(library: Library) -> Files:
    files = {
        f"{skill.name}/{path}": file
        for skill in library
        for path, file in skill_files(skill).items()
    }
    _refuse("library", rules.size_problems({path: len(f.content) for path, f in files.items()}))
    return files


def library_tree(library: Library) -> Tree:
    return {path: file.content for path, file in library_files(library).items()}


def read_files(folder: Path) -> Files:
    """A folder's files, less the clutter that tools leave. Limits are checked before reading."""
    paths = {}
    try:
        for path in _walk(folder, folder):
            paths[path.relative_to(folder).as_posix()] = path
            if len(paths) > rules.MAX_FILES:
                break
        sizes = {name: path.stat().st_size for name, path in paths.items()}
        _refuse(str(folder), rules.size_problems(sizes))
        return {name: read_file(path) for name, path in paths.items()}
    except OSError as error:
        raise BadInput(f"cannot read {error.filename}: {error.strerror}") from None


def read_file(path: Path) -> File:
    return File(path.read_bytes(), bool(path.stat().st_mode & 0o100))


def write_file(path: Path, file: File) -> None:
    """Create a file, with the permissions that the user's umask allows."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.touch(0o777 if file.executable else 0o666, exist_ok=False)
    path.write_bytes(file.content)


def _walk(folder: Path, root: Path) -> Iterator[Path]:
    if len(folder.relative_to(root).parts) > rules.MAX_DEPTH:
        raise BadInput(f"{folder} is over {rules.MAX_DEPTH} folders deep, or a loop of links")
    for path in sorted(folder.iterdir()):
        if path.name in _CLUTTER:
            continue
        if path.is_symlink():
            path.stat()  # a broken link is an error, not a missing file
            inside(root, path.relative_to(root))
        if path.is_dir():
            yield from _walk(path, root)
        elif path.is_file():
            yield path


def _by_skill(files: Files, source: str) -> dict[str, dict[str, File]]:
    """Group files under the outermost visible folder that has a SKILL.md."""
    groups: dict[str, dict[str, File]] = {}
    for path, file in files.items():
        parts = path.split("/")
        for depth in range(1, len(parts)):
            folder = "/".join(parts[:depth])
            if parts[depth - 1].startswith("."):
                break
            if f"{folder}/{SKILL_FILE}" in files:
                groups.setdefault(folder, {})["/".join(parts[depth:])] = file
                break
        else:
            if len(parts) > 1 and parts[-1].casefold() == SKILL_FILE.casefold():
                raise BadInput(f"{source}{path} must be named {SKILL_FILE}")
    return groups


def _refuse(subject: str, problems: list[str]) -> None:
    if problems:
        raise BadInput(f"{subject}: {'; '.join(problems)}")
