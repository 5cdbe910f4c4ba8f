"""kill -9 and Ctrl-C, sent to real processes."""

import os
import signal
import sys
import threading

import pytest

from benchmarks.kills import kill_studies
from tests.support import real_runs
from tests.support.cli import cli
from tests.support.model_server import ModelServer


def test_a_killed_study_ends_as_an_undisturbed_one(tmp_path):
    tally = kill_studies(tmp_path, kills=2, with_model=True)
    assert tally.kills == 2 and tally.calls > 100


def test_a_kill_ends_the_agents_command_and_removes_its_folder(tmp_path):
    tasks, temporary = real_runs.write_pools(tmp_path, 1), tmp_path / "tmp"
    temporary.mkdir()
    agent = f"{sys.executable} -c 'import time; time.sleep(60)' {{folder}}/agent"
    command = ("data", "sample", tasks, "--out", tmp_path / "new.jsonl", "--run-cmd", agent)
    with real_runs.start(*command, "--rollouts", 1, TMPDIR=temporary) as process:
        real_runs.until(lambda: len(real_runs.processes_naming(temporary)) > 2)
        real_runs.until(lambda: b"/agent" in b"".join(real_runs.processes_naming(temporary)))
        process.kill()
    real_runs.until(lambda: not real_runs.processes_naming(temporary), seconds=20)
    assert not list(temporary.iterdir())


@pytest.fixture
def held(tmp_path):
    """`verify`, with Ctrl-C pressed once while the server holds two tasks' first calls."""
    release = threading.Event()
    with ModelServer(lambda seen: release.wait() and real_runs.verifier(seen)) as server:
        tasks = real_runs.write_pools(tmp_path, 6)
        options = (*real_runs.with_model(server), "--workers", 2, "--library", "empty")
        command = ("verify", tasks, "--out", tmp_path / "out", *options)
        with real_runs.start(*command, within=("env", "--default-signal=INT")) as process:
            try:
                real_runs.until(lambda: server.in_flight >= 2)
                os.killpg(process.pid, signal.SIGINT)
                assert any("Ctrl-C again" in line for line in process.stderr)
                yield process, command, server, release
            finally:
                release.set()


def test_ctrl_c_keeps_the_runs_in_flight(held, tmp_path):
    process, command, server, release = held
    release.set()
    assert process.wait() == 3 and "Run the same command" in process.stderr.read()
    assert len(list((tmp_path / "out" / "verified").iterdir())) == 2
    assert cli(*command).status == 0
    assert len({seen.text for seen in server.requests}) == len(server.requests)


def test_a_second_ctrl_c_does_not_wait(held):
    process, *_ = held
    os.killpg(process.pid, signal.SIGINT)
    assert process.wait(30) == 3 and "Traceback" not in process.stderr.read()


def test_a_second_process_is_turned_away_and_a_dead_one_holds_nothing(held):
    process, command, _, release = held
    assert "another skillratchet process" in cli(*command).err
    process.kill()
    process.wait()
    release.set()
    assert cli(*command).status == 0
