"""The calibrated score of every rollout, beside the record that it rests on."""

from collections.abc import Mapping, Sequence
from typing import Literal

from dev_splits.split import Split
from dev_splits.tasks import Task
from evolve.comparison.calibration import Example, calibrate, features, predict
from evolve.comparison.result import Calibration
from harness.case import labels
from harness.record import Frozen, Record


class Reward(Frozen):
    label: str  # as the record knows it
    index: int  # in the task's own list of rollouts, from 0
    name: str | None
    reward: float


class Rewarded(Frozen):
    """One line of the rewards file."""

    format: int = 1
    task: str
    side: Literal["dev", "held_out"]
    rollouts: tuple[Reward, ...]
    record: Record


def calibrated(
    method: str, tasks: Sequence[Task], records: Mapping[str, Record], split: Split, seed: int
) -> Calibration | None:
    """None unless both sides of the split have a scored rollout."""
    dev, held_out = (
        [example for task in side for example in _examples(task, records[task.id], seed)]
        for side in split.sides([task for task in tasks if task.id in records])
    )
    return calibrate(method, dev, held_out) if dev and held_out else None


def rewards(
    fit: Calibration, tasks: Sequence[Task], records: Mapping[str, Record], split: Split, seed: int
) -> list[Rewarded]:
    """Unscored rollouts get a reward too, since none of it comes from a rollout's own score."""
    held_out = set(split.held_out)
    return [
        Rewarded(
            task=task.id,
            side="held_out" if task.id in held_out else "dev",
            rollouts=tuple(
                Reward(
                    label=label,
                    index=index,
                    name=task.rollouts[index].name,
                    reward=predict(fit.intercept, fit.weights, features(record, label)),
                )
                for label, index in sorted(labels(task, seed).items(), key=lambda item: item[1])
            ),
            record=record,
        )
        for task in tasks
        if (record := records.get(task.id))
    ]


def _examples(task: Task, record: Record, seed: int) -> list[Example]:
    scores = {label: task.rollouts[index].score for label, index in labels(task, seed).items()}
    return [
        (features(record, label), score) for label, score in scores.items() if score is not None
    ]
