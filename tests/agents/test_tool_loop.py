import io
import json
from dataclasses import replace

import openpyxl
import pytest
from pydantic import BaseModel

from dev_splits.errors import Overrun, RunError, SkillratchetError
from harness.agents.cached import CachedAgent
from harness.agents.job import Job
from harness.agents.pages import pages
from harness.agents.tool_loop import ToolLoop
from harness.cache import Cache
from harness.models.meter import Spend
from harness.sandbox.probe import sandbox_problem
from harness.tab import tab
from tests.support.model_server import ModelServer, Say, in_turn

sandboxed = pytest.mark.skipif(sandbox_problem() is not None, reason="needs a sandbox")


class Found(BaseModel):
    found: str


DONE = {"found": "it"}
FILES = {"spec/task.md": b"Find the total.", "workspace/a.txt": "one\nTotal: 12 €\n".encode()}
JOB = Job("resolve", "Look closely.", "What is the total?", Found, FILES)
PNG = b"\x89PNG pixels"


def play(*replies, job=JOB, model=None, **options):
    with ModelServer(in_turn(*replies, DONE)) as server:
        loop = ToolLoop(server.model(**{"native_tools": True} | (model or {})), **options)
        return loop.play(job), server.requests


def outputs(played):
    return [call.output for call in played.calls]


def test_a_job_without_files_is_one_schema_call():
    played, (seen,) = play(job=replace(JOB, files={}))
    assert (played.reply.found, played.calls, seen.tools) == ("it", (), [])
    assert seen.body["response_format"]["type"] == "json_schema"


def test_calls_are_numbered_and_their_output_is_marked_as_data():
    both = Say(calls=[("list", {"path": "spec/"}), ("search", {"pattern": "TOTAL:|absent"})])
    played, requests = play(both, Say.call("read", path="./workspace/a.txt"))
    assert [call.id for call in played.calls] == ["t1", "t2", "t3"]
    assert outputs(played)[:2] == ["spec/task.md (15 bytes)", "workspace/a.txt:2: Total: 12 €"]
    assert requests[-1].results[2].startswith("Call t3:\n<data-")
    assert played.opened == ("workspace/a.txt",)
    assert "write" not in requests[0].tools


def test_each_request_extends_the_last_and_jobs_share_their_start():
    _, requests = play(Say.call("list"), Say.call("list"))
    _, (other,) = play(job=replace(JOB, prompt="Another?", files={"b": b"b"}))
    assert requests[2].messages[: len(requests[1].messages)] == requests[1].messages
    assert (other.system, other.body["tools"]) == (requests[0].system, requests[0].body["tools"])


@pytest.mark.parametrize("text", ["", "a" * 25, "line\n" * 9, "a\n" + "b" * 30 + "\nc"])
def test_pages_lose_nothing(text):
    assert "".join(pages(text, 10)) == text
    assert max(map(len, pages(text, 10))) <= 10


def test_a_long_file_says_how_to_read_on():
    job = replace(JOB, files={"long": b"x" * 100 + b"END"})
    reads = [Say.call("read", path="long", page=page) for page in (1, 2, 3)]
    first, second, third = outputs(play(*reads, job=job, page_size=100)[0])
    assert "Page 1 of 2. For more, call read and ask for page 2" in first
    assert second.startswith("END")
    assert "the last is 2" in third


def test_a_workbook_is_read_as_text_and_a_corrupt_one_is_evidence():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active["B2"] = "Revenue"
    book.save(saved)
    job = replace(JOB, files={"a.xlsx": saved.getvalue(), "b.xlsx": b"junk"})
    reads = Say.call("search", pattern="revenue"), Say.call("read", path="b.xlsx")
    found, corrupt = outputs(play(*reads, job=job)[0])
    assert "B2" in found
    assert "b.xlsx" in corrupt


