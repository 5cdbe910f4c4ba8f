"""An agent that does the tasks itself: `--run-cmd` and `data sample`."""

import re

from skillratchet import load_tasks
from tests.support.cli import cli
from tests.support.ledgers import AGENT, write_ledgers
from tests.support.model_server import ModelServer, Say
from tests.support.toy import candidate, proposing


def test_a_command_needs_no_glue_and_no_pools(tmp_path):
    tasks = write_ledgers(tmp_path)
    result = cli(
        "evolve", tasks, "--out", tmp_path / "out", "--run-cmd", AGENT, "--max-runs", 200, "--json"
    ).json
    assert result["skills"] == ["skip-void"] and result["runs"] <= 200
    assert cli("eval", tmp_path / "out", "--json").json["arms"]["C"]["score"] == 1
    assert (tmp_path / "inputs" / "0" / "amounts.csv").exists()


def test_a_task_that_cannot_be_graded_stops_the_run_first(tmp_path):
    tasks = write_ledgers(tmp_path)
    tasks.write_text(f"{tasks.read_text('utf-8')}odd,Add up.,inputs/0,\n", encoding="utf-8")
    ran = cli("evolve", tasks, "--out", tmp_path / "out", "--run-cmd", AGENT)
    assert ran.status == 2 and "'odd' has no reference" in ran.err


def test_sampling_stays_in_budget_and_resumes(tmp_path):
    command = ("data", "sample", write_ledgers(tmp_path, 4), "--run-cmd", AGENT, "--rollouts", 2)
    out = tmp_path / "tasks.sampled.jsonl"
    assert cli(*command, "--max-runs", 5).status == 3
    assert [len(task.rollouts) for task in load_tasks(out)] == [2, 1, 1, 1]
    assert cli(*command, "--json").json["drawn"] == 8
    assert [task.rollouts[1].score for task in load_tasks(out)] == [1, 0, 0, 1]


def test_sampling_with_the_model_uses_our_tools_and_pays_once(tmp_path):
    def script(seen):
        if not seen.step:
            return Say.call(
                "shell", command="cut -d, -f1 out/amounts.csv | head -1 | tee out/first.txt"
            )
        return {"answer": "done"}

    with ModelServer(script) as server:
        command = ("data", "sample", write_ledgers(tmp_path, 2), "--rollouts", 2)
        command += ("--model", "openai/m", "--api-base", server.url)
        assert cli(*command).status == cli(*command).status == 0
    assert len(server.requests) == 8
    rollout = load_tasks(tmp_path / "tasks.sampled.jsonl")[0].rollouts[0]
    assert rollout.artifact() == {"answer.txt": b"done", "first.txt": b"10\n"}
    assert "cut -d" in rollout.trajectory and rollout.score == 0


def test_sampling_replaces_no_file_of_the_users(tmp_path):
    (tmp_path / "mine.jsonl").write_text("mine", encoding="utf-8")
    ran = cli(
        "data",
        "sample",
        write_ledgers(tmp_path, 2),
        "--run-cmd",
        AGENT,
        "--out",
        tmp_path / "mine.jsonl",
    )
    assert ran.status == 2 and (tmp_path / "mine.jsonl").read_text("utf-8") == "mine"


def test_a_dollar_ceiling_ends_in_a_scored_result_below_it(tmp_path):
    def script(seen):
        if "<candidates>" in seen.text:
            return proposing(candidate(script=None, body="Skip void."))
        return {"answer": "".join(re.findall(r"Add up ledger (\d+)", seen.text))}

    with ModelServer(script) as server:
        command = ("study", write_ledgers(tmp_path), "--out", tmp_path / "out", "--human", "empty")
        command += ("--run-cmd", "model", "--model", "openai/m", "--api-base", server.url)
        command += ("--price", "1,0", "--max-job-cost", 0.5, "--json")
        tight = cli(*command, "--max-cost", 0.02)
        assert tight.status == 3 and "reserved first" in tight.err and len(server.requests) == 1 + 8
        result = cli(*command, "--max-cost", 0.12).json
    assert 0.02 < sum(stage["dollars"] for stage in result["spend"].values()) <= 0.12
