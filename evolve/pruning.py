"""Retiring the skills that have been shown not to pay their way. Too little data retires none."""

from collections.abc import Sequence
from statistics import fmean

from dev_splits.errors import BadInput, Paused
from dev_splits.tasks import Task
from evolve.executor import Executor
from evolve.intervals import Estimate
from evolve.ledger import Ledger, Request
from evolve.lineage import Lineage
from evolve.progress import Progress
from evolve.runner import Outcome, Runner
from evolve.selection.dev import Dev, compare
from evolve.selection.docket import Entry
from evolve.selection.history import History
from evolve.selection.settings import LoopSettings
from harness.cache import Cache
from skills_library.library import Edit, Library
from skills_library.store import LibraryStore

KEEP = 0.01  # a skill pays its way if it adds this much to the mean score
UNSEEN = 3  # the rule of three: this many groups' worth of effect can hide from a sample
MAX_REPEATS = 8


def prune(
    name: str,
    tasks: Sequence[Task],
    start: Library,
    start_commit: str,
    *,
    runner: Runner,
    store: LibraryStore,
    cache: Cache,
    executor: Executor,
    progress: Progress,
    settings: LoopSettings,
) -> Lineage:
    """Leave out one skill at a time, the longest first, so that of two twins one stays."""
    if not start:
        raise BadInput("the library is empty, so there is nothing to prune")
    dev = Dev.of(tasks, runner, settings.rng())
    if not dev.tasks:
        raise BadInput("every library scores the same on these tasks, so no skill can be judged")
    sample, repeats = _plan(dev, len(start) + 1, settings.max_runs, runner.deterministic)
    forecast = (
        f"Each of {len(start)} skills is left out of {len(sample) * repeats:,} runs, and is "
        f"retired only if shown to add under {100 * KEEP:g} point."
    )
    progress.say(forecast)
    ledger = Ledger(runner, cache, executor, progress)
    ledger.budget = settings.max_runs or ledger.budget
    history = History(name, start, start_commit, store)
    library, entries = start, []
    retired: list[Entry] = []
    for skill in sorted(start, key=lambda skill: -skill.tokens):
        edit = Edit(retire=(skill.name,))
        entries.append(entry := Entry(edit, edit, -1, -skill.tokens, 1, ()))
        without = library.edited(edit)
        if not (differences := compare(ledger, sample, library, without, repeats, skill.name)):
            continue
        carrying = ledger.run([Request(task, library) for task in sample], skill.name)
        entry.evidence = dev.evidence(differences, -skill.tokens, _fired(skill.name, carrying))
        unseen = UNSEEN * dev.share / len(dev.group_totals(differences))
        idle, entry.reason = _verdict(entry.evidence.effect, unseen)
        if idle:
            library, retired = without, [*retired, entry]
            history.add(library, retired, entry.evidence, 1, ledger.runs)
    history.commit()
    return Lineage(
        name=name,
        versions=tuple(history.versions),
        candidates=tuple(e.record("kept" if e in retired else "rejected") for e in entries),
        runs=ledger.runs,
        errors=ledger.errors,
        risk=None,
        forecast=forecast,
        stopped=f"{len(retired)} of {len(start)} skills were retired.",
    )


def _plan(dev: Dev, arms: int, budget: int | None, deterministic: bool) -> tuple[list[Task], int]:
    """The tasks, and the repeats of each, that the budget buys for every arm."""
    each = len(dev.tasks) * 2 if budget is None else budget // arms
    least = min(len(dev.tasks), 10)
    if each < least:
        raise Paused(f"pruning this library needs a budget of at least {least * arms:,} runs")
    sample = dev.dealt(dev.tasks)[:each]
    return sample, 1 if deterministic else min(MAX_REPEATS, each // len(sample))


def _verdict(effect: Estimate, unseen: float) -> tuple[bool, str]:
    """Whether to retire a skill, given the effect of leaving it out, and why."""
    most = max(-effect.low, unseen - effect.value)
    if effect.high < 0:
        return False, "the skill stays: it was shown to help"
    if most >= KEEP:
        return False, f"the skill stays: it may add up to {100 * most:.1f} points"
    return True, f"it was shown to add at most {100 * max(0.0, most):.1f} points"


def _fired(name: str, outcomes: Sequence[Outcome | None]) -> float | None:
    used = [name in run.fired for run in outcomes if run and run.fired is not None]
    return fmean(used) if used else None
