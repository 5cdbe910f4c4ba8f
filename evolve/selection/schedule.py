"""The rounds that a budget buys. Each round's budget is noted, so that a replay repeats it."""

from collections.abc import Callable, Iterator
from itertools import count

from evolve.ledger import Ledger
from harness.cache import Cache

LEAST_RUNS = 40
MAX_ROUNDS = 5
RUNS_FOR_A_ROUND = 400  # a smaller budget buys fewer rounds


def rounds(
    budget: int, ledger: Ledger, cache: Cache, journal: str, dry: Callable[[], bool]
) -> Iterator[tuple[int, int]]:
    """Each round's number and how many are to come, with the ledger's budget set for it.

    A dry proposer ends the rounds early, and a raised budget adds more.
    """
    to_come = 0
    for number in count(1):
        key = f"{journal} {number}"
        in_force = int(cache.get("round", key) or budget)
        if in_force != ledger.budget:
            ledger.budget = in_force
            to_come = min(MAX_ROUNDS, 1 + ledger.left // RUNS_FOR_A_ROUND)
        elif dry():
            return
        if to_come <= 0 or ledger.left < LEAST_RUNS:
            return
        cache.put("round", key, str(in_force))
        to_come -= 1
        yield number, to_come
