"""Running one command in the sandbox."""

from collections.abc import Sequence
from pathlib import Path

from dev_splits.errors import SkillratchetError
from harness.sandbox.limits import Completed, Job, Limits
from harness.sandbox.probe import sandbox_problem
from harness.sandbox.worker import Worker

_DEFAULT_LIMITS = Limits()


def run_confined(
    argv: Sequence[str],
    *,
    readable: Sequence[Path] = (),
    writable: Sequence[Path] = (),
    cwd: Path | None = None,
    limits: Limits = _DEFAULT_LIMITS,
) -> Completed:
    """Run a command that can reach these folders, the installed programs and nothing else.

    A private scratch folder is its HOME, its TMPDIR and by default its working folder.
    """
    if problem := sandbox_problem():
        raise SkillratchetError(problem)
    job = Job(
        list(argv),
        [str(path.resolve()) for path in readable],
        [str(path.resolve()) for path in writable],
        limits,
        cwd=str(cwd.resolve()) if cwd else None,
    )
    with Worker() as worker:
        return worker.run([job])[0]
