import subprocess
import sys

import pytest

from dev_splits.errors import BadInput
from dev_splits.files import write_tree
from dev_splits.formats.rows import Layout
from dev_splits.formats.spreadsheetbench import cell_ranges
from dev_splits.load import load_tasks
from dev_splits.summary import summarise
from tests.support.task_files import scores, write_json, write_lines

ASK = {"source": "user", "message": [{"type": "text", "text": "Fix it"}]}
WORK = {
    "source": "agent",
    "message": "",
    "tool_calls": [{"function_name": "bash", "arguments": {"cmd": "ls"}}],
    "observation": {"results": [{"content": "a.py"}]},
}
DONE = {"source": "agent", "message": "Done"}
INSPECT_RUN = """
import sys
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import includes, match

def reply(messages, *_):
    if "crash" in messages[-1].text:
        raise RuntimeError("outage")
    output = ModelOutput.from_content("mockllm/model", "4 or so")
    output.usage = ModelUsage()
    return output

samples = [Sample("2+2", target="4"), Sample("2+3", target="5"), Sample("crash", target="4")]
for kind in ("eval", "json"):
    task = Task(samples, scorer=[includes(), match()], epochs=2, name="sums", fail_on_error=False)
    model = get_model("mockllm/model", custom_outputs=reply)
    eval(task, model=model, log_dir=f"{sys.argv[1]}/{kind}", log_format=kind, display="none")
"""


def atif(*steps, **fields):
    agent = {"name": "bot", "model_name": "m1"}
    return {"schema_version": "ATIF-v1.6", "agent": agent, "steps": steps, **fields}


def trial(folder, rewards, trajectory=None, **fields):
    verdict = rewards and {"rewards": rewards}
    write_json(folder / "config.json", {})
    write_json(folder / "result.json", {"task_name": "fix", "verifier_result": verdict, **fields})
    if trajectory:
        write_json(folder / "agent/trajectory.json", trajectory)


def test_a_harbor_job_becomes_pools(tmp_path, caplog):
    write_json(tmp_path / "config.json", {})
    write_json(tmp_path / "result.json", {"n_total_trials": 4})
    trial(
        tmp_path / "a",
        {"reward": 1, "style": 0},
        atif(ASK, WORK, continued_trajectory_ref="2.json"),
    )
    write_json(tmp_path / "a/agent/2.json", atif(WORK | {"is_copied_context": True}, DONE))
    trial(tmp_path / "b", None, atif(ASK | {"message": "You are a bot. Fix it"}, WORK))
    trial(tmp_path / "crashed", None, exception_info={"exception_type": "DockerError"})
    trial(tmp_path / "d", {"tests": 0.5}, step_results=[{"step_name": "one"}])
    write_json(tmp_path / "d/steps/one/agent/trajectory.json", atif(ASK, DONE))
    (task,) = load_tasks(tmp_path)
    first = task.rollouts[0]
    assert scores([task]) == {"fix": [1, None, 0.5]}
    assert (task.text, first.answer, first.system) == ("Fix it", "Done", "bot m1")
    assert first.trajectory.count('[call] bash {"cmd": "ls"}\n[result] a.py') == 1
    assert "'crashed'" in caplog.text


def test_several_rewards_need_a_choice(tmp_path):
    trial(tmp_path / "a", {"tests": 1, "style": 0}, atif(ASK))
    with pytest.raises(BadInput, match=r"result\.json: .*--column score=NAME"):
        load_tasks(tmp_path)
    assert scores(load_tasks(tmp_path, layout=Layout({"score": "style"}))) == {"fix": [0]}


def test_bare_trajectories_pool_by_request(tmp_path):
    write_json(tmp_path / "a.json", atif(ASK, continued_trajectory_ref="a2.json"))
    write_json(tmp_path / "a2.json", atif(ASK | {"message": "Go on"}, DONE))
    write_json(tmp_path / "b.json", atif(ASK, WORK))
    (task,) = load_tasks(tmp_path)
    assert [(r.answer, r.score) for r in task.rollouts] == [("Done", None), (None, None)]


