"""The warm process: it forks a confined child for each job that it reads from stdin.

It starts with a fixed environment and is told only paths. What children print passes through
mapped files, never its heap, so a child inherits no key, no score and nothing of another task.
"""

import gc
import json
import mmap
import os
import signal
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO, NoReturn

from harness.sandbox import landlock, script, seatbelt, seccomp
from harness.sandbox.limits import Job, Limits
from harness.sandbox.watch import Watch, limit_self

_CANNOT_RUN = 127


class Server:
    def __init__(self, root: Path, system: list[str]) -> None:
        self._system = system
        self._root = root
        self._scratch = os.environ["TMPDIR"]
        self._stdout, self._stderr, self._fault = (tempfile.mkstemp(dir=root)[0] for _ in range(3))

    def serve(self, requests: BinaryIO, replies: int) -> None:
        for line in requests:
            for fields in json.loads(line):
                job = Job(**fields | {"limits": Limits(**fields["limits"])})
                self._reply(replies, job.limits, *self._run(job))

    def _run(self, job: Job) -> tuple[int, str | None]:
        action: Callable[[], int] = partial(_execute, job.argv)
        if job.script:
            action = partial(script.run, script.prepare(job.argv[0]), job.argv)
        writable = [self._scratch, *job.writable]
        watch = Watch(job.limits, [self._stdout, self._stderr], writable)
        gc.freeze()  # a collection in the child would copy every page
        pid = os.fork()
        if pid == 0:
            self._child(job, writable, action)
        result = watch.wait(pid)
        self._empty_scratch()
        return result

    def _child(self, job: Job, writable: list[str], action: Callable[[], int]) -> NoReturn:
        status = 1
        try:
            try:
                os.setsid()
                os.chdir(job.cwd or self._scratch)
                os.dup2(self._stdout, 1)
                os.dup2(self._stderr, 2)
                limit_self(job.limits)
                if job.confined:
                    _confine(self._system + job.readable, [*writable, os.devnull])
            except Exception as error:
                os.write(self._fault, str(error).encode())
                raise
            os.closerange(3, 256)
            status = action()
        finally:
            os._exit(status & 0xFF)

    def _empty_scratch(self) -> None:
        scratch = Path(self._scratch)
        if any(scratch.iterdir()):
            with tempfile.TemporaryDirectory(dir=self._root) as doomed:  # copes with locked folders
                scratch.rename(Path(doomed, "scratch"))
            scratch.mkdir()

    def _reply(self, replies: int, limits: Limits, status: int, stopped: str | None) -> None:
        files = (self._stdout, self._stderr, self._fault)
        sizes = [min(os.fstat(file).st_size, limits.output_bytes) for file in files]
        os.write(replies, json.dumps([status, stopped, sizes]).encode() + b"\n")
        for file, size in zip(files, sizes, strict=True):
            if size:
                with mmap.mmap(file, size) as content:
                    os.write(replies, content)
                os.ftruncate(file, 0)
            os.lseek(file, 0, os.SEEK_SET)


def _confine(readable: list[str], writable: list[str]) -> None:
    if sys.platform == "darwin":
        seatbelt.enforce(seatbelt.profile(readable, writable))
    else:
        landlock.enforce(readable, writable)
        seccomp.enforce(seccomp.program())


def _execute(argv: list[str]) -> int:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    try:
        os.execvp(argv[0], argv)
    except (OSError, ValueError) as error:
        print(f"{argv[0]}: {error}", file=sys.stderr, flush=True)
        return _CANNOT_RUN


def main(root: Path, system: list[str]) -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with suppress(OSError):  # built once for all children, who report it if it cannot be
        seccomp.program()
    with suppress(BrokenPipeError):
        Server(root, system).serve(requests, replies)


if __name__ == "__main__":
    main(Path.cwd(), json.loads(sys.argv[1]))
