"""`--executor ray` on a real cluster of local processes, which cannot see the driver's files."""

import os
import shutil
import sys
import threading
from contextlib import closing
from importlib.util import find_spec
from unittest.mock import patch

import pytest

from dev_splits.files import read_tree
from harness.cache import Cache
from harness.models.meter import Meter
from tests.support import real_runs
from tests.support.cli import cli
from tests.support.model_server import ModelServer

pytestmark = pytest.mark.skipif(find_spec("ray") is None, reason="needs Ray")

NODES = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system: bind to loopback alone
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_AUTH_MODE": "disabled",  # or a token would be written in the user's home
}
QUICK_TO_NOTICE = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 500}


@pytest.fixture(scope="module")
def cluster():
    """Ray's API server is left out: it asks cloud metadata services, whatever the settings say."""
    with patch.dict(os.environ, NODES | {"OPENAI_API_KEY": "the-workers-key"}):
        from ray.cluster_utils import Cluster

        with patch("ray._private.node.Node.start_api_server"):
            nodes = Cluster(enable_token_auth=False)
            quiet = {"include_dashboard": False, "include_log_monitor": False, "no_monitor": True}
            nodes.add_node(num_cpus=0, _system_config=QUICK_TO_NOTICE, **quiet)
        try:
            assert nodes.address.startswith("127.0.0.1:")
            nodes.add_node(num_cpus=1, **quiet)
            yield nodes
        finally:
            nodes.shutdown()


@pytest.fixture
def on_ray(cluster, tmp_path):
    """Starts a command in `tmp_path/files`, which it knows by a path that only it can follow."""
    files, private = tmp_path / "files", tmp_path / "private"
    private.mkdir()
    real_runs.write_library(files / "human")
    within = (*real_runs.mounted("--bind", files, private), "env", "-C", private)
    environment = {"RAY_ADDRESS": cluster.address, "OPENAI_API_KEY": "the-drivers-key"}
    return lambda *command: real_runs.start(
        *command, "--executor", "ray", "--json", within=within, **environment
    )


def test_a_study_equals_the_local_one(on_ray, tmp_path, monkeypatch):
    monkeypatch.chdir(real_runs.write_pools(tmp_path / "files", 40).parent)
    command = ("study", "tasks.jsonl", "--human", "human", "--out")
    board = real_runs.result(on_ray(*command, "far"))
    assert board == cli(*command, "near", "--json").json
    assert board["arms"]["A"]["score"] < board["arms"]["B"]["score"] == 1


def verifying(server):
    options = (*real_runs.with_model(server), "--max-tokens", 100, "--workers", 2)
    return ("verify", "tasks.jsonl", "--library", "human", *options, "--out", "out")


def delivered(folder):
    return read_tree(folder / "out" / "verified")


def test_a_lost_node_costs_only_its_calls_in_flight(cluster, on_ray, tmp_path, monkeypatch):
    monkeypatch.chdir(real_runs.write_pools(tmp_path / "files", 6).parent)
    shutil.copytree(tmp_path / "files", tmp_path / "near")
    stuck, replaced, ended = threading.Event(), threading.Event(), threading.Event()

    def script(seen):
        if len(server.requests) > 4 and not replaced.is_set():
            stuck.set()
            ended.wait()  # a worker can outlive its node long enough to take a reply
        return real_runs.verifier(seen)

    with ModelServer(script) as server:
        process = on_ray(*verifying(server))
        try:
            real_runs.until(lambda: stuck.is_set() or process.poll() is not None)
            [lost] = cluster.worker_nodes
            cluster.add_node(num_cpus=1)
            cluster.remove_node(lost, allow_graceful=False)
            replaced.set()
            far, paid = real_runs.result(process), len(server.requests)
        finally:
            ended.set()
        keys = {seen.headers["authorization"] for seen in server.requests}
        assert keys == {"Bearer the-workers-key"}
        assert cli(*verifying(server)).status == 0 and len(server.requests) == paid

        monkeypatch.chdir(tmp_path / "near")
        near = cli(*verifying(server), "--json").json
        needed = len(server.requests) - paid
    assert needed < paid <= needed + 4  # two tasks, with two investigators each
    assert far["spend"] == {stage: pytest.approx(own) for stage, own in near["spend"].items()}
    assert delivered(tmp_path / "files") == delivered(tmp_path / "near")


def test_the_ceiling_holds_across_workers(on_ray, tmp_path):
    real_runs.write_pools(tmp_path / "files", 40)
    with ModelServer(real_runs.verifier) as server:
        process = on_ray(*verifying(server), "--max-cost", 0.02)
        _, err = process.communicate()
    assert process.returncode == 3 and "--max-cost 0.02 is reached" in err
    with closing(Cache(tmp_path / "files" / "out" / "cache.sqlite")) as cache:
        spent = Meter(cache).total()
    assert spent.calls == len(server.requests) and 0 < spent.dollars <= 0.02


def test_an_agents_command_is_sampled_on_the_workers(on_ray, tmp_path):
    real_runs.write_pools(tmp_path / "files", 2)
    script = "print(open('账本.txt', encoding='utf-8').read().split()[-1])"
    options = ("--run-cmd", f'{sys.executable} -c "{script}"', "--rollouts", 2, "--workers", 1)
    real_runs.result(on_ray("data", "sample", "tasks.jsonl", "--out", "more.jsonl", *options))
    summary = cli("data", "check", tmp_path / "files" / "more.jsonl", "--json").json
    assert (summary["rollouts"], summary["single"]) == (10, pytest.approx(0.7))


def test_the_inbox_is_refused(tmp_path):
    tasks = real_runs.write_pools(tmp_path, 2)
    ran = cli("verify", tasks, "--out", tmp_path / "out", "--executor", "ray", "--agent", "inbox")
    assert ran.status == 2 and "--executor local" in ran.err
