"""A full disk, which stops the command: a retry cannot help, and cut-off output is no result."""

import errno
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dev_splits.errors import SkillratchetError

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_LEAST_FREE_BYTES = 4 << 20  # more than a check's output, which is freed before we look


class DiskFull(SkillratchetError):
    """Takes the cause, in a few words."""

    def __str__(self) -> str:
        return (
            f"the disk is full or cannot be written ({self.args[0]}). "
            "Finished work is kept: make room, and run the same command again."
        )


@contextmanager
def stopping_if_full() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in _NO_ROOM:
            raise DiskFull(str(error)) from None
        raise


def require_room(folder: Path) -> None:
    """For a folder that another process writes to, whose failed writes we would not hear of."""
    if shutil.disk_usage(folder).free < _LEAST_FREE_BYTES:
        raise DiskFull(f"no room in {folder}; TMPDIR can name another place")
