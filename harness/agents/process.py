"""Running another agent's process, which needs the network and so is not in our sandbox."""

import os
import signal
import subprocess
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

from dev_splits.disk import require_room
from dev_splits.errors import RunError
from dev_splits.janitor import if_killed
from harness.models.secrets import without_keys

MOST_OUTPUT = 64 * 2**20


@dataclass(frozen=True)
class Exited:
    status: int | None  # None where time ran out
    stdout: str
    stderr: str


def run_process(
    argv: Sequence[str], stdin: Path, cwd: Path, environment: Mapping[str, str], timeout: float
) -> Exited:
    """Run to the end or the timeout, and leave no child of it running."""
    with stdin.open("rb") as given, TemporaryFile() as stdout, TemporaryFile() as stderr:
        try:
            process = subprocess.Popen(
                argv,
                stdin=given,
                stdout=stdout,
                stderr=stderr,
                cwd=cwd,
                env={**os.environ, "PWD": str(cwd), **environment},
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            raise RunError(
                f"the agent could not be started: {error}. A long or binary prompt cannot be an "
                "argument, and needs {prompt_file} or standard input"
            ) from None
        try:
            with if_killed('kill -s KILL -- "-$1"', process.pid):  # or it would go on spending
                status = process.wait(timeout)
        except subprocess.TimeoutExpired:
            status = None
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        require_room(cwd.parent)
        return Exited(status, _printed(stdout), _printed(stderr))


def _printed(file: IO[bytes]) -> str:
    if file.seek(0, os.SEEK_END) > MOST_OUTPUT:
        raise RunError(f"the agent printed over {MOST_OUTPUT >> 20} MiB")
    file.seek(0)
    return without_keys(file.read().decode("utf-8", errors="replace"))


@contextmanager
def home_without(hidden: Collection[str]) -> Iterator[dict[str, str]]:
    """An environment whose home links to all but these paths, so logins work and are not copied."""
    if not any((Path.home() / path).exists() for path in hidden):
        yield {}
        return
    cache = Path.home() / ".cache"  # Codex refuses a home under the system's temporary folder
    cache.mkdir(exist_ok=True)
    with TemporaryDirectory(prefix="skillratchet-", dir=cache) as home:
        _mirror(Path.home(), Path(home), hidden)
        yield {"HOME": home}


def _mirror(source: Path, target: Path, hidden: Collection[str]) -> None:
    target.mkdir(exist_ok=True)
    for entry in source.glob("*"):
        below = [path.partition("/")[2] for path in hidden if path.startswith(f"{entry.name}/")]
        if below and entry.is_dir():
            _mirror(entry, target / entry.name, below)
        elif entry.name not in hidden:
            (target / entry.name).symlink_to(entry)
