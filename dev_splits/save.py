"""Tasks to JSON Lines, with the files that they need beside it."""

import json
from collections.abc import Iterable
from dataclasses import fields
from functools import cache
from pathlib import Path
from typing import Any

from dev_splits.errors import BadInput
from dev_splits.files import (
    Tree,
    digest,
    path_digest,
    read_tree,
    staged_folder,
    write_atomically,
    write_tree,
)
from dev_splits.formats.rows import FORMAT
from dev_splits.tasks import Rollout, Task


def write_tasks(
    tasks: Iterable[Task], out: Path, *, overwrite: bool = False, copy_all: bool = False
) -> None:
    """Write a task file atomically. Files outside its folder are copied to `STEM.files/`.

    `copy_all` copies those inside it too, for files that will not last.
    A different file that stands at `out` is replaced only with `overwrite`.
    """
    if out.is_dir():
        raise BadInput(f"{out} is a folder; name a file, such as {out / 'tasks.jsonl'}")
    folder, target = out.parent.resolve(), out.resolve()
    copies: dict[str, Path] = {}

    @cache
    def relative(path: Path) -> str:
        path = path.resolve()
        if target.is_relative_to(path):
            raise BadInput(f"{out} lies in {path}, where a verifier would see its scores")
        if path.is_relative_to(folder) and not copy_all:
            return path.relative_to(folder).as_posix()
        name = path.name if path.is_file() else ""
        copy = Path(f"{out.stem}.files", f"{path.stem[:40]}-{digest(name, path_digest(path))[:12]}")
        copies[copy.as_posix()] = path
        return (copy / name).as_posix()

    lines = (json.dumps(_line(task), ensure_ascii=False, default=relative) for task in tasks)
    text = "".join(f"{line}\n" for line in lines)
    if out.exists() and not overwrite and out.read_bytes() != text.encode():
        raise BadInput(f"{out} exists and differs; choose another file, or pass --overwrite")
    for copy, path in copies.items():
        _store(folder / copy, read_tree(path))
    write_atomically(out, text)


def _store(folder: Path, tree: Tree) -> None:
    """The folder is named for its content, so one that exists needs no second copy."""
    if not folder.exists():
        with staged_folder(folder) as staging:
            write_tree(staging, tree)


def _line(task: Task) -> dict[str, Any]:
    line = {"format": FORMAT, "id": task.id, "task": task.text} | _given(task)
    del line["text"]
    if task.files:
        line["files"] = dict(task.files)
    return line | {"rollouts": [_given(rollout) for rollout in task.rollouts]}


def _given(record: Task | Rollout) -> dict[str, Any]:
    values = ((field, getattr(record, field.name)) for field in fields(record))
    return {field.name: value for field, value in values if value not in (field.default, {})}
