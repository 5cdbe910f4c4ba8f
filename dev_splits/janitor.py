"""Cleaning up after this process, even when it is killed."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def if_killed(script: str, argument: object) -> Iterator[None]:
    """Run a shell script, with the argument as $1, if this process dies within the block."""
    # The read fails when we die. It is in a subshell, since Ray kills a worker's own children.
    with subprocess.Popen(
        ["/bin/sh", "-c", f"(read -r _ || {{ {script}; }}); :", "janitor", str(argument)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as janitor:
        try:
            yield
        finally:
            janitor.communicate(b"\n")


@contextmanager
def temporary_folder(parent: Path | None = None) -> Iterator[Path]:
    """One that a kill does not leave behind. Its writers get a second to end first."""
    folder = Path(parent or tempfile.gettempdir(), f"skillratchet-{os.urandom(6).hex()}")
    with if_killed('sleep 1; rm -rf -- "$1"', folder):
        folder.mkdir(mode=0o700)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
