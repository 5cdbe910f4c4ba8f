import threading
from concurrent.futures import ThreadPoolExecutor

import dspy
import pytest
from dspy.clients.base_lm import GLOBAL_HISTORY
from dspy.lm15 import Message, Request
from pydantic import BaseModel, field_validator

from dev_splits.errors import BadInput, Overrun, Paused, RunError
from harness.cache import Cache
from harness.models.completion import Image
from harness.models.meter import Meter
from harness.models.model import Model
from harness.models.prices import Price
from harness.models.replies import Malformed, parse_reply
from harness.models.settings import ModelSettings
from harness.models.wire import text_of
from tests.support.model_server import ModelServer, Say, in_turn


class Even(BaseModel):
    n: int

    @field_validator("n")
    @classmethod
    def even(cls, n):
        if n % 2:
            raise ValueError("must be even")
        return n


def test_api_base_speaks_chat_completions_without_a_key(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with ModelServer(lambda seen: "你好 🙂") as server:
        model = server.model(name="openai/org/name", temperature=0.5)
        assert model.complete("hello", stage="s", system="be brief").text == "你好 🙂"
    (seen,) = server.requests
    assert (seen.path, seen.system) == ("/v1/chat/completions", "be brief")
    assert [seen.body[key] for key in ("model", "temperature", "max_tokens")] == [
        "org/name",
        0.5,
        4096,
    ]
    assert not GLOBAL_HISTORY


def test_openais_own_models_get_their_own_token_limit():
    with ModelServer(lambda seen: "hi") as server:
        server.model(name="openai/gpt-5").complete("hello", stage="s")
    assert server.requests[0].body["max_completion_tokens"] == 16_000


def test_a_call_is_cached_by_its_whole_input(tmp_path):
    with ModelServer(lambda seen: "one") as server, ModelServer(lambda seen: "two") as other:
        server.model(Cache(tmp_path / "db")).complete("q", stage="s")
        cache = Cache(tmp_path / "db")
        resumed = server.model(cache)
        assert resumed.complete("q", stage="s").text == "one"
        assert len(server.requests) == resumed.meter.total().calls == 1
        resumed.complete("q", stage="s", repeat=1)
        resumed.complete("q", stage="s", system="else")
        server.model(cache, temperature=0).complete("q", stage="s")
        assert len(server.requests) == 4
        assert other.model(cache).complete("q", stage="s").text == "two"


def test_an_endpoint_set_in_the_environment_is_part_of_the_identity(monkeypatch):
    identities = set()
    for port in (8001, 8002):
        monkeypatch.setenv("OPENAI_API_BASE", f"http://localhost:{port}/v1")
        identities.add(Model(ModelSettings("openai/gpt-5"), Cache()).identity)
    assert len(identities) == 2


def test_identical_calls_in_flight_are_made_once():
    with ModelServer(lambda seen: "hi", latency=0.05) as server, ThreadPoolExecutor(8) as pool:
        model = server.model()
        texts = list(pool.map(lambda _: model.complete("q", stage="s").text, range(8)))
    assert (texts, len(server.requests)) == (["hi"] * 8, 1)


def test_64_requests_are_in_flight_together():
    together = threading.Barrier(64, timeout=30)
    with ModelServer(lambda seen: str(together.wait())) as server, ThreadPoolExecutor(70) as pool:
        model = server.model()
        list(pool.map(lambda n: model.complete(str(n), stage="s"), range(128)))
    assert server.peak == 64


def test_logprobs_survive_the_cache():
    with ModelServer(lambda seen: Say("A", logprobs=[("A", {"A": -0.1, " B": -2.4})])) as server:
        model = server.model()
        first, again = (model.complete("q", stage="s", logprobs=20) for _ in range(2))
        assert model.complete("q", stage="s").tokens is None
    assert first == again
    assert first.tokens[0].top == (("A", -0.1), (" B", -2.4))


def test_images_are_sent():
    with ModelServer(lambda seen: "a cat") as server:
        server.model().complete("what?", stage="s", images=[Image("image/png", b"abc")])
    picture = server.requests[0].messages[0]["content"][1]
    assert picture["image_url"]["url"] == "data:image/png;base64,YWJj"


@pytest.mark.parametrize(
    ("bad", "told"),
    [
        ("I think two.", "no JSON object"),
        ("", "no JSON object"),
        ('{"n": 2', "Invalid JSON"),
        ({"n": 3}, "n: Value error, must be even"),
        (Say('{"n": 4}', truncated=True), "cut off"),
    ],
)
def test_an_unusable_reply_is_repaired(bad, told):
    with ModelServer(in_turn(bad, {"n": 2})) as server:
        model = server.model()
        assert model.ask("q", Even, stage="s") == model.ask("q", Even, stage="s") == Even(n=2)
    assert told in server.requests[1].messages[-1]["content"]
    assert len(server.requests) == model.meter.total().calls == 2


def test_an_unusable_reply_is_an_error_and_is_not_cached():
    with ModelServer(in_turn("no", "no", "no", {"n": 2})) as server:
        model = server.model()
        with pytest.raises(RunError, match="no usable reply in 3 tries"):
            model.ask("q", Even, stage="s")
        assert model.ask("q", Even, stage="s").n == 2


def test_what_a_reader_refuses_is_not_cached():
    def number(response):
        if not text_of(response).isdigit():
            raise RunError("unreadable")
        return int(text_of(response))

    with ModelServer(in_turn("The", "7")) as server:
        model = server.model()
        request = Request(model.name, (Message.user("q"),))
        with pytest.raises(RunError):
            model.exchange(request, number, "s", 0)
        assert model.exchange(request, number, "s", 0) == 7


@pytest.mark.parametrize(
    "text",
    [
        'Here it is: {"n": 2}. Done.',
        'Given {x}:\n```json\n{"n": 2}\n```\nso {y}',
        '<think>{"n": 4}?</think>\n{"n": 2}',
        '{"n": 2, "note": "</think> {}"}',
    ],
)
def test_wrapping_around_a_reply_is_passed_over(text):
    assert parse_reply(text, Even).n == 2


@pytest.mark.parametrize("text", ['{"broken": {"n": 2}', '{"n": 2} or {"n": 4}'])
def test_no_part_of_a_broken_reply_is_taken_for_the_whole(text):
    with pytest.raises(Malformed):
        parse_reply(text, Even)


class Double(dspy.Signature):
    """Double the number."""

    number: int = dspy.InputField()
    doubled: int = dspy.OutputField()


def test_a_signature_is_cached_and_metered():
    with ModelServer(lambda seen: "<doubled>4</doubled>") as server:
        model = server.model()
        for program in (Double, dspy.Predict(Double)):
            assert model.predict(program, stage="propose", number=2).doubled == 4
    assert len(server.requests) == model.meter.by_stage()["propose"].calls == 1


def test_a_signatures_unusable_reply_is_not_cached():
    with ModelServer(lambda seen: "no idea") as server:
        model = server.model()
        with pytest.raises(RunError, match="no usable reply"):
            model.predict(Double, stage="s", number=2)
        server.script = lambda seen: "<doubled>4</doubled>"
        assert model.predict(Double, stage="s", number=2).doubled == 4


def test_a_signature_raises_our_own_errors():
    with ModelServer(lambda seen: Say(status=400, error="prompt is too long")) as server:
        with pytest.raises(Overrun):
            server.model().predict(Double, stage="s", number=2)
        broke = server.model(meter=Meter(Cache(), max_cost=0), price=Price(1, 1))
        with pytest.raises(Paused):
            broke.predict(Double, stage="s", number=2)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "settings",
    [
        {"name": "openai/"},
        {"name": "no-such-provider"},
        {"name": "openai/x", "api_base": "localhost:8000"},
        {"name": "openai/x", "concurrency": 0},
        {"name": "openai/x", "temperature": -1},
    ],
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(BadInput):
        Model(ModelSettings(**settings), Cache())
