"""Scoring libraries on held-out tasks, and keeping each task's result and a count of the looks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from dev_splits.errors import Paused
from dev_splits.files import digest
from dev_splits.tasks import Task
from evolve.excerpts import as_text, excerpt
from evolve.ledger import TOLERATED, Ledger, Request
from evolve.pool_runner import PoolRunner, labelled
from evolve.runner import Outcome
from evolve.stored import read_record, write_record
from harness.record import Frozen, Record
from skills_library.library import Library


class TaskScores(Frozen):
    """scores/DIGEST.json: one library's score on each held-out task."""

    format: int = 1
    scores: dict[str, float]


class TaskResult(Frozen):
    score: float
    feedback: str = ""
    record: Record | None = None  # the harness's, less the bytes of what it revised
    revised: str = ""


class TaskResults(Frozen):
    """records/DIGEST.json: how one library came by its scores."""

    format: int = 1
    results: dict[str, TaskResult]


class RolloutCard(Frozen):
    artifact: str
    score: float | None
    system: str | None


class TaskCard(Frozen):
    text: str
    group: str | None
    reference: str | None
    rollouts: dict[str, RolloutCard] = {}  # by the verifier's labels; held-out tasks only


class TaskCards(Frozen):
    """tasks.json: as much of each task as a report shows."""

    format: int = 1
    tasks: dict[str, TaskCard]


class Looks(Frozen):
    """looks.json: each distinct set of libraries that was ever scored on held-out."""

    format: int = 1
    looks: tuple[str, ...] = ()


@dataclass(frozen=True)
class HeldOut:
    ledger: Ledger
    pools: PoolRunner | None

    def outcomes(
        self, jobs: Sequence[tuple[Library, Sequence[Task]]], stage: str
    ) -> list[dict[str, Outcome]]:
        """Each library's outcomes by task id, from one batch. A task in error has none."""
        requests = [Request(task, library) for library, tasks in jobs for task in tasks]
        outcomes = self.ledger.run(requests, stage)
        gaps = {each.task.id for each, got in zip(requests, outcomes, strict=True) if not got}
        tolerated = max(2, TOLERATED * len({each.task.id for each in requests}))
        if not self.ledger.left and len(gaps) > tolerated:
            raise Paused(
                f"--max-runs leaves no retry for {len(gaps)} held-out tasks in error, the last "
                f"with {self.ledger.last_error}. The same command tries them again"
            )
        results = iter(outcomes)
        return [{t.id: outcome for t in tasks if (outcome := next(results))} for _, tasks in jobs]

    def keep_records(
        self, out: Path, library: Library, tasks: Sequence[Task], outcomes: Mapping[str, Outcome]
    ) -> None:
        results = {
            t.id: self._result(t, library, outcomes[t.id]) for t in tasks if t.id in outcomes
        }
        write_record(out / "records" / f"{library.digest}.json", TaskResults(results=results))

    def _result(self, task: Task, library: Library, outcome: Outcome) -> TaskResult:
        if self.pools is None:
            return TaskResult(score=outcome.score, feedback=outcome.feedback)
        record = self.pools.record(task, library, outcome)
        return TaskResult(
            score=outcome.score,
            record=record.model_copy(update={"changes": dict.fromkeys(record.changes, b"")}),
            revised=excerpt(as_text(record.changes)),
        )


def scores_of(outcomes: Mapping[str, Outcome]) -> dict[str, float]:
    return {task: outcome.score for task, outcome in outcomes.items()}


def keep_scores(out: Path, library: Library, outcomes: Mapping[str, Outcome]) -> None:
    write_record(out / "scores" / f"{library.digest}.json", TaskScores(scores=scores_of(outcomes)))


def keep_cards(out: Path, tasks: Sequence[Task], held_out: Sequence[Task], seed: int) -> None:
    """Held-out tasks are named only here, after evolution, and never before."""

    def card(task: Task, with_pool: bool) -> TaskCard:
        rollouts = {
            label: RolloutCard(
                artifact=excerpt(as_text(r.artifact())), score=r.score, system=r.system
            )
            for label, r in (labelled(task, seed) if with_pool else {}).items()
        }
        reference = task.reference and excerpt(task.reference)
        return TaskCard(
            text=excerpt(task.text), group=task.group, reference=reference, rollouts=rollouts
        )

    path = out / "tasks.json"
    cards = read_record(path, TaskCards).tasks if path.exists() else {}
    cards = {task.id: card(task, False) for task in tasks} | cards
    write_record(path, TaskCards(tasks=cards | {task.id: card(task, True) for task in held_out}))


def count_look(out: Path, libraries: Sequence[Library]) -> int:
    """How many looks there have been, this one included. Repeating one shows nothing new."""
    path = out / "looks.json"
    looks = read_record(path, Looks).looks if path.exists() else ()
    looks = tuple(
        dict.fromkeys([*looks, digest(sorted({library.digest for library in libraries}))])
    )
    write_record(path, Looks(looks=looks))
    return len(looks)
