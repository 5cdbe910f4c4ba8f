"""Every file, server and process that these tests aim at is one that they made."""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from harness.cache import Cache
from harness.checks import CheckRunner
from harness.sandbox.command import run_confined
from harness.sandbox.limits import MIB, Limits
from tests.support.checks import check, pool

pytestmark = pytest.mark.usefixtures("sandbox")
linux = pytest.mark.skipif(sys.platform != "linux", reason="a rule of the Linux sandbox")
CASE = pool("1", files={"input.txt": "given"})


def python(code, **options):
    return run_confined([sys.executable, "-c", code], **options)


def error_of(checks, code):
    return checks.run(CASE, [check(code)]).errors.get("probe", "")


def running(pid):
    status = Path(f"/proc/{pid}/stat")
    for _ in range(200):
        try:
            if status.read_text(encoding="utf-8").split()[2] == "Z":
                return False
        except OSError:
            return False
        time.sleep(0.01)
    return True


def test_a_check_reads_its_task_and_writes_its_scratch(checks):
    code = """
    Path("note").write_text((task / "workspace/input.txt").read_text())
    say(value=Path("note").read_text())
    """
    assert checks.run(CASE, [check(code)]).findings[0].value == "given"
    later = checks.run(CASE, [check("say(value=os.listdir())")])
    assert later.findings[0].value == "[]"


@pytest.mark.parametrize(
    "attempt",
    [
        "open(outside).read()",
        "os.listdir(outside.parent)",
        "os.symlink(outside, 'link'); open('link').read()",
        "open(outside, 'a')",
        "os.truncate(outside, 0)",
        "os.open(outside, os.O_RDONLY | os.O_TRUNC)",
        "outside.unlink()",
        "os.listdir(task.parent)",
        "os.listdir(Path(__file__).parents[2])",
        "(task / 'workspace/input.txt').write_text('changed')",
        "(task / 'workspace/new').touch()",
        "Path(__file__).write_text('')",
    ],
)
def test_a_check_is_kept_from_scores_and_from_changing_its_inputs(checks, tmp_path, attempt):
    scores = tmp_path / "tasks.jsonl"
    scores.write_text('{"score": 1}', encoding="utf-8")
    assert "PermissionError" in error_of(checks, f"outside = Path({str(scores)!r})\n{attempt}")
    assert scores.read_text(encoding="utf-8") == '{"score": 1}'


def test_a_check_cannot_read_another_task_that_it_knows_the_path_of(checks):
    other = pool("another task")
    checks.run(other, [check("pass")])
    code = f"open(task.with_name({other.digest!r}) / 'spec/task.md')"
    assert "PermissionError" in error_of(checks, code)


def test_the_checkout_is_closed_but_for_the_packages_that_tools_need():
    result = python(f"import harness.artifacts, openpyxl; print('ok'); open({__file__!r})")
    assert result.stdout == "ok\n"
    assert "PermissionError" in result.stderr


def test_no_key_or_locale_is_inherited(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "made-up-key")
    monkeypatch.setenv("LC_ALL", "POSIX")
    monkeypatch.setenv("PYTHONHASHSEED", "7")
    code = (
        "say(value=dict(os.environ), evidence=[sys.flags.hash_randomization, sys.stdout.encoding])"
    )
    with CheckRunner(Cache()) as checks:
        [finding] = checks.run(CASE, [check(code)]).findings
    assert "made-up-key" not in finding.value + run_confined(["env"]).stdout
    assert finding.evidence == '[0, "utf-8"]'


@linux
def test_other_processes_can_be_neither_read_nor_signalled(checks):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, env={"KEY": "made-up"}) as other:
        for attempt in (
            f"open('/proc/{other.pid}/environ').read()",
            f"os.kill({other.pid}, 15)",
            f"import resource; resource.prlimit({other.pid}, resource.RLIMIT_NOFILE, (1, 1))",
            f"os.setpriority(os.PRIO_PROCESS, {other.pid}, 19)",
            "os.kill(os.getppid(), 0)",
        ):
            assert "PermissionError" in error_of(checks, attempt)
        assert other.poll() is None


@pytest.mark.parametrize("family", ["AF_INET", "AF_UNIX"])
@pytest.mark.parametrize("kind", ["SOCK_STREAM", "SOCK_DGRAM"])
def test_no_server_can_be_reached(checks, tmp_path_factory, family, kind):
    with socket.socket(getattr(socket, family), getattr(socket, kind)) as server:
        local = str(tmp_path_factory.mktemp("s") / "s")
        server.bind(("127.0.0.1", 0) if family == "AF_INET" else local)
        server.setblocking(False)
        if kind == "SOCK_STREAM":
            server.listen()
        send = "connect(" if kind == "SOCK_STREAM" else "sendto(b'x', "
        code = f"from socket import *; socket({family}, {kind}).{send}{server.getsockname()!r})"
        assert "PermissionError" in error_of(checks, code)
        assert "PermissionError" in python(code).stderr
        with pytest.raises(BlockingIOError):
            server.accept() if kind == "SOCK_STREAM" else server.recv(1)


