"""Growing one lineage. To resume is to replay: finished work comes from the cache, free."""

from collections.abc import Sequence
from dataclasses import replace

from dev_splits.files import digest
from dev_splits.tasks import Task
from evolve.executor import Executor
from evolve.ledger import Ledger
from evolve.lineage import Lineage
from evolve.package import Proposer
from evolve.progress import Progress
from evolve.runner import Runner
from evolve.selection.dev import Dev
from evolve.selection.docket import Docket, Vet
from evolve.selection.greedy import Greedy
from evolve.selection.history import History
from evolve.selection.ratchet import Ratchet
from evolve.selection.schedule import LEAST_RUNS, rounds
from evolve.selection.settings import LoopSettings
from evolve.selection.workshop import Workshop
from harness.cache import Cache
from skills_library.library import Library
from skills_library.store import LibraryStore

_METHOD = 1  # raise it when a change would make a replay plan other runs


def grow(
    name: str,
    tasks: Sequence[Task],
    start: Library,
    start_commit: str,
    *,
    runner: Runner,
    proposer: Proposer,
    vet: Vet,
    store: LibraryStore,
    cache: Cache,
    executor: Executor,
    progress: Progress,
    settings: LoopSettings,
) -> Lineage:
    """Evolve `start` on dev tasks. The branch `name` ends at the last version."""
    rng = settings.rng()
    dev = Dev.of(tasks, runner, rng)
    budget = settings.budget(len(dev.tasks), runner.deterministic)
    journal = digest(
        _METHOD,
        name,
        start.digest,
        sorted(task.digest for task in tasks),
        sorted(dev.group.items()),
        runner.identity,
        proposer.identity,
        replace(settings, max_runs=None, opened=frozenset()),
        sorted(settings.opened),
    )
    ledger = Ledger(runner, cache, executor, progress, journal=journal, ceiling=budget)
    shop = Workshop(
        name=name,
        start=start,
        dev=dev,
        settings=settings,
        budget=budget,
        deterministic=runner.deterministic,
        ledger=ledger,
        docket=Docket(start, proposer, vet, ledger, journal),
        history=History(name, start, start_commit, store),
        progress=progress,
        rng=rng,
    )
    shop.require(LEAST_RUNS)
    rule = Greedy(shop) if settings.gate == "greedy" else Ratchet(shop)
    schedule = rounds(budget, ledger, cache, journal, lambda: shop.dry) if dev.tasks else ()
    for number, to_come in schedule:
        shop.round = number
        rule.play(to_come)
        progress.say(f"Round {number} of {name} is done, after {ledger.runs:,} runs.")
    return rule.lineage()
