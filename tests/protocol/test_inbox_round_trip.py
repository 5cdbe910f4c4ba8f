import json

import pytest

from dev_splits.errors import Waiting
from dev_splits.files import read_tree
from harness.agents.cached import CachedAgent
from harness.agents.inbox import Inbox
from harness.cache import Cache
from harness.method import delivered
from tests.support.protocol import pool, report, ruling, step, verdict


def write(path, value):
    path.write_text(json.dumps(value), encoding="utf-8")


def test_an_outside_agent_plays_every_role_in_three_passes(verify, tmp_path):
    inbox, case = Inbox(tmp_path), pool("11", "13")
    agent = CachedAgent(inbox, Cache())

    def waiting():
        with pytest.raises(Waiting):
            verify(agent, case)
        return {folder.name.partition("-")[0]: folder for folder in inbox.pending()}

    first = waiting()
    assert first.keys() == {"resolver", "challenger"}
    call = {"id": "t1", "command": "cat workspace/data.txt # mine", "output": "total: 12"}
    write(first["resolver"] / "calls.json", [call])
    found = verdict(("t1", "total: 12"), outcome="overturned", contradicted=["r01", "r02"])
    write(first["resolver"] / "reply.json", report(found))
    assert waiting().keys() == {"challenger"}
    assert not any(b"# mine" in content for content in read_tree(first["challenger"]).values())
    write(first["challenger"] / "reply.json", report())

    (adjudicator,) = waiting().values()
    write(adjudicator / "reply.json", ruling("r09"))
    assert waiting() == {"adjudicator": adjudicator}
    assert "'r01' or 'r02'" in (adjudicator / "ERROR.txt").read_text(encoding="utf-8")
    write(adjudicator / "reply.json", ruling("r02", plan=[step("Write 12.", "R1")]))

    (reviser,) = waiting().values()
    assert (reviser / "out/answer.txt").read_bytes() == b"13"
    (reviser / "out/answer.txt").write_bytes(b"12")
    write(reviser / "reply.json", {"summary": "Corrected."})

    record = verify(agent, case)
    assert (record.base, delivered(case, record)) == ("r02", {"answer.txt": b"12"})
    assert record.verdicts[0].supported
    assert not record.stages[0].observed
