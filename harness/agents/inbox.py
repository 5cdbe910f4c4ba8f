"""Jobs left as folders, for any agent or person to answer between runs."""

import re
from pathlib import Path

from dev_splits.errors import Waiting
from dev_splits.files import staged_folder, write_tree
from harness.agents.folders import take_back
from harness.agents.handout import ABOUT, ERROR, FORMAT, REPLY, handout, read_back
from harness.agents.job import OUT, Job, Played
from harness.models.keyed_lock import KeyedLock
from harness.models.meter import UNREPORTED
from harness.models.replies import Malformed, Reply
from harness.tab import charge

REJECTED = "reply.rejected.json"


class Inbox:
    """A job's folder is named by its role and a hash, which tell nothing about the task."""

    identity = f"inbox {FORMAT}"

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._turn = KeyedLock()

    def pending(self) -> list[Path]:
        """The folders that have no reply yet."""
        jobs = (about.parent for about in self.folder.glob(f"[!.]*/{ABOUT}"))
        return sorted(folder for folder in jobs if not (folder / REPLY).exists())

    def play(self, job: Job[Reply]) -> Played[Reply]:
        role = re.sub(r"\W+", "-", job.role)
        folder = self.folder / f"{role}-{job.digest[:16]}"
        with self._turn(folder.name):
            if not folder.exists():
                _hand_out(job, folder)
            if not (folder / REPLY).exists():
                raise Waiting(f"{folder} awaits its {REPLY}")
            try:
                played = _take_reply(job, folder)
            except Malformed as error:
                _reject(folder, error)
                raise Waiting(f"{folder} awaits a corrected reply. {error}") from None
            (folder / ERROR).unlink(missing_ok=True)
            charge(UNREPORTED)
            return played


def _hand_out(job: Job[Reply], folder: Path) -> None:
    with staged_folder(folder) as partial:
        write_tree(partial, handout(job))
        if job.draft is not None:
            (partial / OUT).mkdir(exist_ok=True)


def _take_reply(job: Job[Reply], folder: Path) -> Played[Reply]:
    left = take_back(folder)
    if REPLY not in left:
        raise Malformed(f"{REPLY}: it must be a plain file, not a link")
    return read_back(job, left)


def _reject(folder: Path, problem: Malformed) -> None:
    note = (
        f"{problem}\nThe reply was moved to {REJECTED}. Put this right, and write {REPLY} again.\n"
    )
    (folder / ERROR).unlink(missing_ok=True)  # never write through a link
    (folder / ERROR).write_text(note, encoding="utf-8")
    (folder / REPLY).replace(folder / REJECTED)