@pytest.mark.parametrize(
    ("trajectory", "cause"),
    [
        (atif(ASK, continued_trajectory_ref="a.json"), "continues itself"),
        (atif(ASK, continued_trajectory_ref="../b.json"), "leaves the folder"),
        (atif({"message": "?"}), "'source' is missing"),
    ],
)
def test_a_broken_trajectory_is_named(tmp_path, trajectory, cause):
    with pytest.raises(BadInput, match=rf"a\.json: .*{cause}"):
        load_tasks(write_json(tmp_path / "a.json", trajectory))


def test_conversations_pool_by_what_the_user_says(tmp_path):
    ask = {"role": "user", "content": "Sum?"}
    openai = [
        {
            "role": "assistant",
            "content": None,
            "tool_calls": [{"function": {"name": "add", "arguments": "{}"}}],
        },
        {"role": "tool", "content": "4"},
    ]
    anthropic = [
        {"role": "assistant", "content": [{"type": "tool_use", "name": "add", "input": {}}]},
        {"role": "user", "content": [{"type": "tool_result", "content": "4"}]},
    ]
    reply = {"role": "assistant", "content": [{"type": "text", "text": "It is 4"}]}
    lines = [{"messages": [ask, *turns, reply], "reward": "pass"} for turns in (openai, anthropic)]
    path = write_lines(tmp_path / "chat.jsonl", *lines)
    (task,) = load_tasks(path, layout=Layout({"score": "reward"}))
    assert task.text == "Sum?"
    assert [(r.answer, r.score) for r in task.rollouts] == [("It is 4", 1)] * 2
    assert all("[call] add {}" in r.trajectory for r in task.rollouts)


@pytest.fixture(scope="module")
def inspect_logs(tmp_path_factory):
    """Written by Inspect in a process of its own, since it patches zipfile and logging."""
    pytest.importorskip("inspect_ai")
    folder = tmp_path_factory.mktemp("inspect")
    home = {"HOME": str(folder), "XDG_DATA_HOME": str(folder)}
    subprocess.run([sys.executable, "-c", INSPECT_RUN, folder], check=True, cwd=folder, env=home)
    return folder


@pytest.mark.parametrize("kind", ["eval", "json"])
def test_logs_that_inspect_writes(inspect_logs, kind, caplog):
    with pytest.raises(BadInput, match=r"\['includes', 'match'\]"):
        load_tasks(inspect_logs / kind)
    tasks = load_tasks(inspect_logs / kind, layout=Layout({"score": "includes"}))
    assert scores(tasks) == {"sums/1": [1, 1], "sums/2": [0, 0]}
    assert (tasks[0].text, tasks[0].reference, tasks[0].rollouts[0].answer) == (
        "2+2",
        "4",
        "4 or so",
    )
    assert "ended in an error (2)" in caplog.text


@pytest.mark.parametrize(
    ("position", "sheets", "expected"),
    [
        ("A3:D32", "LISTS", "'LISTS'!A3:D32"),
        ("G4:G6, G11", "", "G4:G6,G11"),
        ("One'!A:G,'Two'!A:G", "'One','Two'", "'One'!A:G,'Two'!A:G"),
        ("'a, b'!A5:V10", "a, b", "'a, b'!A5:V10"),
        ("'91!A1:F9','92!A1:F8'", "", "'91'!A1:F9,'92'!A1:F8"),
    ],
)
def test_spreadsheetbench_positions(position, sheets, expected):
    assert cell_ranges(position, sheets) == expected


def test_a_spreadsheetbench_task_sees_only_its_input_workbook(tmp_path):
    files = {"1_init.xlsx": b"given", "1_golden.xlsx": b"right", "prompt.txt": b""}
    write_tree(tmp_path / "spreadsheet/7", files)
    item = {"instruction": "Sum", "spreadsheet_path": "spreadsheet/7", "answer_position": "B2"}
    write_json(tmp_path / "dataset.json", [item | {"id": 7}, item | {"id": 8, "exclude": "bad"}])
    (task,) = load_tasks(tmp_path)
    assert task.inputs() == {"1_init.xlsx": b"given"}
    assert (task.reference_file.read_bytes(), task.reference, task.grader) == (
        b"right",
        "B2",
        "cells",
    )


def test_the_real_benchmarks(shared):
    summary = summarise(load_tasks(shared / "data/terminal-bench-2.0"))
    assert (summary.tasks, summary.rollouts) == (89, 445)
    assert (round(summary.single, 3), round(summary.oracle, 3)) == (0.831, 0.921)
    assert len(load_tasks(shared / "data/spreadsheetbench")) == 100
