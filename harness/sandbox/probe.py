"""Whether this machine can confine a process, found by trying."""

import sys
import tempfile
from functools import cache

from dev_splits.errors import RunError
from harness.sandbox.limits import Job, Limits
from harness.sandbox.worker import Worker

_FIX = (
    "Use macOS, or Linux 5.13 or later on x86-64 or ARM64 with Landlock enabled (add landlock to "
    "the kernel's lsm= list; in a container, allow the landlock_* and seccomp system calls)."
)
_TRY_READING = """
import sys
try:
    open(sys.argv[1])
except PermissionError:
    print("confined")
"""


@cache
def sandbox_problem() -> str | None:
    """None where the sandbox works; otherwise the cause and the fix."""
    with tempfile.NamedTemporaryFile() as outside, Worker() as worker:
        argv = [sys.executable, "-c", _TRY_READING, outside.name]
        try:
            [result] = worker.run([Job(argv, [], [], Limits())])
        except RunError as error:
            return f"There is no sandbox here: {error}. {_FIX}"
    if result.stdout.strip() == "confined":
        return None
    cause = result.stopped or result.stderr.strip() or "a confined process read an outside file"
    return f"The sandbox does not work here: {cause}. {_FIX}"
