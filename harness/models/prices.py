"""What tokens cost."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from dev_splits.errors import BadInput
from harness.models.catalogue import look_up

MILLION = 1_000_000
_RATES = (
    "input_cost_per_token",
    "output_cost_per_token",
    "cache_read_input_token_cost",
    "cache_creation_input_token_cost",
)


@dataclass(frozen=True)
class Price:
    """US dollars per million tokens. A cache rate that is left out is the input rate."""

    input: float
    output: float
    cached: float | None = None
    cache_write: float | None = None
    long_context: "tuple[int, Price] | None" = None  # the price above that many input tokens

    @classmethod
    def parse(cls, text: str) -> "Price":
        """Read `INPUT,OUTPUT[,CACHED[,CACHE_WRITE]]`."""
        try:
            rates = [float(part.strip().removeprefix("$")) for part in text.split(",")]
        except ValueError:
            rates = []
        if not 2 <= len(rates) <= 4 or not all(0 <= rate < math.inf for rate in rates):
            raise BadInput(
                f"the price {text!r} is not INPUT,OUTPUT[,CACHED] in dollars per million tokens, "
                "such as 3,15,0.3"
            )
        return cls(rates[0], rates[1], *rates[2:])  # type: ignore[arg-type]

    def cost(
        self, input_tokens: int, output_tokens: int, cached_tokens: int = 0, written_tokens: int = 0
    ) -> float:
        """Dollars for one call. `input_tokens` includes those read from or written to a cache."""
        if self.long_context and input_tokens > self.long_context[0]:
            dearer = self.long_context[1]
            return dearer.cost(input_tokens, output_tokens, cached_tokens, written_tokens)
        return (
            max(input_tokens - cached_tokens - written_tokens, 0) * self.input
            + cached_tokens * (self.input if self.cached is None else self.cached)
            + written_tokens * (self.input if self.cache_write is None else self.cache_write)
            + output_tokens * self.output
        ) / MILLION

    def worst(self, input_tokens: int, output_tokens: int) -> float:
        """The most that a call within these sizes can cost."""
        mixes = ((0, 0), (input_tokens, 0), (0, input_tokens))
        return max(self.cost(input_tokens, output_tokens, *mix) for mix in mixes)


def known_price(name: str) -> Price | None:
    """The list price in dspy's table."""
    facts = look_up(name).facts
    if any(facts.get(rate) is None for rate in _RATES[:2]):
        return None
    for key in facts:
        if tier := re.fullmatch(rf"{_RATES[0]}(_above_(\d+)k_tokens)", key):
            return _listed(facts, "", (int(tier[2]) * 1000, _listed(facts, tier[1], None)))
    return _listed(facts, "", None)


def _listed(facts: Mapping[str, Any], tier: str, long_context: tuple[int, Price] | None) -> Price:
    per_token = (facts.get(rate + tier, facts.get(rate)) for rate in _RATES)
    fresh, output, cached, written = (rate and round(rate * MILLION, 9) for rate in per_token)
    return Price(fresh, output, cached, written, long_context)