@pytest.mark.parametrize("sees", [True, False])
def test_images_go_only_to_a_model_that_sees(sees):
    job = replace(JOB, files={"chart.png": PNG})
    played, requests = play(Say.call("read", path="chart.png"), job=job, model={"vision": sees})
    assert ("data:image/png" in json.dumps(requests[1].messages)) == sees
    assert ("cannot be shown" in played.calls[0].output) != sees


def test_paths_cannot_leave_the_job(tmp_path):
    (tmp_path / "labels").write_text("secret", encoding="utf-8")
    calls = [
        ("read", {"path": str(tmp_path / "labels")}),
        ("search", {"pattern": "secret", "path": ".."}),
    ]
    targets = (
        "out/../../x",
        "spec/task.md",
        str(tmp_path / "x"),
        "out",
        "out/a/b",
        "out/" + "n" * 300,
    )
    calls += [("write", {"path": path, "text": "x"}) for path in targets]
    played, _ = play(Say(calls=calls), job=replace(JOB, draft={"a": b"kept"}))
    assert "secret" not in "".join(outputs(played))
    assert all(output.startswith("Nothing was written") for output in outputs(played)[2:])
    assert played.draft == {"a": b"kept"}


@sandboxed
def test_programs_change_only_the_draft_and_links_are_left_behind(tmp_path):
    labels = tmp_path / "labels"
    labels.write_text("secret", encoding="utf-8")
    played, _ = play(
        Say.call("write", path="out/new.txt", text="é"),
        Say.call("python", code="open('out/a.txt', 'a').write(' more'); print(6 * 2)"),
        Say.call("shell", command=f"ln -s {labels} out/link; cat {labels}; echo x > spec/task.md"),
        Say.call("shell", command="cat spec/task.md"),
        job=replace(JOB, draft={"a.txt": b"base"}),
    )
    assert played.draft == {"a.txt": b"base more", "new.txt": "é".encode()}
    assert outputs(played)[1::2] == ["12", "Find the total."]
    assert "secret" not in outputs(played)[2]
    assert "exit status" in outputs(played)[2]


@sandboxed
def test_a_programs_long_output_is_paged():
    calls = Say.call("python", code="print('x' * 100 + 'END')"), Say.call("output", id="t1")
    first, second = outputs(play(*calls, page_size=100)[0])
    assert "call output with id t1" in first
    assert second.startswith("END")


@sandboxed
def test_a_job_stopped_midway_repeats_no_finished_call(tmp_path):
    code = "import os; noise = os.urandom(8).hex(); print(noise); open('out/n', 'w').write(noise)"
    script = in_turn(Say.call("python", code=code), Say.call("list"), Say(status=401), DONE)
    job = replace(JOB, draft={})
    with ModelServer(script) as server:
        with pytest.raises(SkillratchetError):
            ToolLoop(server.model(Cache(tmp_path / "db"))).play(job)
        played = ToolLoop(server.model(Cache(tmp_path / "db"))).play(job)
    assert [seen.step for seen in server.requests] == [0, 1, 2, 2]
    assert played.draft["n"].decode() == played.calls[0].output


@pytest.mark.parametrize(
    "bad",
    [
        Say(calls=[("write", '{"path": "out/a", "text": "half')], truncated=True),
        Say(calls=[("write", '{"path": "out/a", "text": "half')]),
        Say(calls=[("write", {"path": "out/a", "text": "x"}), ("delete", {})]),
        Say.call("write", path="out/a"),
        Say.call("write", path="out/a", text="half an emoji \ud83d"),
    ],
)
def test_a_cut_or_malformed_call_is_never_run(bad):
    played, requests = play(bad, job=replace(JOB, draft={}))
    assert (played.calls, played.draft) == ((), {})
    assert "nothing in it was run" in requests[1].text


@pytest.mark.parametrize(("limit", "calls"), [({"max_steps": 2}, 2), ({"max_tokens": 1}, 1)])
def test_a_limit_ends_in_a_reply_of_what_was_found(limit, calls):
    def script(seen):
        return DONE if seen.body.get("tool_choice") == "none" else Say.call("list")

    with ModelServer(script) as server:
        played = ToolLoop(server.model(), **limit).play(JOB)
    assert (played.reply.found, len(played.calls), played.cut_short) == ("it", calls, True)


