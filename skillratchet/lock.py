"""One writer at a time in an output folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from dev_splits.errors import SkillratchetError

LOCK_FILE = ".lock"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold the folder. The system frees the lock of a killed process."""
    try:
        held = FileLock(folder / LOCK_FILE, blocking=False).acquire()
    except Timeout:
        raise SkillratchetError(
            f"another skillratchet process is working in {folder}: wait, or use another folder"
        ) from None
    with held:
        yield
