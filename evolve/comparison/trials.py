"""Running a method over the pools, once for each seed, and keeping what it would cost alone."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from dev_splits.errors import Overrun, RunError
from dev_splits.files import digest
from dev_splits.tasks import Task
from evolve.executor import Executor
from evolve.ledger import Ledger, Request
from evolve.pool_runner import ChooseGrader, PoolRunner
from evolve.progress import Progress
from harness.cache import Cache
from harness.case import Case
from harness.method import Method
from harness.models.meter import Spend
from harness.record import Mode, Record
from harness.tab import tab
from skills_library.library import Library


@dataclass(frozen=True)
class Trial:
    score: float
    record: Record | None = None
    spend: Spend = field(default_factory=Spend)


Trials = dict[str, list[Trial]]  # by task id, one for each seed; a task with an error is absent


class _Tabbed:
    """A method that notes each case's cost. No library is on trial, so an overrun is an error."""

    def __init__(self, method: Method, cache: Cache) -> None:
        self.identity = digest("tabbed", method.identity)
        self.deterministic = method.deterministic
        self._method, self._cache = method, cache

    def __call__(self, case: Case, library: Library, repeat: int = 0) -> Record:
        with tab() as charges:
            try:
                record = self._method(case, library, repeat)
            except Overrun as error:
                raise RunError(str(error)) from None
        if charges:
            spend = sum(charges, Spend()).model_dump_json()
            self._cache.put("tab", self._key(case, library, repeat), spend)
        return record

    def spend(self, case: Case, library: Library, repeat: int) -> Spend:
        noted = (
            None if self.deterministic else self._cache.get("tab", self._key(case, library, repeat))
        )
        return Spend.model_validate_json(noted) if noted else Spend()

    def _key(self, case: Case, library: Library, repeat: int) -> str:
        return digest(self.identity, case.digest, library.digest, repeat)


@dataclass
class Arena:
    """A seed orders each pool. Every seed after the first also makes its calls anew."""

    tasks: Sequence[Task]
    seeds: Sequence[int]
    cache: Cache
    executor: Executor
    progress: Progress
    choose_grader: ChooseGrader
    grading: str
    errors: int = 0

    def run(
        self, stage: str, method: Method, mode: Mode, library: Library, size: int | None = None
    ) -> Trials:
        tabbed = _Tabbed(method, self.cache)
        trials: Trials = {task.id: [] for task in self.tasks}
        for repeat, seed in enumerate(self.seeds):
            runner = PoolRunner(tabbed, mode, seed, self.cache, self.choose_grader, self.grading)
            ledger = Ledger(runner, self.cache, self.executor, self.progress)
            pools = [thinned(task, size, seed) for task in self.tasks if task.id in trials]
            outcomes = ledger.run([Request(task, library, repeat) for task in pools], stage)
            self.errors += ledger.errors
            for task, outcome in zip(pools, outcomes, strict=True):
                if outcome is None:
                    del trials[task.id]
                    continue
                spend = tabbed.spend(runner.case(task), library, repeat)
                record = runner.record(task, library, outcome)
                trials[task.id].append(Trial(outcome.score, record, spend))
        return trials

    def records(
        self, tasks: Sequence[Task], done: Trials, method: Method, library: Library
    ) -> dict[str, Record]:
        """The first seed's record of each whole pool, unscored rollouts included.

        A pool that has any is verified now. Its runner gets zeros, and that score is dropped.
        """
        zeroed = {
            task.id: replace(task, rollouts=tuple(replace(r, score=0) for r in task.rollouts))
            for task in tasks
            if any(rollout.score is None for rollout in task.rollouts)
        }
        once = replace(self, tasks=[*zeroed.values()], seeds=self.seeds[:1], errors=0)
        trials = {key: own for key, own in done.items() if key not in zeroed}
        trials |= once.run("unscored rollouts", method, "select", library)
        self.errors += once.errors
        return {key: own[0].record for key, own in trials.items() if own[0].record}

    def computed(self, score: Callable[[Task], float], size: int | None = None) -> Trials:
        """The trials of a yardstick that follows from the scores alone."""
        return {
            task.id: [Trial(score(thinned(task, size, seed))) for seed in self.seeds]
            for task in self.tasks
        }


def thinned(task: Task, size: int | None, seed: int) -> Task:
    """The task with at most `size` of its rollouts. A larger pool holds each smaller one."""
    if size is None or size >= len(task.rollouts):
        return task
    order = random.Random(f"pool {seed} {task.id}").sample(task.rollouts, len(task.rollouts))
    return replace(task, rollouts=tuple(order[:size]))