def test_a_full_context_ends_in_a_reply_without_the_last_result():
    full = Say(status=400, error="maximum context length")
    played, requests = play(Say.call("read", path="workspace/a.txt"), full)
    assert played.cut_short
    assert "does not fit" in requests[-1].results[0]
    with pytest.raises(Overrun):
        play(full)


def test_a_tab_shows_a_jobs_cost_whichever_cache_paid_for_it():
    with ModelServer(in_turn(Say.call("list"), DONE)) as server:
        model = server.model()
        cached = CachedAgent(ToolLoop(model), model.cache)
        for agent in (cached, cached, ToolLoop(model)):
            with tab() as charges:
                agent.play(JOB)
            assert sum(charges, Spend()) == model.meter.total()
    assert len(server.requests) == 2


def act(seen):
    if "Call t1" in seen.text:
        return {"action": {"tool": "finish", "reply": DONE}}
    return {"action": {"tool": "read", "path": "spec/task.md"}}


@pytest.mark.parametrize("native", [Say(status=400, error="tools are not supported"), "Hmm."])
def test_a_model_without_native_tools_takes_actions(native):
    with ModelServer(lambda seen: native if seen.tools else act(seen)) as server:
        loop = ToolLoop(server.model())
        played = loop.play(JOB)
        asked = len(server.requests)
        assert loop.play(JOB) == played
    assert len(server.requests) == asked
    assert outputs(played) == ["Find the total."]
    assert played.calls[0].arguments == '{"path":"spec/task.md"}'


def test_a_model_that_never_replies_is_an_error():
    with pytest.raises(RunError, match="no more tools"):
        play(*[Say.call("list")] * 4, max_steps=1)


def test_anthropics_format_marks_the_prefix_and_shows_a_cut_call(monkeypatch):
    def message(part, stop):
        usage = {"input_tokens": 10, "output_tokens": 5}
        usage |= {"cache_read_input_tokens": 90, "cache_creation_input_tokens": 0}
        return Say(raw={"id": "m", "content": [part], "stop_reason": stop, "usage": usage})

    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up")
    use = {"type": "tool_use", "id": "u", "name": "list", "input": {}}
    final = message({"type": "text", "text": json.dumps(DONE)}, "end_turn")
    script = in_turn(message(use, "max_tokens"), message(use, "tool_use"), final)
    with ModelServer(script) as server:
        model = server.model(name="anthropic/claude-sonnet-4-5")
        assert len(ToolLoop(model, max_steps=1).play(JOB).calls) == 1
    assert "cache_control" in json.dumps(server.requests[-1].messages)
    assert (model.meter.total().input_tokens, model.meter.total().cached_tokens) == (300, 270)


def test_openais_responses_format_shows_a_cut_call(monkeypatch):
    def response(item, **ending):
        usage = {"input_tokens": 10, "output_tokens": 5}
        return Say(
            raw={"id": "r", "output": [item], "usage": usage, "status": "completed"} | ending
        )

    call = {"type": "function_call", "call_id": "c", "name": "list", "arguments": "{}"}
    final = {"type": "message", "content": [{"type": "output_text", "text": json.dumps(DONE)}]}
    cut = response(call, status="incomplete", incomplete_details={"reason": "max_output_tokens"})
    with ModelServer(in_turn(cut, response(call), response(final))) as server:
        monkeypatch.setenv("OPENAI_API_KEY", "made-up")
        monkeypatch.setenv("OPENAI_API_BASE", server.url)
        model = server.model(name="openai/gpt-5", api_base=None)
        assert len(ToolLoop(model).play(JOB).calls) == 1
    assert server.requests[0].path == "/v1/responses"
    assert model.meter.total().dollars > 0
