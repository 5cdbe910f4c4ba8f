"""A mined rule: which rollouts it marks, and what it says of them."""

from typing import Literal, NamedTuple

from evolve.miner import signals
from harness.record import Frozen

SIGNALS = {
    signal.__name__: signal
    for signal in (  # plainest first: of two rules that do the same, the earlier is proposed
        signals.input_used,
        signals.input_skipped,
        signals.delivered_file,
        signals.rival_number,
        signals.number_form,
        signals.answer_form,
        signals.answer_source,
        signals.arithmetic,
        signals.rival_text,
        signals.agreement,
        signals.answer_term,
        signals.trajectory_term,
        signals.pool_rank,
    )
}
Verdict = Literal["supports", "doubts", "refutes"]
Factor = Literal["-1", "100", "0.01", "1000", "0.001", "1000000", "0.000001"]
# Such a rule could only be standing in for another cause, and would be bad advice to read.
PERVERSE = {
    ("supports", "answer_form", "empty"),
    ("supports", "arithmetic", "does-not-follow"),
    ("doubts", "arithmetic", "follows"),
}


class Rule(Frozen):
    """Marks the rollouts in which `signal` sees `trait`, on tasks that have the word `when`."""

    signal: str
    trait: str
    when: str | None = None
    verdict: Verdict
    factor: Factor | None = None  # the fix that goes with "refutes": multiply by this


class Move(NamedTuple):
    """What a rule may do to the rollouts that it marks."""

    verdict: Verdict
    weight: float
    factor: Factor | None = None
