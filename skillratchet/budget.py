"""Sharing a budget out: held-out scoring first, and the rest among the lineages."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from dev_splits.errors import Paused
from dev_splits.files import digest
from dev_splits.split import Split
from dev_splits.tasks import Task
from evolve.ledger import Ledger, Request
from evolve.selection.schedule import LEAST_RUNS
from evolve.selection.settings import LoopSettings
from harness.case import blind
from harness.protocol.estimate import Estimate
from harness.record import Mode
from skillratchet.engine import Engine
from skillratchet.methods import estimate_method
from skillratchet.settings import Settings
from skills_library.library import Library

SAMPLED_TASKS = 20
TRIAL_RUNS = 8
MARGIN = 1.4  # on the cost of a run, for proposals and for the candidates that runs carry


@dataclass(frozen=True)
class RunCost:
    """The cost of one run. Dollars are None where nothing tells the price."""

    calls: float = 0
    input_tokens: float = 0
    output_tokens: float = 0
    dollars: float | None = 0
    trial_runs: int = 0  # spent to measure it


@dataclass(frozen=True)
class Scope:
    """The size of a command: how many lineages grow, and how many libraries meet held-out."""

    lineages: int
    arms: int
    scores_now: bool  # if not, dollars are still kept back, for a later `eval`


STUDY, EVOLUTION = Scope(2, 4, scores_now=True), Scope(1, 2, scores_now=False)


@dataclass(frozen=True)
class Plan:
    runs: int  # in all, at most
    runs_per_lineage: int | None  # None where no limit is given
    reserve: float  # dollars
    trial_runs: int


def make_plan(
    settings: Settings, scope: Scope, splits: Sequence[Split], per_run: RunCost, free: bool
) -> Plan:
    """Raises Paused where a limit leaves nothing for evolution. `free` runs are deterministic."""
    lineages = scope.lineages * len(splits)
    held_out = scope.arms * sum(len(split.held_out) for split in splits)
    set_aside = per_run.trial_runs + (held_out if scope.scores_now else 0)
    usual, share = LoopSettings().budget(len(splits[0].dev), deterministic=free), None
    each = MARGIN * (per_run.dollars or 0)
    if settings.max_runs is not None:
        share = (settings.max_runs - set_aside) // lineages
        if share < LEAST_RUNS:
            first = f", of which {set_aside:,} are reserved first" if set_aside else ""
            raise Paused(
                f"--max-runs {settings.max_runs} buys no round of evolution: that takes at least "
                f"{set_aside + lineages * LEAST_RUNS:,}{first}. Raise it and run again"
            )
    if settings.max_cost is not None and each:
        affordable = int(settings.max_cost / each - held_out - per_run.trial_runs) // lineages
        if affordable < 1:
            raise Paused(
                f"--max-cost {settings.max_cost:g} leaves nothing for evolution: scoring on "
                f"held-out, which is reserved first, takes about ${each * held_out:.2f}. "
                "Raise it and run again"
            )
        share = min(share or usual, affordable)
    return Plan(set_aside + lineages * (share or usual), share, each * held_out, per_run.trial_runs)


def measure_run(engine: Engine, ledger: Ledger, dev: Sequence[Task], library: Library) -> RunCost:
    """What a few dev runs really cost. Their scores are not read, and resuming measures once."""
    cache, trial = engine.cache, dev[:: max(1, len(dev) // TRIAL_RUNS)][:TRIAL_RUNS]
    key = digest(library.digest, [task.digest for task in trial])
    if cache.get("cost", key) is None:
        before = cache.get("spent before", key) or repr(engine.meter.total().dollars or 0)
        cache.put("spent before", key, before)
        ledger.run([Request(task, library) for task in trial], "Measuring the cost of a run")
        spent = (engine.meter.total().dollars or 0) - float(before)
        cache.put("cost", key, repr(max(0, spent) / len(trial)))
    return RunCost(dollars=float(cache.get("cost", key) or 0), trial_runs=len(trial))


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
    price = engine.model_price
    return RunCost(
        total.calls / len(cases),
        total.input_tokens / len(cases),
        total.output_tokens / len(cases),
        price.cost(total.input_tokens, total.output_tokens) / len(cases) if price else None,
    )


@contextmanager
def reserved(engine: Engine, plan: Plan) -> Iterator[None]:
    """Keep the cost of held-out scoring out of evolution's reach."""
    engine.meter.hold(plan.reserve)
    yield
    engine.meter.release()
