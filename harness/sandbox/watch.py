"""Holding a process group to its limits. For the warm process, which has a single thread."""

import os
import resource
import signal
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from harness.sandbox.limits import MIB, Limits

_TICK_SECONDS = 0.05
_LEAST_FILE_BYTES = 4096


def limit_self(limits: Limits) -> None:
    """The limits that the kernel keeps for each process, between ticks too."""
    wanted = {resource.RLIMIT_CORE: 0, resource.RLIMIT_FSIZE: limits.file_bytes}
    if sys.platform == "linux":
        wanted[resource.RLIMIT_DATA] = limits.memory_bytes
    for kind, amount in wanted.items():
        with suppress(ValueError):  # a stricter limit is in force already
            resource.setrlimit(kind, (amount, amount))


class Watch:
    """Waits for one process, and ends its whole group when it exits or passes a limit."""

    def __init__(self, limits: Limits, outputs: Sequence[int], writable: Sequence[str]) -> None:
        self._limits, self._outputs, self._writable = limits, outputs, writable
        self._disk_before = disk_used(writable)
        self._deadline = time.monotonic() + limits.seconds
        self._owner = os.getppid()
        self._stopped: str | None = None

    def wait(self, pid: int) -> tuple[int, str | None]:
        """The exit status, and the limit that was passed, if any."""
        signal.signal(signal.SIGALRM, lambda *_: self._tick(pid))
        signal.setitimer(signal.ITIMER_REAL, _TICK_SECONDS)
        try:
            _, status = os.waitpid(pid, 0)
        finally:
            signal.signal(signal.SIGALRM, signal.SIG_IGN)
            _end(pid)
        return os.waitstatus_to_exitcode(status), self._stopped or self._printed_too_much()

    def _tick(self, pid: int) -> None:
        if os.getppid() != self._owner:
            raise BrokenPipeError("nobody is left to read the result")
        self._stopped = self._stopped or self._printed_too_much() or self._used_too_much(pid)
        if self._stopped:
            _end(pid)
        signal.setitimer(signal.ITIMER_REAL, _TICK_SECONDS)

    def _printed_too_much(self) -> str | None:
        most = self._limits.output_bytes
        over = any(os.fstat(output).st_size > most for output in self._outputs)
        return f"printed over {most:,} bytes" if over else None

    def _used_too_much(self, group: int) -> str | None:
        limits, memory = self._limits, _memory_by_process(group)
        if time.monotonic() > self._deadline:
            return f"ran over {limits.seconds:g} s"
        if len(memory) > limits.processes:
            return f"started over {limits.processes} processes"
        if sum(memory) > limits.memory_bytes:
            return f"used over {limits.memory_bytes / MIB:g} MiB of memory"
        if disk_used(self._writable) - self._disk_before > limits.file_bytes:
            return f"wrote over {limits.file_bytes / MIB:g} MiB"
        return None


def _end(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):  # macOS says the latter of dead groups
        os.killpg(group, signal.SIGKILL)


def _memory_by_process(group: int) -> list[int]:
    sizes = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # it has just ended
            if os.getpgid(int(process.name)) == group:
                pages = int((process / "statm").read_bytes().split()[1])
                sizes.append(pages * resource.getpagesize())
    return sizes


def disk_used(folders: Sequence[str]) -> int:
    total = 0
    for folder in folders:
        for parent, subfolders, files in os.walk(folder):
            for name in subfolders + files:
                with suppress(OSError):  # it has just been removed
                    total += max(os.lstat(f"{parent}/{name}").st_size, _LEAST_FILE_BYTES)
    return total
