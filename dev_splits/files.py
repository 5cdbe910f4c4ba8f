"""Folders as mappings from relative path to content, and hashes of content."""

import hashlib
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, lru_cache
from pathlib import Path, PosixPath

from dev_splits.disk import stopping_if_full
from dev_splits.errors import BadInput

Tree = Mapping[str, bytes]


def digest(*parts: object) -> str:
    """A hash of plain values (text, bytes, numbers and their containers), stable across runs."""
    return hashlib.blake2b(ascii(parts).encode(), digest_size=16).hexdigest()


def inside(folder: Path, relative: str | Path) -> Path:
    """Resolve a path under a folder, refusing one that leaves it by name or by link."""
    try:
        path = (folder / relative).resolve()
    except (RuntimeError, ValueError) as error:  # a loop of links, or a null byte
        raise BadInput(f"the path {str(relative)!r} cannot be followed: {error}") from None
    if not path.is_relative_to(folder.resolve()):
        raise BadInput(f"the path {str(relative)!r} leaves the folder {folder}")
    return path


def list_tree(folder: Path) -> dict[str, Path]:
    """Every file under a folder by relative name, in name order. A file lists itself."""
    if folder.is_file():
        return {folder.name: folder}
    found = {}
    for name, entry in _entries(folder) if folder.is_dir() else ():
        if entry.is_symlink():
            inside(folder, name)
        if entry.is_file():
            found[name] = Path(entry)
    return found


def _entries(folder: str | Path, prefix: str = "") -> Iterator[tuple[str, os.DirEntry[str]]]:
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.is_dir(follow_symlinks=False):
            yield from _entries(entry.path, f"{prefix}{entry.name}/")
        else:
            yield prefix + entry.name, entry


def read_tree(folder: Path) -> dict[str, bytes]:
    return {name: path.read_bytes() for name, path in list_tree(folder).items()}


@stopping_if_full()
def write_tree(folder: Path, tree: Tree) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in tree.items():
        path = inside(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


@stopping_if_full()
def write_atomically(path: Path, text: str) -> None:
    """Replace a file so that a crash leaves the old text or the new, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        partial.write_text(text, encoding="utf-8")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def staged_folder(folder: Path) -> Iterator[Path]:
    """A place to fill, which becomes the new folder only once it is complete."""
    staging = folder.with_name(f".{folder.name}.partial")
    shutil.rmtree(staging, ignore_errors=True)  # what a kill left
    staging.mkdir(parents=True)
    try:
        yield staging
        staging.rename(folder)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


class InputPath(PosixPath):
    """A path that a task file names. It is hashed once, however many of its tasks share it."""

    @cached_property
    def digest(self) -> str:
        return path_digest(Path(self))


def path_digest(path: Path | None) -> str:
    """A hash of a file's content, or of a folder's names and contents."""
    if path is None:
        return ""
    if isinstance(path, InputPath):
        return path.digest
    if path.is_dir():
        return digest([(name, path_digest(file)) for name, file in list_tree(path).items()])
    status = path.stat()
    return _file_digest(path, status.st_ctime_ns, status.st_size)


@lru_cache(maxsize=65_536)
def _file_digest(path: Path, _changed: int, _size: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
