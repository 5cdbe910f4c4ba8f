import json

from tests.support.cli import cli
from tests.support.model_server import ModelServer, Say
from tests.support.toy import pool_rows, write_rows

SLIP = {"answer": "-11.6", "trajectory": "The change is 44.1 - 56.7 = -11.6"}


def row(key):
    return {"id": key, "task": "Change?", "files": {"t.md": "44.1 56.7"}, "rollouts": [SLIP, SLIP]}


def test_verify_needs_no_scores_and_delivers_a_corrected_file(tmp_path):
    tasks = write_rows(tmp_path / "t.jsonl", [row("q1")])
    result = cli("verify", tasks, "--out", tmp_path / "out", "--json").json
    folder = tmp_path / "out" / "verified" / "q1"
    assert (result["method"], result["mode"]) == ("checks only, no LLM", "revise")
    assert (folder / "deliverables" / "answer.txt").read_text(encoding="utf-8").strip() == "-12.6"
    assert json.loads((folder / "record.json").read_bytes())["record"]["findings"]

    cli("verify", tasks, "--out", tmp_path / "out", "--mode", "select")
    assert (folder / "deliverables" / "answer.txt").read_text(encoding="utf-8") == "-11.6"


def test_an_id_cannot_leave_the_folder_or_meet_another(tmp_path):
    tasks = write_rows(
        tmp_path / "t.jsonl", [row(key) for key in ("../../x", "a", "A", "..", "日本")]
    )
    assert cli("verify", tasks, "--out", tmp_path / "out").status == 0
    names = {path.name.lower() for path in (tmp_path / "out" / "verified").iterdir()}
    assert len(names) == 5 and sorted(p.name for p in tmp_path.iterdir()) == ["out", "t.jsonl"]


def test_a_wrong_key_stops_at_once(tmp_path):
    tasks = write_rows(
        tmp_path / "t.jsonl", [row(f"q{n}") | {"task": f"Change {n}?"} for n in range(20)]
    )
    with ModelServer(lambda seen: Say(status=401, error="bad key")) as server:
        model = ("--model", "openai/m", "--api-base", server.url, "--workers", 1)
        ran = cli("verify", tasks, "--out", tmp_path / "out", *model)
    assert ran.status == 1 and "key" in ran.err and len(server.requests) <= 2


def test_a_dry_run_estimates_and_calls_nothing(tmp_path):
    tasks = write_rows(
        tmp_path / "t.jsonl", [row(f"q{n}") | {"task": f"Change {n}?"} for n in range(8)]
    )
    with ModelServer(lambda seen: "never") as server:
        model = ("--model", "openai/m", "--api-base", server.url, "--price", "3,15", "--dry-run")
        verify = cli("verify", tasks, "--out", tmp_path / "out", *model, "--json").json
        study = cli("study", tasks, "--out", tmp_path / "out", *model, "--json").json
    assert verify["runs"] == 8 and 0 < verify["dollars"] < study["dollars"]
    assert not server.requests and not (tmp_path / "out").exists()


def test_doctor_names_a_fix_for_each_fault():
    assert cli("doctor", "--json").json["ok"]
    with ModelServer(lambda seen: Say(status=401, error="bad key")) as server:
        ran = cli(
            "doctor", "--model", "openai/m", "--api-base", server.url, "--grader", "command:false"
        )
    assert ran.status == 1 and "OPENAI_API_KEY" in ran.out and "Check --grader" in ran.out


def test_too_small_a_budget_stops_resumably(tmp_path):
    tasks = write_rows(tmp_path / "t.jsonl", [row("q1"), row("q2")])
    assert cli("verify", tasks, "--out", tmp_path / "out", "--max-runs", 1).status == 3


def test_compare_grades_a_rollout_once(tmp_path):
    grader = tmp_path / "grade.sh"
    grader.write_text(f"echo called >> {tmp_path / 'calls'}; echo 1", encoding="utf-8")
    tasks = write_rows(tmp_path / "t.jsonl", [row("q1")])
    command = ("compare", tasks, "--out", tmp_path / "out", "--mode", "select")
    for _ in range(2):
        assert cli(*command, "--grader", f"command:sh {grader}").status == 0
    assert (tmp_path / "calls").read_text(encoding="utf-8") == "called\n"


def test_the_starter_skills_become_criteria_only_when_named(tmp_path):
    tasks = write_rows(tmp_path / "t.jsonl", pool_rows(2))
    command = ("verify", tasks, "--out", tmp_path / "out", "--method", "llm-verifier")
    command += ("--model", "openai/m", "--dry-run", "--json")
    assert 0 < cli(*command).json["calls"] < cli(*command, "--library", "starter").json["calls"]
