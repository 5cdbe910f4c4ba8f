"""Rows from any reader, checked and joined into tasks."""

from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from dev_splits.errors import BadInput
from dev_splits.formats.messages import as_text, transcript
from dev_splits.formats.rows import TASK_FIELDS, WORK_FIELDS, Row, is_blank
from dev_splits.graders.choose import NAMES
from dev_splits.paths import Paths
from dev_splits.reading import expecting, located
from dev_splits.scores import Scale
from dev_splits.tasks import Rollout, Task, folded

Fields = dict[str, Any]


def assemble(rows: Sequence[Row], origin: Path, score_max: float) -> list[Task]:
    """`origin` is the file that holds the scores. Paths start from its folder."""
    pools = _pools(rows)
    scores = (row.fields.get("score") for _, pool in pools for row in pool)
    scale = Scale.of(scores, score_max)
    paths = Paths(origin)
    for head, _ in pools:  # first, since no task may be shown another's reference either
        with located(head.where):
            paths.hide(head.fields.get("reference_file"))
    tasks = []
    for head, pool in pools:
        rollouts = tuple(_rollout(row, paths, scale) for row in pool)
        with located(head.where):
            tasks.append(_task(head.fields, rollouts, paths))
    return tasks


def _pools(rows: Sequence[Row]) -> list[tuple[Row, list[Row]]]:
    """Each task's own fields and its rollouts, in order of first appearance."""
    by_id: dict[str, list[Row]] = {}
    for row in rows:
        key = row.fields.get("id")
        if is_blank(key) or isinstance(key, list | dict):
            raise BadInput(
                f"{row.where}: no 'id'; give one on every row, or map it with --column id=NAME"
            )
        by_id.setdefault(as_text(key).strip(), []).append(row)
    return [(_head(key, same), _pool(key, same)) for key, same in by_id.items()]


def _head(key: str, rows: list[Row]) -> Row:
    """A task's fields may stand on any of its rows, but must agree."""
    fields: Fields = {}
    for row in rows:
        for name in TASK_FIELDS:
            value = row.fields.get(name)
            if name == "id" or is_blank(value):
                continue
            first = fields.setdefault(name, value)
            if first != value and folded(as_text(first)) != folded(as_text(value)):
                raise BadInput(
                    f"{row.where}: duplicate id {key!r}, with another {name!r} than before "
                    f"(first at {rows[0].where})"
                )
    if "task" not in fields:
        raise BadInput(
            f"{rows[0].where}: no 'task' text for the id {key!r:.60}; "
            "give it, map it with --column task=NAME, or remove a row of totals or notes"
        )
    return Row(rows[0].where, fields | {"id": key})


def _pool(key: str, rows: list[Row]) -> list[Row]:
    whole = [
        row for row in rows if "rollouts" in row.fields or row.fields.keys().isdisjoint(WORK_FIELDS)
    ]
    if len(rows) > 1:
        if whole:
            raise BadInput(f"{rows[1].where}: duplicate id {key!r} (first at {rows[0].where})")
        return rows
    (row,) = rows
    given = [name for name in WORK_FIELDS if not is_blank(row.fields.get(name))]
    if not whole:
        return rows if given else []
    if given:
        raise BadInput(
            f"{row.where}: {given[0]!r} belongs inside 'rollouts'; the right answer is 'reference'"
        )
    return [
        Row(f"{row.where}, rollout {fields.get('name') or number}", fields)
        for number, fields in enumerate(row.fields.get("rollouts") or (), 1)
    ]


def _task(fields: Fields, rollouts: tuple[Rollout, ...], paths: Paths) -> Task:
    grader = _label(fields.get("grader"))
    if grader and grader not in NAMES:
        raise BadInput(
            f"the grader {grader!r} is not one of {', '.join(NAMES)}; "
            "a command is given with --grader, never in a file"
        )
    return Task(
        id=fields["id"],
        text=as_text(fields["task"]),
        group=_label(fields.get("group")),
        workspace=paths.shown(fields.get("workspace")),
        files=_inline_files(fields.get("files", {})),
        reference=_label(fields.get("reference")),
        reference_file=paths.find(fields.get("reference_file")),
        grader=grader,
        rollouts=rollouts,
        source=_label(fields.get("source")),
    )


def _rollout(row: Row, paths: Paths, scale: Scale) -> Rollout:
    get = row.fields.get
    with expecting("a rollout", row.where):
        steps = get("trajectory") or ""
        answer, deliverables = get("answer"), paths.shown(get("deliverables"))
        return Rollout(
            answer=None if answer is None or (deliverables and answer == "") else as_text(answer),
            deliverables=deliverables,
            trajectory=transcript(steps) if isinstance(steps, list) else as_text(steps),
            state=paths.shown(get("state")),
            score=scale.read(get("score")),
            feedback=_label(get("feedback")) or "",
            system=_label(get("system")),
            name=_label(get("name")),
        )


def _label(value: object) -> str | None:
    return None if is_blank(value) else as_text(value).strip()


def _inline_files(files: object) -> dict[str, str]:
    if not isinstance(files, dict):
        raise BadInput("'files' maps names to text; name files on disk in 'workspace'")
    for name in files:
        path = PurePosixPath(name.replace("\\", "/"))
        if path.is_absolute() or ".." in path.parts or not path.parts or "\0" in name:
            raise BadInput(f"the file name {name!r} leaves the workspace")
        if any(str(parent) in files for parent in path.parents):
            raise BadInput(f"the file {name!r} lies under another file")
    return {name: as_text(text) for name, text in files.items()}
