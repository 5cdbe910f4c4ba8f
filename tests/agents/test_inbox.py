import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from pydantic import BaseModel

from dev_splits.errors import RunError, Waiting
from dev_splits.files import read_tree, write_tree
from harness.agents.cached import CachedAgent
from harness.agents.inbox import Inbox
from harness.agents.job import Job, Played
from harness.cache import Cache
from harness.record import ToolCall


class Total(BaseModel):
    total: int


JOB = Job("revise", "Add it up.", "合計は?", Total, {"in/a.txt": b"5 7"}, {"answer.txt": b"11"})
CALL = {"id": "t1", "command": "cat in/a.txt", "output": "5 7"}


@pytest.fixture
def inbox(tmp_path):
    inbox = Inbox(tmp_path / "inbox")
    with pytest.raises(Waiting):
        inbox.play(JOB)
    return inbox


def test_a_folder_holds_the_job_and_nothing_else(inbox):
    (folder,) = inbox.pending()
    files = read_tree(folder)
    assert folder.name == f"revise-{JOB.digest[:16]}"
    assert set(files) == {
        "PROMPT.md",
        "job.json",
        "reply.schema.json",
        "in/a.txt",
        "out/answer.txt",
    }
    assert all(
        text in files["PROMPT.md"].decode() for text in ("Add it up.", "合計は?", "calls.json")
    )
    assert json.loads(files["reply.schema.json"]) == Total.model_json_schema()


def test_waiting_again_keeps_work_in_progress(inbox):
    (folder,) = inbox.pending()
    write_tree(folder, {"out/answer.txt": b"12"})
    with pytest.raises(Waiting):
        inbox.play(JOB)
    assert (folder / "out/answer.txt").read_bytes() == b"12"


def test_the_next_run_takes_the_reply_the_account_and_the_draft(inbox):
    (folder,) = inbox.pending()
    reply = '{"total": 12}\r\n'.encode("utf-8-sig")
    write_tree(folder, {"reply.json": reply, "calls.json": json.dumps([CALL]).encode()})
    write_tree(folder, {"out/answer.txt": b"12", "scratch.py": b""})
    (folder / "out/link").symlink_to(folder / "job.json")
    played = Inbox(inbox.folder).play(JOB)
    assert (played.reply.total, played.draft, played.observed) == (12, {"answer.txt": b"12"}, False)
    assert (played.calls[0].id, played.calls[0].output, played.opened) == (
        "t1",
        "5 7",
        ("in/a.txt",),
    )
    assert inbox.pending() == []


@pytest.mark.parametrize(
    ("name", "content", "note"),
    [
        ("reply.json", b'{"total": "many"}', "reply.json: total: Input should be a valid integer"),
        ("reply.json", b"\xff\xfe{", "reply.json: 'utf-8' codec"),
        ("calls.json", b'[{"id": "t1"}]', "calls.json: 0.command: Field required"),
        ("calls.json", json.dumps([CALL, CALL]).encode(), "same id"),
    ],
)
def test_an_invalid_reply_is_kept_with_a_note_and_waits_again(inbox, name, content, note):
    (folder,) = inbox.pending()
    good = {"reply.json": b'{"total": 12}', "calls.json": b"[]"}
    sent = good | {name: content}
    write_tree(folder, sent)
    with pytest.raises(Waiting):
        inbox.play(JOB)
    assert note in (folder / "ERROR.txt").read_text(encoding="utf-8")
    assert (folder / "reply.rejected.json").read_bytes() == sent["reply.json"]
    assert inbox.pending() == [folder]
    write_tree(folder, good)
    assert inbox.play(JOB).reply.total == 12
    assert not (folder / "ERROR.txt").exists()


def test_a_jobs_own_file_cannot_pass_for_its_reply(inbox):
    with pytest.raises(RunError, match=r"reply\.json"):
        inbox.play(replace(JOB, files={"reply.json": b'{"total": 1}'}))


class Counting:
    identity = "counting"

    def __init__(self, failures=0):
        self.plays, self.failures = 0, failures

    def play(self, job):
        self.plays += 1
        if self.plays <= self.failures:
            raise RunError("down")
        call = ToolCall(id="t1", tool="read", arguments="a", output="b")
        return Played(Total(total=self.plays), (call,), ("a",), {"x": b"\xff"}, True, False)


def test_a_job_is_played_once_for_its_content():
    agent, cache = Counting(), Cache()
    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(CachedAgent(agent, cache).play, [JOB] * 4)
    cached = CachedAgent(agent, cache)
    assert [*others, cached.play(replace(JOB))] == [first] * 4
    changes = {
        "prompt": "x",
        "instructions": "x",
        "files": {"in/a.txt": b"5"},
        "draft": {},
        "repeat": 1,
    }
    totals = [cached.play(replace(JOB, **{k: v})).reply.total for k, v in changes.items()]
    assert totals == [2, 3, 4, 5, 6]


def test_an_error_is_not_cached():
    cached = CachedAgent(Counting(failures=1), Cache())
    with pytest.raises(RunError):
        cached.play(JOB)
    assert cached.play(JOB).reply.total == 2
