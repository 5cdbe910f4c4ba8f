"""A job's files on disk, and what an agent leaves there."""

from pathlib import Path

from dev_splits.errors import RunError
from dev_splits.files import Tree, write_tree
from harness.agents.job import OUT

MOST_BYTES = 256 * 2**20


def lay_out(folder: Path, files: Tree, draft: Tree | None) -> None:
    write_tree(folder, files)
    if draft is not None:
        write_tree(folder / OUT, draft)


def take_back(folder: Path) -> dict[str, bytes]:
    """The regular files under a folder. A link could lead anywhere, so it is left behind."""
    if folder.is_symlink():
        return {}
    try:
        paths = [
            path
            for path in sorted(folder.rglob("*"))
            if not path.is_symlink() and path.is_file() and "__pycache__" not in path.parts
        ]
        if sum(path.stat().st_size for path in paths) > MOST_BYTES:
            raise RunError(f"the agent left over {MOST_BYTES >> 20} MiB of files")
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
    except OSError as error:
        raise RunError(f"the agent left a file that cannot be read: {error}") from None


def named_in(text: str, files: Tree) -> set[str]:
    """The files that a command names, and so presumably read."""
    return {name for name in files if name in text}
