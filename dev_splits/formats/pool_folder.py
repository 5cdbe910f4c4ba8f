"""VeriHarness pool folders: `tasks/KEY/{spec,workspace,rollouts}`, with scores in `meta.json`."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

from dev_splits.errors import BadInput
from dev_splits.files import inside, list_tree, read_tree, staged_folder, write_tree
from dev_splits.formats.rows import FORMAT, Row
from dev_splits.reading import check_size, expecting, located, read_json, read_text
from dev_splits.tasks import ANSWER_FILE, Task

META = "meta.json"
TASK_META = ("id", "group", "reference", "grader", "source")
ROLLOUT_META = ("score", "feedback", "system")


def read_pool_folder(root: Path) -> list[Row]:
    meta = read_json(inside(root, META)) if (root / META).exists() else {}
    keys = _subfolders(root / "tasks")
    with expecting("a pool's scores", root / META):
        notes = {key: _notes(root, key, entry) for key, entry in meta.items()}
    return [Row(str(root / "tasks" / key), _task(root, key, notes.get(key, {}))) for key in keys]


def _notes(root: Path, key: str, entry: dict[str, Any]) -> dict[str, Any]:
    """What meta.json says of one task, all of which must be there."""
    pool = {
        name: {field: scores.get(field) for field in ROLLOUT_META}
        for name, scores in entry.get("rollouts", {}).items()
    }
    for folder in (f"tasks/{key}", *(f"tasks/{key}/rollouts/{name}" for name in pool)):
        if not (root / folder).is_dir():
            raise BadInput(f"the folder {folder!r} is missing")
    known = {field: entry[field] for field in (*TASK_META, "reference_file") if field in entry}
    return known | {"rollouts": pool}


def _task(root: Path, key: str, notes: dict[str, Any]) -> dict[str, Any]:
    folder = Path("tasks", key)
    rollouts = [
        _rollout(root, folder / "rollouts" / name) | notes.get("rollouts", {}).get(name, {})
        for name in _subfolders(root / folder / "rollouts")
    ]
    return {
        "id": key,
        **notes,
        "task": read_text(_unlinked(root, folder / "spec/task.md")),
        "workspace": _existing(root, folder / "workspace"),
        "rollouts": rollouts,
    }


def _rollout(root: Path, folder: Path) -> dict[str, Any]:
    logs = list_tree(_unlinked(root, folder / "trajectory"))
    fields = {
        "name": folder.name,
        "trajectory": "\n\n".join(_output(log) for log in logs.values()),
        "state": _existing(root, folder / "state"),
    }
    delivered = list_tree(_unlinked(root, folder / "deliverables"))
    if delivered.keys() == {ANSWER_FILE}:
        return fields | {"answer": _output(delivered[ANSWER_FILE])}
    return fields | {"deliverables": _existing(root, folder / "deliverables")}


def _output(path: Path) -> str:
    """What an agent wrote. Bytes that are not text are its fault, not the pool's."""
    with located(path):
        check_size(path.stat().st_size)
        return path.read_bytes().decode("utf-8", errors="replace")


def _unlinked(root: Path, relative: Path) -> Path:
    """A path whose text a verifier will read, so no link may lead it to the scores."""
    path = inside(root, relative)
    if path != root.resolve() / relative:
        raise BadInput(f"{root / relative}: a link cannot stand here; copy the files instead")
    return path


def _existing(root: Path, relative: Path) -> str | None:
    path = root / relative
    return relative.as_posix() if path.exists() or path.is_symlink() else None


def _subfolders(folder: Path) -> list[str]:
    return sorted(path.name for path in folder.glob("[!.]*") if path.is_dir())


def write_pool_folder(tasks: Iterable[Task], root: Path) -> None:
    """Write a new pool folder, which appears whole or not at all."""
    if root.exists():
        raise BadInput(f"{root} exists already; choose a new folder")
    with staged_folder(root) as staging:
        meta = {}
        for task in tasks:
            if task.workspace and root.resolve().is_relative_to(task.workspace.resolve()):
                raise BadInput(f"{root} lies in the workspace of task {task.id!r}")
            key = quote(task.id, safe="").replace(".", "%2E")
            meta[key] = _task_meta(task)
            for name, files in _folders(task):
                write_tree(staging / "tasks" / key / name, files)
            if task.reference_file:
                write_tree(staging / "references" / key, read_tree(task.reference_file))
                meta[key]["reference_file"] = f"references/{key}/{task.reference_file.name}"
        write_tree(staging, {META: json.dumps(meta, ensure_ascii=False, indent=1).encode()})


def _task_meta(task: Task) -> dict[str, Any]:
    pool = {
        name: {field: getattr(rollout, field) for field in ROLLOUT_META}
        for name, rollout in zip(_names(task), task.rollouts, strict=True)
    }
    notes = {field: getattr(task, field) for field in TASK_META}
    return {"format": FORMAT, **notes, "rollouts": pool}


def _names(task: Task) -> list[str]:
    width = max(2, len(str(len(task.rollouts))))
    return [f"r{number + 1:0{width}d}" for number in range(len(task.rollouts))]


def _folders(task: Task) -> Iterator[tuple[str, dict[str, bytes]]]:
    yield "spec", {"task.md": task.text.encode()}
    yield "workspace", task.inputs()
    for name, rollout in zip(_names(task), task.rollouts, strict=True):
        yield f"rollouts/{name}/deliverables", rollout.artifact()
        if rollout.trajectory:
            yield f"rollouts/{name}/trajectory", {"trajectory.txt": rollout.trajectory.encode()}
        if rollout.state:
            yield f"rollouts/{name}/state", read_tree(rollout.state)
