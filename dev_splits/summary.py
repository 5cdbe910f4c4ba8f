"""What a set of pools offers before any verifier runs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from dev_splits.split import clusters
from dev_splits.tasks import Rollout, Task


@dataclass(frozen=True)
class Summary:
    """Scores are means over the tasks that have a scored rollout, and None if none has."""

    tasks: int
    groups: int  # clusters: groups that share a duplicate task count as one
    rollouts: int
    unscored: int
    winnable: int  # pools whose scores differ, so that the choice of rollout matters
    single: float | None
    oracle: float | None
    systems: dict[str, float]  # of those that attempted every scored task, best first


def summarise(tasks: Sequence[Task]) -> Summary:
    pools = [scores for task in tasks if (scores := _scores(task.rollouts))]
    rollouts = sum(len(task.rollouts) for task in tasks)
    return Summary(
        tasks=len(tasks),
        groups=len(set(clusters(tasks).values())),
        rollouts=rollouts,
        unscored=rollouts - sum(map(len, pools)),
        winnable=sum(min(pool) < max(pool) for pool in pools),
        single=fmean(map(fmean, pools)) if pools else None,
        oracle=fmean(map(max, pools)) if pools else None,
        systems=_system_scores(tasks, len(pools)),
    )


def _system_scores(tasks: Sequence[Task], scored_tasks: int) -> dict[str, float]:
    means: dict[str, list[float]] = {}
    for task in tasks:
        for system in {rollout.system for rollout in task.rollouts if rollout.system}:
            if scores := _scores(r for r in task.rollouts if r.system == system):
                means.setdefault(system, []).append(fmean(scores))
    complete = {name: fmean(own) for name, own in means.items() if len(own) == scored_tasks}
    return dict(sorted(complete.items(), key=lambda item: (-item[1], item[0])))


def _scores(rollouts: Iterable[Rollout]) -> list[float]:
    return [rollout.score for rollout in rollouts if rollout.score is not None]
