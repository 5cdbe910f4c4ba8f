"""A toy agent for testing the loop. A skill's body lists the kinds of task that it solves."""

import random
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from dev_splits.tasks import Task
from evolve.callables import CallableProposer, CallableRunner
from evolve.executor import Threads
from evolve.loop import grow
from evolve.progress import SILENT
from evolve.selection.settings import LoopSettings
from harness.cache import Cache
from skills_library.library import Library
from skills_library.skill import Skill
from skills_library.store import LibraryStore


def toy_tasks(count, kinds="abce", group_size=1):
    """Each task's text starts with its kind. Kind e is easy: it needs no skill."""
    return [
        Task(f"t{n}", f"{kinds[n % len(kinds)]} {n}", group=f"g{n // group_size}")
        for n in range(count)
    ]


def skill(name, solves=""):
    return Skill(name, "A toy skill.", f"{solves}: {name}")


def solved(task, library):
    kind = task.text[0]
    return float(kind == "e" or any(kind in own.body.partition(":")[0] for own in library))


def names(library):
    return sorted(own.name for own in library)


@dataclass
class Toy:
    """One folder of results. `calls` holds every run that was paid for."""

    folder: Path
    score: object = solved  # the chance of passing, or with `noise=None` the score itself
    noise: float | None = None
    deterministic: bool = False
    cache: Cache = field(default_factory=Cache)
    calls: list = field(default_factory=list)
    packages: list = field(default_factory=list)
    identity = "toy"

    def __post_init__(self):
        self.store = LibraryStore(self.folder / "library")

    def settled(self, task):
        return False

    def __call__(self, task, library, repeat):
        outcome = CallableRunner(lambda *run: self._draw(*run, repeat), "")(task, library, repeat)
        self.calls.append((task.id, library.digest, repeat))
        return outcome

    def _draw(self, task, library, repeat):
        score = self.score(task, library)
        if self.noise is None:
            return score
        luck = random.Random(f"{task.id} {library.digest} {repeat}").random()
        return float(luck < self.noise + (1 - 2 * self.noise) * score)

    def parts(self, start, workers=1, **settings):
        return {
            "start": start,
            "start_commit": self.store.commit(start, "Start"),
            "runner": self,
            "store": self.store,
            "cache": self.cache,
            "executor": Threads(workers),
            "progress": SILENT,
            "settings": LoopSettings(**settings),
        }

    def grow(self, tasks, propose, start=(), **settings):
        """`propose` is a function, or the candidates that answer every package."""

        def proposer(package):
            self.packages.append(package)
            return propose(package) if callable(propose) else propose

        return grow(
            "C",
            tasks,
            proposer=CallableProposer(proposer, "toy"),
            vet=lambda edit, package: None,
            **self.parts(Library(start), **settings),
        )

    def kept(self, branch="C"):
        return names(self.store.read(branch))

    def paid_twice(self):
        return [call for call, count in Counter(self.calls).items() if count > 1]


def one_kind_a_round(package):
    """Round by round, a skill for a, b and c in turn, among useless ones."""
    kind = "abc  "[(package.round - 1) % 5].strip()
    if package.number == 0 and kind:
        return [skill(f"fix-{kind}", kind)]
    return [skill(f"idle-{package.round}-{package.number}")]
