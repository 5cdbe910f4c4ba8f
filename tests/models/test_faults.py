import threading
import traceback

import pytest
from pydantic import BaseModel

from dev_splits.errors import Overrun, RunError, SkillratchetError
from harness.cache import Cache
from harness.models.meter import Meter
from harness.models.prices import Price
from harness.models.probes import probe_model
from harness.models.throttle import Throttle
from tests.support.model_server import ModelServer, Say, in_turn

KEY = "sk-made-up-0123456789"


class Total(BaseModel):
    total: int


@pytest.mark.parametrize(
    ("say", "cause"),
    [
        (Say(status=401, error="Incorrect API key"), "no key that works"),
        (Say(status=429, error="You are out", code="insufficient_quota"), "no quota"),
        (Say(status=400, error="Your credit balance is too low"), "no quota"),
        (Say(status=404, error="no such model", code="model_not_found"), "check --model"),
    ],
)
def test_what_no_retry_can_mend_stops_at_once(say, cause):
    with ModelServer(lambda seen: say) as server, pytest.raises(SkillratchetError, match=cause):
        server.model().complete("q", stage="s")
    assert len(server.requests) == 1


def test_a_missing_key_is_named(monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY", raising=False)
    with ModelServer(lambda seen: "hi") as server:
        model = server.model(name="anthropic/claude-sonnet-4-5")
        with pytest.raises(SkillratchetError, match="ANTHROPIC_API_KEY"):
            model.complete("q", stage="s")
    assert not server.requests


@pytest.mark.parametrize(
    "say",
    [
        Say(status=400, error="too big", code="context_length_exceeded"),
        Say(status=400, error="This model's maximum context length is 4096 tokens."),
        Say(status=400, error="request (9000 tokens) exceeds the available context size"),
        Say(status=500, error="Context size has been exceeded."),
        Say(status=413, error="too large"),
    ],
)
def test_an_overflow_is_an_overrun(say):
    with ModelServer(lambda seen: say) as server, pytest.raises(Overrun):
        server.model().complete("q", stage="s")


def test_a_limit_on_tokens_per_minute_is_no_overflow():
    limited = Say(status=429, error="Too many tokens, please wait")
    with ModelServer(in_turn(limited, "hi")) as server:
        assert server.model().complete("q", stage="s").text == "hi"


def test_an_outage_is_retried_and_never_cached_or_charged():
    down = Say(status=503, error="down")
    with ModelServer(in_turn(down, down, down, down, "up")) as server:
        model = server.model(price=Price(1, 1))
        with pytest.raises(RunError, match="down"):
            model.complete("q", stage="s")
        assert (len(server.requests), model.meter.total().dollars) == (3, 0)
        assert model.complete("q", stage="s").text == "up"


def test_a_body_that_is_no_completion_is_an_error():
    with ModelServer(lambda seen: Say(raw={"hello": 1})) as server, pytest.raises(RunError):
        server.model().complete("q", stage="s")


def test_a_call_that_timed_out_keeps_its_reservation():
    given_up = threading.Event()
    with ModelServer(lambda seen: str(given_up.wait(30))) as server:
        meter = Meter(Cache(), max_cost=1.5)
        model = server.model(meter=meter, price=Price(0, 1000), max_tokens=1000, timeout=0.05)
        with pytest.raises(RunError, match="in time"):
            model.complete("q", stage="s")
        given_up.set()
        with pytest.raises(SkillratchetError, match=r"\$1.0000 is used"):
            model.complete("q", stage="s")


def test_a_rate_limit_lowers_the_concurrency_which_then_recovers():
    limited = Say(status=429, error="slow down", headers={"Retry-After": "0.001"})
    with ModelServer(in_turn(*[limited] * 4, "hi")) as server:
        model = server.model(concurrency=4)
        assert model.complete("q", stage="s").text == "hi"
        assert model.endpoint.throttle.limit == 2
        for repeat in range(1, 10):
            model.complete("q", stage="s", repeat=repeat)
        assert model.endpoint.throttle.limit == 4


def test_requests_refused_together_halve_the_limit_once():
    throttle = Throttle(4)
    with throttle.place() as a, throttle.place() as b, throttle.place(), throttle.place():
        throttle.slow_down(a)
        throttle.slow_down(b)
    assert throttle.limit == 2


def test_a_schema_or_logprobs_that_are_refused_are_left_out():
    def script(seen):
        refused = [option for option in ("response_format", "logprobs") if option in seen.body]
        return Say(status=400, error=f"{refused} is not supported") if refused else {"total": 5}

    with ModelServer(script) as server:
        model = server.model()
        assert [model.ask(q, Total, stage="s").total for q in "ab"] == [5, 5]
        assert len(server.requests) == 3
        assert model.complete("q", stage="s", logprobs=5).tokens is None


def test_the_key_reaches_the_provider_and_nothing_else(monkeypatch, tmp_path, capfd):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with ModelServer(in_turn("hi", Say(status=401, error=f"Wrong key: {KEY}"))) as server:
        model = server.model(Cache(tmp_path / "db"))
        model.complete("a", stage="s")
        with pytest.raises(SkillratchetError) as raised:
            model.complete("b", stage="s")
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"
    assert "[OPENAI_API_KEY]" in str(raised.value)
    assert KEY not in "".join([*traceback.format_exception(raised.value), *capfd.readouterr()])
    assert not any(KEY.encode() in path.read_bytes() for path in tmp_path.iterdir())


def test_probes_of_an_able_model():
    def script(seen):
        if seen.tools:
            return Say.call("record", total=5)
        return Say('{"total": 5}', logprobs=[("{", {"{": -0.1})])

    with ModelServer(script) as server:
        probes = probe_model(server.settings(price=Price(1, 2)))
    assert [probe.ok for probe in probes] == [True] * 6


def test_probes_name_each_lack_and_its_fix():
    with ModelServer(lambda seen: {"total": 5}) as server:
        lacking = [probe for probe in probe_model(server.settings()) if not probe.ok]
        server.script = lambda seen: Say(status=401, error="no")
        (key,) = probe_model(server.settings())
        server.script = lambda seen: Say(status=502, error="no")
        (model,) = probe_model(server.settings())
    assert [probe.name for probe in lacking] == ["tool calls", "logprobs", "price"]
    assert all(probe.fix and not probe.required for probe in lacking)
    assert [(p.name, p.ok, p.required) for p in (key, model)] == [
        ("key", False, True),
        ("model", False, True),
    ]
