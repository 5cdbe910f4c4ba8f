"""The harness as a runner: verify a frozen pool blind, then score what was delivered."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from dev_splits.errors import RunError
from dev_splits.files import digest
from dev_splits.grader import Grader
from dev_splits.tasks import Rollout, Task
from evolve.runner import Outcome
from harness.cache import Cache
from harness.case import Case, blind, labels
from harness.method import Method, delivered
from harness.record import Mode, Record
from skills_library.library import Library

ChooseGrader = Callable[[Task], Grader | None]
_ALL_WRONG = "no rollout is right"


def scored_pools(tasks: Sequence[Task]) -> list[Task]:
    """The tasks less their unscored rollouts, since a pick among those could not be scored."""
    pools = ((task, tuple(r for r in task.rollouts if r.score is not None)) for task in tasks)
    return [replace(task, rollouts=pool) for task, pool in pools if pool]


def labelled(task: Task, seed: int) -> dict[str, Rollout]:
    """The task's rollouts, under the labels that the verifier knows them by."""
    return {label: task.rollouts[index] for label, index in labels(task, seed).items()}


def score_of(rollout: Rollout) -> float:
    assert rollout.score is not None, "pools pass through scored_pools first"
    return rollout.score


class PoolRunner:
    def __init__(
        self,
        method: Method,
        mode: Mode,
        seed: int,
        cache: Cache,
        choose_grader: ChooseGrader,
        grading: str = "",
    ) -> None:
        """`grading` names the graders' settings."""
        self.identity = digest("pools", method.identity, mode, seed, grading)
        self.deterministic = method.deterministic
        self.seed = seed
        self._method, self._mode, self._cache = method, mode, cache
        self._choose_grader, self._grading = choose_grader, grading
        self._pools: dict[str, tuple[Case, dict[str, Rollout]]] = {}

    def settled(self, task: Task) -> bool:
        return self._mode == "select" and len(set(map(score_of, task.rollouts))) == 1

    def __call__(self, task: Task, library: Library, repeat: int) -> Outcome:
        case, pool = self._pool(task)
        record = self._method(case, library, repeat)
        base = pool[record.base] if record.base else None
        score = score_of(base) if base else 0.0
        if record.changes:
            score = min(1.0, max(0.0, score + self._revision_gain(task, case, record)))
        scores = [score_of(rollout) for rollout in task.rollouts]
        cause = _cause(score, base, scores, record) if score < 1 else ""
        # A check can mend one shared mistake. A pool that errs in many ways takes a model.
        mendable = self._mode == "revise" and not (self.deterministic and cause == _ALL_WRONG)
        return Outcome(
            score,
            cause=cause,
            fired=record.skills_used,
            winnable=mendable or max(scores) > score,
            record="" if self.deterministic else record.model_dump_json(),
        )

    def case(self, task: Task) -> Case:
        return self._pool(task)[0]

    def record(self, task: Task, library: Library, outcome: Outcome | None = None) -> Record:
        """The record behind an outcome. One that was not kept is free to make again."""
        if outcome and outcome.record:
            return Record.model_validate_json(outcome.record)
        return self._method(self.case(task), library)

    def _pool(self, task: Task) -> tuple[Case, dict[str, Rollout]]:
        if task.digest not in self._pools:
            self._pools[task.digest] = blind(task, self.seed), labelled(task, self.seed)
        return self._pools[task.digest]

    def _revision_gain(self, task: Task, case: Case, record: Record) -> float:
        """Revised minus base, graded in one pass so that a judge's drift cancels."""
        key = digest(
            task.digest, self._grading, self.seed, record.base, sorted(record.changes.items())
        )
        if known := self._cache.get("revision", key):
            return float(known)
        grader = self._choose_grader(task)
        if grader is None:
            raise RunError(f"task {task.id!r} has no grader for its revision")
        gain = grader(task, delivered(case, record)).score
        if record.base:
            gain -= grader(task, case.attempt(record.base).artifact()).score
        self._cache.put("revision", key, repr(gain))
        return gain


def _cause(score: float, base: Rollout | None, scores: list[float], record: Record) -> str:
    if base and score < score_of(base):
        return "the revision made it worse"
    if max(scores) <= score:
        disputed = any(claim.entropy for claim in record.claims)
        return _ALL_WRONG if disputed else "all rollouts agree on a wrong answer"
    if scores.count(max(scores)) * 2 > len(scores):
        return "a right majority was overruled"
    return "a better rollout was passed over"
