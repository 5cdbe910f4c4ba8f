"""Retiring the skills that have been shown not to pay their way. Too little data retires none."""

from collections.abc import Sequence

from dev_splits.errors import BadInput, Paused
from dev_splits.tasks import Task
from evolve.executor import Executor
from evolve.ledger import Ledger
from evolve.lineage import Lineage
from evolve.progress import Progress
from evolve.runner import Runner
from evolve.selection.dev import Dev, Differences, compare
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
        f"Each of {len(start)} skills is left out on {len(sample):,} tasks, {repeats} time(s) "
        f"each, and retired only if shown to add under {100 * KEEP:g} point."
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
        entry.evidence = dev.evidence(differences, -skill.tokens)
        idle, entry.reason = _verdict(dev, differences)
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
        opened=tuple(sorted(dev.group)),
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


def _verdict(dev: Dev, differences: Differences) -> tuple[bool, str]:
    """Whether the most that the skill could be adding is too little, and why."""
    effect = dev.evidence(differences, 0).effect
    most = -effect.low
    if not any(differences.values()):  # no spread is no certainty
        most = dev.share * UNSEEN / len(differences)
    if most < KEEP:
        return True, f"it was shown to add at most {100 * max(0.0, most):.1f} points"
    if effect.high < 0:
        return False, "the skill stays: it was shown to help"
    return False, f"the skill stays: it may add up to {100 * most:.1f} points"
