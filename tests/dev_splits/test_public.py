import hashlib
import json
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from dev_splits.errors import BadInput, SkillratchetError
from dev_splits.files import write_tree
from dev_splits.graders.choose import grader_for
from dev_splits.load import load_tasks
from dev_splits.public import get
from dev_splits.summary import summarise
from tests.support.task_files import scores

LINE = {
    "question_id": "q",
    "question": "Change?",
    "table": "9 | 2",
    "text": "Notes",
    "answer": 777,
    "scale": "million",
    "derivation": "gold working",
    "generated": ["ans = 7"],
    "pred_answer": 7,
    "pred_scale": "million",
}
UPSTREAM = "own/repo/abc/out/a+b.jsonl"


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A one-file set, pinned and served on loopback."""
    content = json.dumps(LINE).encode()
    pin = [
        "tatqa_s0_x.jsonl",
        "own/repo",
        "abc",
        "out/a+b.jsonl",
        hashlib.sha256(content).hexdigest(),
    ]
    manifest = "file\trepo\tcommit\tupstream_path\tsha256\n" + "\t".join(pin)
    write_tree(tmp_path, {UPSTREAM: content, "tatqa.tsv": manifest.encode()})
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(get, "HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(get, "MANIFESTS", tmp_path)
        yield tmp_path
        server.shutdown()


def test_a_download_keeps_the_gold_answer_in_the_reference_alone(served):
    get.write_public_set("tatqa", served / "t.jsonl")
    (task,) = load_tasks(served / "t.jsonl")
    assert (task.reference, scores([task])) == ("777 million", {"q": [0]})
    assert task.inputs() == {"table.txt": b"9 | 2", "text.md": b"Notes"}
    assert (task.rollouts[0].answer, task.rollouts[0].trajectory) == ("7 million", "ans = 7")


def test_a_changed_or_missing_file_writes_nothing(served):
    out = served / "t.jsonl"
    write_tree(served, {UPSTREAM: b"{}", "tatqa_s0_x.jsonl": b"{}"})
    with pytest.raises(SkillratchetError, match="pinned hash"):
        get.write_public_set("tatqa", out)
    with pytest.raises(BadInput, match="hash differs"):
        get.write_public_set("tatqa", out, served)
    (served / UPSTREAM).unlink()
    with pytest.raises(SkillratchetError, match=r"404.*--from"):
        get.write_public_set("tatqa", out)
    assert not out.exists()


@pytest.mark.parametrize(
    ("name", "size", "figures"),
    [
        ("tatqa", (1667, 8335), (0.596, 0.732, 0.858)),
        ("spider", (972, 14580), (0.788, 0.841, 0.96)),
    ],
)
def test_the_real_pools_match_their_reference_figures(shared, tmp_path, name, size, figures):
    get.write_public_set(name, tmp_path / "t.jsonl", shared / "data" / name)
    tasks = load_tasks(tmp_path / "t.jsonl")
    summary = summarise(tasks)
    assert (summary.tasks, summary.rollouts) == size
    measured = (summary.single, max(summary.systems.values()), summary.oracle)
    assert measured == pytest.approx(figures, abs=0.01)
    for task in tasks[::20]:
        assert grader_for(task)(task, {"answer.txt": task.reference.encode()}).score == 1
