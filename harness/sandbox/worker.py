"""The handle on one warm process."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import IO, Self, cast

from dev_splits.disk import require_room
from dev_splits.errors import RunError
from dev_splits.janitor import temporary_folder
from harness.sandbox import system
from harness.sandbox.limits import Completed, Job

_readable_paths = cache(system.readable_paths)


class Worker:
    """Runs jobs one after another. For one thread at a time."""

    def __init__(self) -> None:
        require_room(Path(tempfile.gettempdir()))
        self._open = ExitStack()
        root = self._open.enter_context(temporary_folder())
        packages, self.scratch = root / "packages", root / "scratch"
        system.link_packages(packages)
        self.scratch.mkdir()
        paths = json.dumps([packages, *_readable_paths()], default=str)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "harness.sandbox.warm", paths],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=root,
            env=system.environment(packages, self.scratch),
            start_new_session=True,
        )
        self._requests = cast(IO[bytes], self._process.stdin)
        self._replies = cast(IO[bytes], self._process.stdout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def run(self, jobs: Sequence[Job]) -> list[Completed]:
        """Raises RunError where the machine, not a job, is at fault; the worker is then spent."""
        try:
            self._requests.write(json.dumps(jobs, default=vars).encode() + b"\n")
            self._requests.flush()
            return [self._reply() for _ in jobs]
        except (OSError, ValueError) as error:
            raise RunError("the sandbox's process ended unexpectedly") from error
        finally:
            require_room(self.scratch.parent)

    def _reply(self) -> Completed:
        status, stopped, sizes = json.loads(self._replies.readline())
        parts = [self._replies.read(size) for size in sizes]
        if [len(part) for part in parts] != sizes:
            raise ValueError("the reply is cut short")
        stdout, stderr, fault = (part.decode("utf-8", "replace") for part in parts)
        if fault:
            raise RunError(f"the sandbox could not be set up: {fault}")
        return Completed(status, stdout, stderr, stopped)

    def close(self) -> None:
        """End the warm process, and with it any job still running."""
        self._process.terminate()
        self._process.wait()
        with suppress(BrokenPipeError):
            self._requests.close()
        self._replies.close()
        self._open.close()
