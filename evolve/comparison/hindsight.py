"""The two yardsticks that see scores: the oracle, and the best one system."""

from collections.abc import Sequence

from dev_splits.errors import BadInput
from dev_splits.files import digest
from dev_splits.summary import summarise
from dev_splits.tasks import Task
from evolve.pool_runner import labelled
from harness.case import Case, blind
from harness.record import Record
from skills_library.library import Library

BEST_SYSTEM, ORACLE = NAMES = ("best-system", "oracle")


def best_system(tasks: Sequence[Task]) -> str | None:
    """Of the systems that attempted every scored task, if there are several."""
    systems = summarise(tasks).systems
    return next(iter(systems)) if len(systems) > 1 else None


class Hindsight:
    """A Method for the given tasks alone, as `blind(task, seed)` shows them."""

    deterministic = True

    def __init__(self, name: str, tasks: Sequence[Task], seed: int) -> None:
        if not tasks:
            raise BadInput(f"{name} sees the scores, so only verify and compare can use it")
        system = best_system(tasks) if name == BEST_SYSTEM else None
        if name == BEST_SYSTEM and not system:
            raise BadInput(f"{name} needs scored rollouts of several named systems on every task")
        self._name = name
        self._rankings = {blind(t, seed).digest: _ranking(t, seed, system) for t in tasks}
        self.identity = digest(name, self._rankings)

    def __call__(self, case: Case, library: Library, repeat: int = 0) -> Record:
        ranking = self._rankings[case.digest]
        base = max(ranking, key=ranking.__getitem__)
        return Record(method=f"{self._name} (sees the scores)", base=base, ranking=ranking)


def _ranking(task: Task, seed: int, system: str | None) -> dict[str, float]:
    pool = labelled(task, seed).items()
    if system and any(rollout.system == system for _, rollout in pool):
        return {label: float(rollout.system == system) for label, rollout in pool}
    scores = {label: rollout.score for label, rollout in pool if rollout.score is not None}
    if system or not scores:
        raise BadInput(f"task {task.id!r} has no scored rollout{f' of {system}' if system else ''}")
    return scores
