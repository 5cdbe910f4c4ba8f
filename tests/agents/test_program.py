"""Outside agents, played by stand-in programs that print each one's event format."""

import json
import os
import sys

import pytest
from pydantic import BaseModel

from dev_splits.errors import BadInput, Overrun, Paused, RunError, SkillratchetError
from dev_splits.files import write_tree
from harness.agents.command import CommandAgent
from harness.agents.job import Job
from harness.agents.program import AgentProgram
from harness.cache import Cache
from harness.models.meter import Meter, Spend
from harness.models.prices import Price

SKILLS = {"units/SKILL.md": b"Check units.", "dates/SKILL.md": b"Check dates."}
EVENTS = {
    "claude": [
        {"type": "system", "subtype": "init", "skills": ["dates", "units"]},
        {
            "type": "assistant",
            "message": {
                "content": [{"type": "tool_use", "name": "Skill", "input": {"skill": "units"}}]
            },
        },
        {
            "type": "result",
            "subtype": "success",
            "result": "12 EUR",
            "total_cost_usd": 0.25,
            "usage": {"input_tokens": 40, "cache_read_input_tokens": 60, "output_tokens": 25},
        },
    ],
    "codex": [
        {"type": "item.completed", "item": {"type": "agent_message", "text": "Looking."}},
        {
            "type": "item.completed",
            "item": {"type": "command_execution", "command": "cat .agents/skills/units/SKILL.md"},
        },
        {"type": "item.completed", "item": {"type": "agent_message", "text": "12 EUR"}},
        {
            "type": "turn.completed",
            "usage": {"input_tokens": 100, "cached_input_tokens": 60, "output_tokens": 25},
        },
    ],
    "gemini": [
        {"type": "message", "role": "assistant", "content": "Looking."},
        {"type": "tool_use", "tool_name": "activate_skill", "parameters": {"name": "units"}},
        {"type": "message", "role": "assistant", "content": "12 "},
        {"type": "message", "role": "assistant", "content": "EUR"},
        {
            "type": "result",
            "status": "success",
            "stats": {"total_tokens": 125, "input_tokens": 100, "output_tokens": 20, "cached": 60},
        },
    ],
}
REPORT = """
seen = {"argv": sys.argv[1:], "stdin": sys.stdin.read()}
seen["skills"] = glob("*/skills/*", include_hidden=True)
seen["home"] = glob("*/*", root_dir=os.environ["HOME"], include_hidden=True)
json.dump(seen, open("seen.json", "w"))
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Put a stand-in on a PATH that holds nothing else, under an empty home."""
    (tmp_path / "home").mkdir()
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("HOME", str(tmp_path / "home"))

    def install(name, code="", events=()):
        printed = "".join(f"print({json.dumps(event)!r})\n" for event in events)
        head = f"#!{sys.executable} -S\nimport json, os, sys, time\nfrom glob import glob\n"
        (tmp_path / name).write_text(f"{head}{code}\n{printed}", encoding="utf-8")
        (tmp_path / name).chmod(0o755)

    return install


def program(command, meter=None, **options):
    return AgentProgram(command, meter or Meter(Cache()), **options)


@pytest.mark.parametrize("name", EVENTS)
def test_a_preset_gives_the_answer_the_skills_read_and_the_cost(install, name):
    install(name, REPORT, EVENTS[name])
    meter = Meter(Cache())
    agent = program(f"{name} --model m", meter, price=Price(0, 10_000))
    files = {"a.txt": b"12", ".claude/skills/stale/SKILL.md": b"shadow", ".mcp.json": b"{}"}
    finished = agent.run("Total?", files, stage="run", skills=SKILLS)
    seen = json.loads(finished.files.pop("seen.json"))
    assert (finished.answer, finished.skills_read) == ("12 EUR", ("units",))
    assert finished.files == {"a.txt": b"12"}
    assert "units" in finished.actions
    assert (seen["stdin"], seen["argv"][-2:]) == ("Total?", ["--model", "m"])
    assert sorted(seen["skills"]) == [
        f"{place}/skills/{skill}"
        for place in (".agents", ".claude")
        for skill in ("dates", "units")
    ]
    assert meter.total() == Spend(
        calls=1, input_tokens=100, cached_tokens=60, output_tokens=25, dollars=0.25
    )


@pytest.mark.parametrize("name", ["codex", "gemini"])
def test_the_users_own_skills_are_hidden_and_their_login_is_not(install, tmp_path, name):
    home = {".agents/skills/units/SKILL.md": b"", f".{name}/skills/x": b"", f".{name}/login": b"me"}
    write_tree(tmp_path / "home", home)
    install(name, REPORT, EVENTS[name])
    seen = json.loads(program(name).run("q", {}, stage="s").files["seen.json"])
    assert [path for path in seen["home"] if ".cache" not in path] == [f".{name}/login"]
    assert all((tmp_path / "home" / path).exists() for path in home)


