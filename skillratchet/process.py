"""What a command may change in a process of its own, and the Python API may not."""

import gc
import os
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from dev_splits.errors import Paused
from dev_splits.janitor import temporary_folder


@contextmanager
def own_process() -> Iterator[None]:
    """File names are UTF-8, Ctrl-C twice ends it at once, and no temporary file outlives it."""
    if sys.getfilesystemencoding() != "utf-8":
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # else it is to be ignored
        signal.signal(signal.SIGINT, _interrupt)
    gc.set_threshold(50_000)  # tasks live to the end, and walking them often is slow
    with temporary_folder() as folder:
        tempfile.tempdir = str(folder)
        try:
            yield
        finally:
            tempfile.tempdir = None


def _interrupt(*_: object) -> None:
    signal.signal(signal.SIGINT, lambda *_: os._exit(Paused.exit_status))
    os.write(2, b"\nFinishing the runs in flight. Ctrl-C again gives them up.\n")
    raise KeyboardInterrupt
