"""Evolution with candidates from a model, over HTTP or through the inbox."""

import json
import re

import pytest

from skillratchet import SkillratchetError, evolve
from tests.support.cli import cli
from tests.support.model_server import ModelServer, Say
from tests.support.protocol import report, ruling, verdict
from tests.support.small_model import small_model  # noqa: F401
from tests.support.toy import candidate, pool_rows, proposing, write_rows


def grow(tmp_path, url, rows=None, **options):
    tasks = write_rows(tmp_path / "tasks.jsonl", rows or pool_rows())
    return evolve(tasks, out=tmp_path / "out", model="openai/m", api_base=url, **options)


def test_a_models_script_is_repaired_from_its_smoke_test_and_kept(tmp_path):
    def script(seen):
        if "NameError" in seen.text:
            return proposing(candidate())
        return proposing(candidate(script="undefined_name"))

    with ModelServer(script) as server:
        result = grow(tmp_path, server.url, method="checks")
    assert [skill.name for skill in result.library] == ["distrust-guesses"]
    assert result.library["distrust-guesses"].metadata["author"] == "model-written"
    assert any(each.reason.startswith("smoke test") for each in result.lineage.candidates)

    held_out = json.loads((tmp_path / "out" / "split.json").read_bytes())["held_out"]
    asked = "\n".join(seen.text for seen in server.requests)
    assert "What is total" in asked
    assert not any(f"What is total {task[1:]}?" in asked for task in held_out)


def test_rejected_candidates_are_shown_to_later_rounds(tmp_path):
    idle = candidate("does-nothing", script="pass", body="Do nothing at all.")
    with ModelServer(lambda seen: proposing(idle)) as server:
        result = grow(tmp_path, server.url, method="checks")
    assert not result.library
    assert "does-nothing" in server.requests[-1].text.partition("# Tried before")[2]


def test_a_writer_that_only_babbles_has_its_proposals_rejected(tmp_path):
    with ModelServer(lambda seen: "I cannot say.") as server:
        result = grow(tmp_path, server.url, method="checks", packages=1)
    assert not result.library and "no usable reply" in result.lineage.candidates[0].reason


def test_a_package_too_long_for_the_model_shows_fewer_failures(tmp_path):
    def script(seen):
        too_long = Say(status=400, error="prompt is too long")
        return too_long if "## Failure 2" in seen.text else proposing(candidate())

    with ModelServer(script) as server:
        assert grow(tmp_path, server.url, method="checks", packages=1).library


def test_a_proposers_wrong_key_shows_before_any_run_and_can_be_mended(tmp_path):
    denied = pytest.raises(SkillratchetError, match="key")
    with ModelServer(lambda seen: Say(status=401, error="bad key")) as server, denied:
        grow(tmp_path, server.url, method="checks")
    with ModelServer(lambda seen: proposing(candidate())) as server:
        assert grow(tmp_path, server.url, method="checks", packages=1).library


def test_a_text_skill_steers_the_protocol_and_passes_the_gate(tmp_path):
    def script(seen):
        if "<candidates>" in seen.text:
            return proposing(candidate(script=None, body="Prefer whoever read the file."))
        if "Your role: adjudicator" not in seen.system:
            return report(verdict(outcome="unresolved", value=None))
        reader = re.search(r"## (r\d+)[^#]*I read the file", seen.text)[1]
        guesser = re.search(r"## (r\d+)[^#]*I guess", seen.text)[1]
        return ruling(reader if "Prefer whoever read" in seen.text else guesser)

    with ModelServer(script) as server:
        result = grow(tmp_path, server.url, pool_rows(40), mode="select", max_runs=200)
    assert [skill.name for skill in result.library] == ["distrust-guesses"]


def test_the_inbox_proposes_and_its_stream_replays(tmp_path):
    tasks = write_rows(tmp_path / "tasks.jsonl", pool_rows())
    command = ("study", tasks, "--out", tmp_path / "out", "--proposer", "inbox", "--json")
    while (ran := cli(*command)).status == 3:
        jobs = [
            job
            for job in (tmp_path / "out" / "inbox").iterdir()
            if not (job / "reply.json").exists()
        ]
        assert jobs and f"{len(jobs)} jobs await" in ran.err
        for job in jobs:
            (job / "reply.json").write_text(
                json.dumps({"candidates": [candidate()]}), encoding="utf-8"
            )
    assert ran.json["arms"]["C"]["score"] == ran.json["arms"]["D"]["score"] == 1

    replay = ("--proposer", f"replay:{tmp_path / 'out' / 'candidates.jsonl'}", "--json")
    assert (
        cli("study", tasks, "--out", tmp_path / "again", *replay).json["arms"] == ran.json["arms"]
    )
    assert cli("study", tasks, "--out", tmp_path / "other", "--seed", 1, *replay).status == 2


def test_a_real_small_models_proposals_are_rejected_without_a_crash(tmp_path, small_model):  # noqa: F811
    one_request = {"packages": 1, "max_runs": 60, "max_tokens": 100, "temperature": 0}
    result = grow(tmp_path, small_model, pool_rows(12), method="checks", **one_request)
    assert not result.library
    assert {each.status for each in result.lineage.candidates} == {"rejected"}
