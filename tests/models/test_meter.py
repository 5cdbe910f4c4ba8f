from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from dev_splits.errors import BadInput, Paused
from harness.cache import Cache
from harness.models.meter import Meter, Spend
from harness.models.prices import Price, known_price
from tests.support.model_server import ModelServer, Say


def spend(meter, dollars, worst=None):
    with meter.reserve("s", worst or dollars) as bill:
        bill.spend = Spend(calls=1, dollars=dollars)


def test_tokens_and_dollars_are_counted_by_stage_and_outlive_the_run():
    cache = Cache()
    with ModelServer(lambda seen: Say("hi", cached_tokens=60)) as server:
        model = server.model(cache, price=Price(10, 100, cached=1))
        for index, stage in enumerate(["resolve", "resolve", "challenge"]):
            model.complete("x" * 399, stage=stage, repeat=index)
    resolve = Meter(cache).by_stage()["resolve"]
    assert (resolve.calls, resolve.input_tokens, resolve.cached_tokens) == (2, 200, 120)
    assert resolve.dollars == pytest.approx((80 * 10 + 120 + resolve.output_tokens * 100) / 1e6)
    assert Meter(cache).total().calls == 3


@pytest.mark.parametrize(("price", "usage"), [(None, True), (Price(1, 1), False)])
def test_an_unknown_cost_is_never_zero(price, usage):
    with ModelServer(lambda seen: Say("hi", usage=usage)) as server:
        model = server.model(price=price)
        model.complete("q", stage="s")
    assert model.meter.total().dollars is None


def test_a_ceiling_needs_a_price():
    with ModelServer(lambda seen: "hi") as server, pytest.raises(BadInput, match="--price"):
        server.model(meter=Meter(Cache(), max_cost=1))


def test_the_ceiling_holds_with_many_calls_in_flight_and_is_nearly_used():
    meter = Meter(Cache(), max_cost=1)
    with ModelServer(lambda seen: "x" * 160, latency=0.02) as server:
        model = server.model(meter=meter, price=Price(0, 1000), max_tokens=100)

        def call(repeat):
            with suppress(Paused):
                model.complete("q", stage="s", repeat=repeat)

        with ThreadPoolExecutor(32) as pool:
            list(pool.map(call, range(64)))
    assert 0.9 < meter.total().dollars <= 1
    assert server.peak <= 10
    assert len(server.requests) == meter.total().calls


def test_a_finished_call_is_free_under_a_spent_ceiling():
    cache = Cache()
    with ModelServer(lambda seen: "hi") as server:
        server.model(cache, price=Price(1, 1)).complete("q", stage="s")
        broke = server.model(cache, Meter(cache, max_cost=0), price=Price(1, 1))
        assert broke.complete("q", stage="s").text == "hi"


def test_held_out_money_is_kept_until_released():
    meter = Meter(Cache(), max_cost=10)
    meter.hold(4)
    spend(meter, 6)
    with pytest.raises(Paused, match="kept for held-out"):
        spend(meter, 1)
    meter.release()
    spend(meter, 4)
    assert meter.total().dollars == 10


def test_a_resumed_run_counts_what_was_spent_and_what_a_kill_cut_off():
    cache = Cache()
    meter = Meter(cache, max_cost=10)
    spend(meter, 3, worst=8)
    with meter.reserve("s", 5):
        resumed = Meter(cache, max_cost=10)
    with pytest.raises(Paused, match=r"\$8.0000 is used"):
        spend(resumed, 3)
    assert resumed.total().dollars == 3


def test_listed_prices_include_cache_writes_and_long_contexts():
    claude, gemini = (
        known_price("anthropic/claude-sonnet-4-5"),
        known_price("gemini/gemini-2.5-pro"),
    )
    assert claude.worst(100_000, 0) > claude.cost(100_000, 0) > claude.cost(100_000, 0, 50_000)
    assert gemini.cost(400_000, 0) > 4 * gemini.cost(100_000, 0)
    assert known_price("openai/unheard-of") is None


def test_a_price_is_parsed():
    assert Price.parse("$3, 15, 0.3") == Price(3, 15, 0.3)


@pytest.mark.parametrize("text", ["", "3", "a,b", "-1,2", "nan,1", "1,2,3,4,5"])
def test_a_bad_price_is_refused(text):
    with pytest.raises(BadInput, match="per million"):
        Price.parse(text)
