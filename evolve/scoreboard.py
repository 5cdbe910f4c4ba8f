"""Libraries side by side on held-out tasks: the stored result of a study or an evaluation."""

from collections.abc import Mapping, Sequence
from typing import Any

from dev_splits.errors import SkillratchetError
from dev_splits.split import clusters
from dev_splits.summary import summarise
from dev_splits.tasks import Task
from evolve.intervals import Estimate, mean_gain, mean_score
from harness.models.meter import Spend
from harness.record import Frozen
from skills_library.library import Library

Scores = Mapping[str, float]  # by task id
STUDY_FILE, EVAL_FILE = "study.json", "eval.json"


class Setting(Frozen):
    """What a result must be read with."""

    data: str  # the tasks' own statement of their origin
    runner: str
    proposer: str | None = None
    mode: str | None = None
    seed: int
    folds: int = 1


class Entrant(Frozen):
    """One library. With folds, `commit` is the first fold's and `libraries` has each fold's."""

    label: str
    commit: str | None
    skills: int
    tokens: int
    libraries: tuple[str, ...]  # digests, which name the files in scores/ and records/

    @classmethod
    def of(cls, label: str, commit: str | None, libraries: Sequence[Library]) -> "Entrant":
        first, digests = libraries[0], tuple(library.digest for library in libraries)
        return cls(
            label=label, commit=commit, skills=len(first), tokens=first.tokens, libraries=digests
        )


class Arm(Entrant):
    score: Estimate


class Point(Frozen):
    """A version's held-out score, taken once evolution had ended."""

    commit: str
    round: int
    runs: int
    score: Estimate


class Scoreboard(Frozen):
    format: int = 1
    setting: Setting
    held_out_tasks: int  # those that every arm has a score for
    held_out_groups: int
    left_out: int  # those with an error in some arm
    arms: dict[str, Arm]
    gains: dict[str, Estimate]
    baselines: dict[str, float]  # of the pools: single, best one system, oracle
    curves: dict[str, tuple[Point, ...]] = {}
    promising: dict[str, str] = {}  # by lineage, the commit of a best guess that is not proven
    runs: int = 0
    errors: int = 0
    looks: int = 1
    spend: dict[str, Spend] = {}

    def summary(self) -> dict[str, Any]:
        """The document that `--json` prints."""
        document = self.model_dump(mode="json", exclude={"curves"})
        for name, arm in self.arms.items():
            document["arms"][name] |= {
                "score": arm.score.value,
                "ci": [arm.score.low, arm.score.high],
            }
        document["gains"] = {
            name: {"gain": gain.value, "ci": [gain.low, gain.high], "proven": gain.proven}
            for name, gain in self.gains.items()
        }
        return document


def scoreboard(
    setting: Setting,
    tasks: Sequence[Task],
    entrants: Mapping[str, tuple[Entrant, Scores]],
    pairs: Sequence[tuple[str, str]],
) -> Scoreboard:
    """Every arm and each pair's gain, on the tasks that all arms have a score for."""
    shared = [task for task in tasks if all(task.id in own for _, own in entrants.values())]
    if not shared:
        raise SkillratchetError("no held-out task has a score for every library")
    cluster_of = clusters(tasks)
    groups = [cluster_of[task.id] for task in shared]
    scores = {name: [own[task.id] for task in shared] for name, (_, own) in entrants.items()}
    return Scoreboard(
        setting=setting,
        held_out_tasks=len(shared),
        held_out_groups=len(set(groups)),
        left_out=len(tasks) - len(shared),
        arms={
            name: Arm(**dict(entrant), score=mean_score(scores[name], groups))
            for name, (entrant, _) in entrants.items()
        },
        gains={
            f"{new}-{old}": mean_gain(
                [after - before for after, before in zip(scores[new], scores[old], strict=True)],
                groups,
            )
            for new, old in pairs
        },
        baselines=_baselines(shared),
    )


def _baselines(tasks: Sequence[Task]) -> dict[str, float]:
    """The best one system is picked on these very tasks, which favours it."""
    pools = summarise(tasks)
    best = max(pools.systems.values()) if len(pools.systems) > 1 else None
    figures = {"single": pools.single, "best one system": best, "oracle": pools.oracle}
    return {name: figure for name, figure in figures.items() if figure is not None}
