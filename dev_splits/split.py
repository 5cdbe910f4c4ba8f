"""Dev and held-out tasks, 3:1 by cluster. Scores play no part."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from dev_splits.errors import BadInput
from dev_splits.files import digest
from dev_splits.reading import read_text
from dev_splits.tasks import Task, folded

SPLIT_FILE = "split.json"
HELD_OUT_SHARE = 0.25
MIN_CLUSTERS = 4


class Split(BaseModel):
    """Task ids on each side, and the marks of every task that was ever on it."""

    model_config = ConfigDict(frozen=True)

    format: Literal[1] = 1
    dev: tuple[str, ...]
    held_out: tuple[str, ...]
    moved_to_dev: tuple[str, ...] = ()  # once held out, until a new task related them to dev
    dev_marks: tuple[str, ...] = ()
    held_out_marks: tuple[str, ...] = ()

    def sides(self, tasks: Sequence[Task]) -> tuple[list[Task], list[Task]]:
        """The dev tasks and the held-out tasks."""
        dev, held_out = set(self.dev), set(self.held_out)
        return [t for t in tasks if t.id in dev], [t for t in tasks if t.id in held_out]

    def unrelated_to_dev(self, others: Sequence[Task]) -> list[Task]:
        """Those of another set that share no group or text with dev. Ids may match by chance."""
        known = {mark for mark in self.dev_marks if not mark.startswith("task:")}
        cluster_of = clusters(others)
        related = {cluster_of[task.id] for task in others if known.intersection(_marks(task))}
        return [task for task in others if cluster_of[task.id] not in related]


def _marks(task: Task) -> list[str]:
    """Tasks that share a mark are related: by id, by group, or as duplicates."""
    marks = [f"task:{task.id}"]
    if task.group is not None:
        marks.append(f"group:{folded(task.group)}")
    if task.text.strip():
        marks.append(f"text:{task.question_digest}")
    return marks


def clusters(tasks: Sequence[Task]) -> dict[str, str]:
    """Each task's cluster, the unit of evidence: its group, joined to others by duplicates."""
    parents: dict[str, str] = {}

    def root(mark: str) -> str:
        while (parent := parents.setdefault(mark, mark)) != mark:
            parents[mark] = mark = parents[parent]
        return mark

    for task in tasks:
        roots = [root(mark) for mark in _marks(task)]
        parents.update(dict.fromkeys(roots, min(roots)))  # a group sorts before a task or a text
    return {task.id: root(f"task:{task.id}") for task in tasks}


def split_tasks(tasks: Sequence[Task], seed: int, previous: Split | None = None) -> Split:
    """Hold out about a quarter. Whatever `previous` placed stays, and dev wins a conflict."""
    previous = previous or Split(dev=(), held_out=())
    dev_marks = {*previous.dev_marks, *(f"task:{key}" for key in previous.dev)}
    held_marks = {*previous.held_out_marks, *(f"task:{key}" for key in previous.held_out)}
    held_out: list[Task] = []
    unplaced = []
    for cluster in _shuffled_clusters(tasks, seed, MIN_CLUSTERS):
        marks = _all_marks(cluster)
        if not marks.isdisjoint(dev_marks):
            continue
        if marks.isdisjoint(held_marks):
            unplaced.append(cluster)
        else:
            held_out += cluster
    held_out += _fill(unplaced, len(tasks) * HELD_OUT_SHARE - len(held_out), not held_out)
    ids = {task.id for task in held_out}
    dev = [task for task in tasks if task.id not in ids]
    if not dev or not held_out:
        side = "held-out" if dev else "dev"
        raise BadInput(f"the stored split leaves no {side} task; add tasks from new groups")
    return Split(
        dev=_ids(dev),
        held_out=_ids(held_out),
        moved_to_dev=_ids([task for task in dev if f"task:{task.id}" in held_marks]),
        dev_marks=tuple(sorted(dev_marks | _all_marks(dev))),
        held_out_marks=tuple(sorted(held_marks | _all_marks(held_out))),
    )


def all_in_dev(tasks: Sequence[Task], previous: Split | None) -> Split:
    """For a caller who keeps the held-out tasks apart themselves."""
    marks = _all_marks(tasks).union(previous.dev_marks if previous else ())
    return Split(dev=_ids(tasks), held_out=(), dev_marks=tuple(sorted(marks)))


def _fill(candidates: list[list[Task]], room: float, need_one: bool) -> list[Task]:
    """Take each cluster that fits, then the smallest other if that comes closer to the aim."""
    taken: list[Task] = []
    passed = []
    for cluster in candidates:
        if len(taken) + len(cluster) <= room:
            taken += cluster
        else:
            passed.append(cluster)
    smallest = min(passed, key=len, default=[])
    if len(smallest) < 2 * (room - len(taken)) or (need_one and not taken):
        taken += smallest
    return taken


def folds(tasks: Sequence[Task], seed: int, count: int) -> list[Split]:
    """Splits whose held-out parts are of like size and hold each task exactly once."""
    if count < 2:
        raise BadInput(f"--folds must be at least 2, not {count}")
    shuffled = _shuffled_clusters(tasks, seed, max(count, MIN_CLUSTERS))
    parts: list[list[Task]] = [[] for _ in range(count)]
    # Clusters near the size of a whole part go first, so that the rest can even the parts out.
    for cluster in sorted(shuffled, key=lambda cluster: 2 * count * len(cluster) < len(tasks)):
        min(parts, key=len).extend(cluster)
    everything = {task.id for task in tasks}
    return [
        Split(dev=tuple(sorted(everything.difference(ids))), held_out=ids)
        for ids in map(_ids, parts)
    ]


def read_split(path: Path) -> Split:
    try:
        return Split.model_validate_json(read_text(path))
    except ValidationError as error:
        problem = error.errors()[0]
        cause = " ".join([*map(str, problem["loc"]), problem["msg"]])
        raise BadInput(f"{path}: not a split that this version can read: {cause}") from None


def _shuffled_clusters(tasks: Sequence[Task], seed: int, least: int) -> list[list[Task]]:
    keys = clusters(tasks)
    if len(keys) < len(tasks):
        raise BadInput("two tasks have the same id")
    members: dict[str, list[Task]] = {}
    for task in tasks:
        members.setdefault(keys[task.id], []).append(task)
    if len(members) < least:
        raise BadInput(
            f"too few tasks to split: {len(tasks)} in {len(members)} unrelated group(s), and at "
            f"least {least} groups are needed. Tasks with the same group, or with the same text "
            "and inputs, count as one"
        )
    return [members[key] for key in sorted(members, key=lambda key: digest(seed, key))]


def _all_marks(tasks: Sequence[Task]) -> set[str]:
    return {mark for task in tasks for mark in _marks(task)}


def _ids(tasks: Sequence[Task]) -> tuple[str, ...]:
    return tuple(sorted(task.id for task in tasks))