def test_task_text_stays_text(install):
    install("agent", REPORT + "print('done')")
    text = "--help $(echo a) `b`; {folder} 'é\""
    finished = program("agent {prompt} --skills={skills}").run(text, {}, stage="s")
    prompt, skills = json.loads(finished.files["seen.json"])["argv"]
    assert (prompt.strip(), finished.answer, finished.skills_read) == (text, "done", None)
    assert skills.endswith("/.agents/skills")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("", "empty"),
        ("absent", "not found"),
        ("agent 'open", "cannot be split"),
        ("agent | tee log", "no shell"),
        ("sh -c 'agent {prompt}'", "argument of its own"),
        ("bash -lc {prompt}", "argument of its own"),
    ],
)
def test_a_command_that_cannot_work_safely_is_refused(install, command, cause):
    install("agent")
    with pytest.raises(BadInput, match=cause):
        program(command)


def test_a_script_is_found_from_the_users_folder_and_is_part_of_the_identity(
    install, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    install("my.py", "print(1)")
    before = program(f"{sys.executable} my.py")
    assert before.run("q", {}, stage="s").answer == "1"
    install("my.py", "print(22)")
    assert program(f"{sys.executable} my.py").identity != before.identity


def test_a_timeout_is_an_overrun_and_ends_the_agents_children(install, tmp_path):
    os.mkfifo(tmp_path / "alive")
    alive = os.open(tmp_path / "alive", os.O_RDONLY | os.O_NONBLOCK)
    install(
        "agent",
        f"p = open('{tmp_path}/alive', 'w'); os.fork(); time.sleep(30); p.write('late')",
    )
    with pytest.raises(Overrun, match="ran over"):
        program("agent", timeout=0.3).run("q", {}, stage="s")
    os.set_blocking(alive, True)
    with os.fdopen(alive, "rb") as pipe:
        assert pipe.read() == b""


@pytest.mark.parametrize(
    ("name", "event", "error"),
    [
        (
            "claude",
            {"type": "result", "is_error": True, "result": "Not logged in"},
            SkillratchetError,
        ),
        ("claude", {"type": "result", "subtype": "error_max_budget_usd"}, Overrun),
        (
            "claude",
            {"type": "result", "errors": ["Sandbox required but unavailable"]},
            SkillratchetError,
        ),
        ("codex", {"type": "turn.failed", "error": {"message": "stream disconnected"}}, RunError),
        ("gemini", {"type": "result", "status": "error", "error": {"message": "503"}}, RunError),
        ("gemini", {"type": "init"}, RunError),
    ],
)
def test_a_failure_is_never_an_answer(install, name, event, error):
    install(name, events=[event])
    with pytest.raises(error):
        program(name).run("q", {}, stage="s")


def test_a_key_that_an_agent_prints_is_not_repeated(install, monkeypatch):
    monkeypatch.setenv("MY_API_KEY", "made-up-0123456789")
    install("agent", "sys.exit('failed with ' + os.environ['MY_API_KEY'])")
    with pytest.raises(RunError, match=r"status 1: failed with \[MY_API_KEY\]$"):
        program("agent").run("q", {}, stage="s")


def test_the_ceiling_covers_outside_agents(install):
    install("claude", REPORT, EVENTS["claude"])
    meter = Meter(Cache(), max_cost=0.6)
    with pytest.raises(BadInput, match="--max-job-cost"):
        program("claude", meter)
    agent = program("claude", meter, max_job_cost=0.5)
    argv = json.loads(agent.run("q", {}, stage="s").files["seen.json"])["argv"]
    assert argv[-2:] == ["--max-budget-usd", "0.5"]
    with pytest.raises(Paused):
        agent.run("q", {}, stage="s")


class Total(BaseModel):
    total: int


JOB = Job("revise", "Add it up.", "Total?", Total, {"a.txt": b"12"}, {"answer.txt": b"11"})


def test_an_outside_agent_plays_a_role(install):
    code = """
assert "Add it up." in sys.stdin.read()
total = open("a.txt").read()
open("out/answer.txt", "w").write(total)
json.dump([{"id": "t1", "command": "cat a.txt", "output": total}], open("calls.json", "w"))
json.dump({"total": int(total)}, open("reply.json", "w"))
"""
    install("agent", code)
    played = CommandAgent(program("agent")).play(JOB)
    assert (played.reply.total, played.draft, played.opened) == (
        12,
        {"answer.txt": b"12"},
        ("a.txt",),
    )
    assert not played.observed


def test_a_printed_reply_counts_and_a_bad_one_gets_a_second_try(install):
    install("agent", "print(json.dumps({'total': 12 if os.path.exists('ERROR.txt') else 'x'}))")
    assert CommandAgent(program("agent")).play(JOB).reply.total == 12
    install("agent", "print('no')")
    with pytest.raises(RunError, match="no usable reply"):
        CommandAgent(program("agent")).play(JOB)
