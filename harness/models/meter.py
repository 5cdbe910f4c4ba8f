"""What was spent, by stage, and the ceiling on it."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from dev_splits.errors import BadInput, Paused
from harness.cache import Cache
from harness.record import Frozen
from harness.tab import charge


class Spend(Frozen):
    calls: int = 0
    input_tokens: int = 0  # cached ones included
    cached_tokens: int = 0
    output_tokens: int = 0
    dollars: float | None = 0  # None where the cost of any call is unknown

    def __add__(self, other: "Spend") -> "Spend":
        mine, theirs = self.dollars, other.dollars
        return Spend(
            calls=self.calls + other.calls,
            input_tokens=self.input_tokens + other.input_tokens,
            cached_tokens=self.cached_tokens + other.cached_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            dollars=None if mine is None or theirs is None else mine + theirs,
        )


UNREPORTED = Spend(calls=1, dollars=None)


@dataclass
class Bill:
    """The caller's account of one call. Left at None, the call keeps its whole reservation."""

    spend: Spend | None = None


class Meter:
    """Counts across resumed runs. Safe across threads.

    The ceiling counts a call at its worst case until its cost is known. For a call that timed out
    or was cut off by a kill that is for ever, since the provider may have billed it.
    """

    def __init__(self, cache: Cache, max_cost: float | None = None) -> None:
        if max_cost is not None and not 0 <= max_cost < math.inf:
            raise BadInput(f"--max-cost must be a number of dollars, 0 or more, not {max_cost}")
        self.max_cost = max_cost
        self._cache = cache
        self._changed = threading.Condition()
        self._stages = {
            stage: Spend.model_validate_json(text) for stage, text in cache.all("spend").items()
        }
        self._charged = float(cache.get("meter", "charged") or 0)
        self._in_flight: list[float] = []
        self._held = 0.0

    def by_stage(self) -> dict[str, Spend]:
        with self._changed:
            return dict(sorted(self._stages.items()))

    def total(self) -> Spend:
        return sum(self.by_stage().values(), Spend())

    def hold(self, dollars: float) -> None:
        """Keep this much of the ceiling back, in place of any earlier hold."""
        with self._changed:
            self._held = dollars
            self._changed.notify_all()

    def release(self) -> None:
        self.hold(0)

    @contextmanager
    def reserve(self, stage: str, worst: float) -> Iterator[Bill]:
        """Make room for a call of at most `worst` dollars. Raises Paused if none can come free."""
        with self._changed:
            while not self._fits(worst + sum(self._in_flight)):
                if not self._fits(worst):
                    raise Paused(self._refusal(worst))
                self._changed.wait()
            self._save_charge(worst)
            self._in_flight.append(worst)
        bill = Bill()
        try:
            yield bill
        finally:
            self._settle(stage, worst, bill.spend)

    def _fits(self, dollars: float) -> bool:
        return self.max_cost is None or self._charged + self._held + dollars <= self.max_cost

    def _settle(self, stage: str, worst: float, spend: Spend | None) -> None:
        with self._changed:
            self._changed.notify_all()  # first, since a write below may fail
            self._in_flight.remove(worst)
            self._charged += worst if spend is None or spend.dollars is None else spend.dollars
            if spend and spend.calls:
                charge(spend)
                self._stages[stage] = self._stages.get(stage, Spend()) + spend
                self._cache.put("spend", stage, self._stages[stage].model_dump_json())
            self._save_charge()

    def _save_charge(self, more: float = 0) -> None:
        self._cache.put("meter", "charged", repr(self._charged + sum(self._in_flight) + more))

    def _refusal(self, worst: float) -> str:
        held = f", ${self._held:.4f} is kept for held-out" if self._held else ""
        return (
            f"--max-cost {self.max_cost:g} is reached: ${self._charged:.4f} is used{held}, and the "
            f"next call could cost ${worst:.4f}. Run again with a higher --max-cost to continue"
        )