def test_modes_and_times_of_files_stay_as_they_were(tmp_path):
    file = tmp_path / "mine"
    file.touch(0o600)
    before = file.stat()
    for change in ("chmod(f, 0o777)", "utime(f, (0, 0))", "fchmod(os.open(f, 0), 0o777)"):
        python(f"import os; f = {str(file)!r}; os.{change}", readable=[tmp_path])
    assert (file.stat().st_mode, file.stat().st_ctime_ns) == (before.st_mode, before.st_ctime_ns)


def test_a_command_copies_from_a_readable_folder_to_a_writable_one(tmp_path):
    given, out = tmp_path / "茶 in", tmp_path / "out"
    given.mkdir(), out.mkdir()
    (given / "a").write_text("茶", encoding="utf-8")
    script = 'cp -p "$0/a" b && cat b; echo x > "$0/a" || exit 3'
    result = run_confined(
        ["sh", "-c", script, str(given)], readable=[given], writable=[out], cwd=out
    )
    assert (result.status, result.stdout) == (3, "茶")
    assert (out / "b").read_bytes() == (given / "a").read_bytes() == "茶".encode()


def test_a_missing_program_is_named():
    result = run_confined(["no-such-program"])
    assert (result.status, "no-such-program" in result.stderr) == (127, True)


@pytest.mark.parametrize(
    ("script", "limits", "cause"),
    [
        ("sleep 60", Limits(seconds=0.1), "ran over 0.1 s"),
        ("seq 9999; sleep 60", Limits(output_bytes=100), "printed over 100 bytes"),
        ("for n in 1 2 3; do seq 99999 > $n; done; sleep 60", Limits(file_bytes=MIB), "wrote over"),
        pytest.param(
            "for n in 1 2 3 4; do sleep 60 & done; wait", Limits(processes=3), "over 3", marks=linux
        ),
    ],
)
def test_limits_stop_a_command(script, limits, cause):
    result = run_confined(["sh", "-c", script], limits=limits)
    assert cause in result.stopped
    assert len(result.stdout) <= limits.output_bytes


@linux
def test_memory_is_limited():
    limits = Limits(memory_bytes=64 * MIB)
    assert "MemoryError" in python("bytearray(1 << 27)", limits=limits).stderr
    shared = (
        "import mmap, time; m = mmap.mmap(-1, 1 << 27); m[::4096] = bytes(1 << 15); time.sleep(60)"
    )
    assert "memory" in python(shared, limits=limits).stopped


@linux
def test_no_child_outlives_its_command():
    code = "from subprocess import *; print(Popen(['sleep', '60'], start_new_session=True).pid)"
    assert not running(int(python(code).stdout))


@linux
def test_killing_the_program_ends_its_checks_and_removes_its_copies(tmp_path):
    program = """
from harness.cache import Cache
from harness.checks import CheckRunner
from tests.support.checks import check, pool
spin = check("Path(f'pid-{os.getpid()}').touch()\\nwhile True: pass")
CheckRunner(Cache()).run(pool("1"), [spin])
"""
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    root = Path(__file__).parents[2]
    with subprocess.Popen([sys.executable, "-c", program], env=environment, cwd=root) as owner:
        while not (marks := list(tmp_path.glob("*/scratch/pid-*"))):
            assert owner.poll() is None
            time.sleep(0.02)
        owner.kill()
    assert not running(int(marks[0].name.removeprefix("pid-")))
    for _ in range(200):
        if any(tmp_path.iterdir()):
            time.sleep(0.02)
    assert not any(tmp_path.iterdir())


@linux
def test_a_kernel_without_landlock_is_named_with_the_fix():
    program = """
import ctypes, errno
from harness.sandbox import landlock, seccomp as s
code = s._op(s._LOAD, 0) + s._if_any([landlock._CREATE_RULESET], s._fail(errno.ENOSYS)) + s._ALLOW
landlock.call("prctl", landlock._SET_NO_NEW_PRIVS, 1, 0, 0, 0)
s.enforce(ctypes.create_string_buffer(code, len(code)))
from harness.sandbox.command import run_confined
run_confined(["true"])
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, encoding="utf-8")
    assert "There is no sandbox here" in result.stderr
    assert "Landlock enabled" in result.stderr
