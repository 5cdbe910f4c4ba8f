"""Temporary copies of cases and scripts, for checks to read."""

import os
import shutil
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from pathlib import Path

from dev_splits.files import digest, write_tree
from dev_splits.janitor import temporary_folder
from harness.case import Case
from harness.sandbox.limits import MIB
from harness.sandbox.watch import disk_used
from skills_library.skill import Skill

_KEPT_BYTES = 256 * MIB
_MEMORY_FOLDER, _ROOMY_BYTES = Path("/dev/shm"), 2048 * MIB


@lru_cache(maxsize=4096)
def script_digest(skill: Skill) -> str:
    """A hash of all that a skill's check can read of it: every file but SKILL.md."""
    return digest(sorted(skill.files.items()))


def _in_memory() -> Path | None:
    """On some disks, removing a case's many small folders takes ten times as long as a check."""
    if "TMPDIR" in os.environ or not os.access(_MEMORY_FOLDER, os.W_OK):
        return None
    return _MEMORY_FOLDER if shutil.disk_usage(_MEMORY_FOLDER).free > _ROOMY_BYTES else None


class Staging:
    """Keeps the first cases that fit its room, and lays out later ones for one use each.

    Rounds pass over the same tasks again and again, so evicting old cases would keep none in use.
    """

    def __init__(self, room_bytes: int = _KEPT_BYTES) -> None:
        self._open = ExitStack()
        self.folder = self._open.enter_context(temporary_folder(_in_memory()))
        self._room = room_bytes
        self._kept: dict[str, Path] = {}
        self._lock = threading.Lock()

    def skill(self, skill: Skill) -> Path:
        key = script_digest(skill)
        with self._lock:
            if key not in self._kept:
                folder = self.folder / key
                write_tree(folder, skill.files)
                self._kept[key] = folder
        return self._kept[key]

    @contextmanager
    def case(self, case: Case) -> Iterator[Path]:
        if case.digest in self._kept:
            yield self._kept[case.digest]
            return
        with tempfile.TemporaryDirectory(dir=self.folder) as temporary:
            folder = Path(temporary, "task")
            case.lay_out(folder)
            size = disk_used([temporary])
            with self._lock:
                if case.digest not in self._kept and size <= self._room:
                    self._room -= size
                    folder = folder.rename(self.folder / case.digest)
                    self._kept[case.digest] = folder
            yield folder

    def close(self) -> None:
        self._open.close()
