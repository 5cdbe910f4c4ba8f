"""The proposer that needs no model."""

import threading
from itertools import islice

from dev_splits.files import digest
from dev_splits.split import clusters
from dev_splits.tasks import Task
from evolve.miner import wording
from evolve.miner.contest import Contest
from evolve.miner.script import SOURCE, render
from evolve.miner.search import Discovery, discover
from evolve.miner.specimen import Specimen, observe
from evolve.package import Package
from harness.checks_only import ChecksOnly
from harness.vote import skill_weight
from skills_library.library import Edit

_VERSION = 1  # raise it when the search or the wording changes


class Miner:
    """Proposes the checks that would have added most to the vote on the open tasks."""

    packages_per_round = 1  # it reads every open task, so a second package would add nothing

    def __init__(self, method: ChecksOnly, seed: int, *, per_round: int = 6) -> None:
        self._method, self._seed, self._per_round = method, seed, per_round
        self.identity = digest("miner", _VERSION, SOURCE, method.identity, seed, per_round)
        self._specimens: dict[str, Specimen] = {}
        self._latest: tuple[str, list[Discovery]] = ("", [])
        self._lock = threading.Lock()

    def __call__(self, package: Package) -> list[Edit]:
        return [
            Edit(put=(render(found.rule, found.weight),), rationale=_hint(found))
            for found in self._discoveries(package)
        ]

    def hints(self, package: Package) -> list[str]:
        """The same signals in a sentence each, for a model that proposes."""
        return [_hint(found) for found in self._discoveries(package)]

    def _discoveries(self, package: Package) -> list[Discovery]:
        """The packages of one round differ only in their failures, and share one search."""
        tasks = [t for t in package.open_tasks if any(r.score is not None for r in t.rollouts)]
        known = {skill.name for skill in package.library}
        known.update(name for tried in package.tried for name in tried.edit.names)
        key = digest(package.library.digest, sorted(known), [(t.digest, t.group) for t in tasks])
        with self._lock:
            if self._latest[0] != key:
                self._latest = (key, self._search(tasks, package, known) if tasks else [])
            return self._latest[1]

    def _search(self, tasks: list[Task], package: Package, known: set[str]) -> list[Discovery]:
        weights = {skill.name: skill_weight(skill) for skill in package.library}
        revising = self._method.mode == "revise"
        contests = []
        for task in tasks:
            specimen = self._specimen(task)
            record = self._method(specimen.case, package.library)
            contests.append(Contest(specimen, record.claims, record.findings, weights, revising))
        cluster_of = clusters(tasks)
        groups = [cluster_of[task.id] for task in tasks]
        return list(islice(discover(contests, groups, known), self._per_round))

    def _specimen(self, task: Task) -> Specimen:
        if task.digest not in self._specimens:
            self._specimens[task.digest] = observe(task, self._seed)
        return self._specimens[task.digest]


def _hint(found: Discovery) -> str:
    return (
        f"{wording.sentence(found.rule)[:-1]}: on the tasks it was mined from, this fixes "
        f"{found.fixed} and breaks {found.broken}, with a gain in {found.groups} groups."
    )
