"""One request to a provider: within the ceiling and the rate limit, and retried."""

import random
import re
import time
from dataclasses import replace

from dspy.dsp.utils.settings import settings as dspy_settings
from dspy.lm15 import CacheConfig, Request, Response, Usage
from dspy.utils.exceptions import LMError

from dev_splits.errors import BadInput
from harness.models.catalogue import look_up
from harness.models.connection import connect
from harness.models.faults import RateLimited, Refused, TimedOut, Transient, fault
from harness.models.meter import UNREPORTED, Meter, Spend
from harness.models.prices import known_price
from harness.models.settings import ModelSettings
from harness.models.throttle import Throttle
from harness.models.wire import most_input_tokens, with_true_ending

RATE_LIMIT_RETRIES = 8
OUTAGE_RETRIES = 2
LONGEST_WAIT = 60

# Options that a call can do without, and how a provider's refusal of each reads.
_OPTIONAL = {
    "response_format": re.compile(r"schema|response.format|output.format|grammar", re.IGNORECASE),
    "logprobs": re.compile(r"logprob", re.IGNORECASE),
}


class Endpoint:
    def __init__(self, settings: ModelSettings, meter: Meter) -> None:
        self.price = settings.price or known_price(settings.name)
        if self.price is None and meter.max_cost is not None:
            raise BadInput(
                f"--max-cost needs a price, and none is known for {settings.name}: give "
                "--price INPUT,OUTPUT in dollars per million tokens"
            )
        self.throttle = Throttle(settings.concurrency)
        self._settings = settings
        self._meter = meter
        self._lm, self.address = connect(settings)
        self._marks_cache = "anthropic" in (look_up(settings.name).provider or "")
        self._refused: set[tuple[str, str]] = set()

    def send(self, request: Request, stage: str) -> Response:
        """Send a request, less any optional feature that the provider turns down."""
        config = request.config
        asked = {(name, repr(value)) for name in _OPTIONAL if (value := getattr(config, name))}
        dropped = asked & self._refused
        config = replace(config, **{name: None for name, _ in dropped})
        if self._marks_cache:  # other providers cache a prefix unasked
            config = replace(config, cache=CacheConfig(prefix="history" if request.tools else None))
        try:
            return self._persist(replace(request, model=self._lm.model, config=config), stage)
        except Refused as refusal:
            blamed = {item for item in asked - dropped if _OPTIONAL[item[0]].search(str(refusal))}
            if not blamed:
                raise
            self._refused |= blamed
        return self.send(request, stage)

    def _persist(self, request: Request, stage: str) -> Response:
        retries = 0
        while True:
            try:
                return self._attempt(request, stage)
            except Transient as error:
                limited = isinstance(error, RateLimited)
                if retries >= (RATE_LIMIT_RETRIES if limited else OUTAGE_RETRIES):
                    raise
                wait = error.retry_after or self._settings.backoff * 2**retries
                time.sleep(min(wait, LONGEST_WAIT) * random.uniform(1, 1.5))
                retries += 1

    def _attempt(self, request: Request, stage: str) -> Response:
        with (
            self.throttle.place() as ticket,
            self._meter.reserve(stage, self._worst(request)) as bill,
        ):
            try:
                with dspy_settings.context(disable_history=True):
                    response = self._lm(request)
            except (LMError, ImportError, ValueError) as error:
                failure = fault(self._settings.name, error)
            else:
                bill.spend = self.spend(response.usage)
                self.throttle.speed_up()
                return with_true_ending(response)
            if isinstance(failure, RateLimited):
                self.throttle.slow_down(ticket)
            if not isinstance(failure, TimedOut):
                bill.spend = Spend()
            raise failure  # outside `except`, so that no traceback shows dspy's unscrubbed error

    def _worst(self, request: Request) -> float:
        if self.price is None or self._meter.max_cost is None:
            return 0
        return self.price.worst(most_input_tokens(request), request.config.max_tokens)

    def spend(self, usage: Usage) -> Spend:
        if usage.input_tokens is None or usage.output_tokens is None:
            return UNREPORTED
        cached, written = usage.cache_read_tokens or 0, usage.cache_write_tokens or 0
        tokens = (usage.input_tokens, usage.output_tokens, cached, written)
        return Spend(
            calls=1,
            input_tokens=usage.input_tokens,
            cached_tokens=cached,
            output_tokens=usage.output_tokens,
            dollars=self.price.cost(*tokens) if self.price else None,
        )
