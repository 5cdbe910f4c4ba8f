"""Sharing a budget out: held-out scoring first, and the rest among the lineages."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from dev_splits.errors import Paused
from dev_splits.tasks import Task
from harness.case import blind
from harness.models.prices import known_price
from harness.protocol.estimate import Estimate
from harness.record import Mode
from skillratchet.engine import Engine
from skillratchet.methods import estimate_method
from skillratchet.settings import Settings
from skills_library.library import Library

SAMPLED_TASKS = 20
MARGIN = 1.25  # on estimated costs, which leave out proposals and repairs


@dataclass(frozen=True)
class RunCost:
    """An estimate for one run. Dollars are None where nothing tells the price."""

    calls: float = 0
    input_tokens: float = 0
    output_tokens: float = 0
    dollars: float | None = 0


@dataclass(frozen=True)
class Plan:
    per_run: RunCost
    held_out_runs: int
    lineages: int
    usual_runs: int  # what a lineage takes when nothing limits it
    runs_per_lineage: int | None = None

    @property
    def runs(self) -> int:
        return self.held_out_runs + self.lineages * (self.runs_per_lineage or self.usual_runs)


def estimate_run(
    engine: Engine, mode: Mode | None, tasks: Sequence[Task], library: Library
) -> RunCost:
    """The mean over a sample of tasks, from their real prompts. No mode means no harness."""
    settings = engine.settings
    if mode is None or settings.agent:
        return RunCost(dollars=settings.max_job_cost)
    cases = [blind(task, settings.seed) for task in tasks[:: max(1, len(tasks) // SAMPLED_TASKS)]]
    stages = (estimate_method(engine, mode, case, library).values() for case in cases)
    total = sum((stage for own in stages for stage in own), Estimate())
    if not total.calls:
        return RunCost()
    price = engine.price or known_price(settings.model or "")
    return RunCost(
        total.calls / len(cases),
        total.input_tokens / len(cases),
        total.output_tokens / len(cases),
        price.cost(total.input_tokens, total.output_tokens) / len(cases) if price else None,
    )


def lineage_share(settings: Settings, plan: Plan, scores_now: bool) -> int | None:
    """The runs that each lineage may spend, or None where neither limit is given."""
    share = None
    if settings.max_runs is not None:
        share = (settings.max_runs - scores_now * plan.held_out_runs) // plan.lineages
        _require(share, f"--max-runs {settings.max_runs}", f"{plan.held_out_runs} runs")
    if settings.max_cost is not None and plan.per_run.dollars:
        each = MARGIN * plan.per_run.dollars
        affordable = int(settings.max_cost / each - plan.held_out_runs) // plan.lineages
        _require(affordable, f"--max-cost {settings.max_cost:g}", f"about ${_held(plan):.2f}")
        share = min(share or plan.usual_runs, affordable)
    return share


@contextmanager
def reserved(engine: Engine, plan: Plan) -> Iterator[None]:
    """Keep the cost of held-out scoring out of evolution's reach."""
    engine.meter.hold(_held(plan))
    yield
    engine.meter.release()


def _held(plan: Plan) -> float:
    return MARGIN * (plan.per_run.dollars or 0) * plan.held_out_runs


def _require(share: int, limit: str, reserve: str) -> None:
    if share < 1:
        raise Paused(
            f"{limit} leaves nothing for evolution: scoring on held-out, which is reserved first, "
            f"takes {reserve}. Nothing was spent. Raise it and run again"
        )
