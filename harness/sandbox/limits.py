"""What confined code is to run and may use, and how its run ended."""

from dataclasses import dataclass

MIB = 1 << 20


@dataclass(frozen=True)
class Limits:
    seconds: float = 60
    memory_bytes: int = 2048 * MIB
    output_bytes: int = MIB  # for each of stdout and stderr
    file_bytes: int = 256 * MIB  # for one file, and for all that is added to writable folders
    processes: int = 64


@dataclass(frozen=True)
class Completed:
    status: int  # negative for a signal
    stdout: str
    stderr: str
    stopped: str | None = None  # the limit that ended it


@dataclass(frozen=True)
class Job:
    """One process to run, in the plain terms that the warm process reads."""

    argv: list[str]
    readable: list[str]
    writable: list[str]
    limits: Limits
    cwd: str | None = None  # by default, its scratch folder
    script: bool = False  # argv[0] is a Python file, to run without starting Python again
    confined: bool = True
