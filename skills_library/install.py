"""Installing skills in a folder that also holds the user's own, and undoing that."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError

from dev_splits.errors import BadInput
from dev_splits.files import write_atomically
from skills_library.folder import File, read_file, skill_files, write_file
from skills_library.library import Library
from skills_library.rules import is_safe_path

RECEIPT = ".skillratchet-export.json"
ROLLBACKS = 5
_STAGING = ".skillratchet-partial"
_BYPRODUCTS = {"__pycache__", ".DS_Store"}  # made by using a skill, not by editing it

Action = Literal["add", "update", "remove", "unchanged", "skip"]


def _safe(path: str) -> str:
    if not is_safe_path(path):
        raise ValueError(f"the path {path!r} is not allowed")
    return path


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True, ser_json_bytes="base64", val_json_bytes="base64")


_SafePath = Annotated[str, AfterValidator(_safe)]


class _Copy(_Stored):
    origin: str
    files: dict[_SafePath, File]


_Copies = dict[_SafePath, _Copy]


class _Receipt(_Stored):
    """What exports put in a folder. `pending` lets an interrupted one recognise its own work."""

    format: Literal[1] = 1
    installed: _Copies = {}
    earlier: tuple[_Copies, ...] = ()
    pending: tuple[_Copies, ...] = ()


@dataclass(frozen=True)
class Step:
    action: Action
    skill: str
    reason: str = ""


def install(library: Library, folder: Path, origin: str, *, dry_run: bool = False) -> list[Step]:
    """Make a folder hold a library, in place of what the same origin installed before."""
    receipt = _read_receipt(folder)
    wanted = {s.name: _Copy(origin=origin, files=dict(skill_files(s))) for s in library}
    goal: dict[str, _Copy | None] = {
        name: None
        for copies in (receipt.installed, *receipt.pending)
        for name, copy in copies.items()
        if copy.origin == origin
    }
    steps, installed = _plan(folder, receipt, goal | wanted)
    if not dry_run:
        earlier = receipt.earlier
        if installed != receipt.installed:
            earlier = (*earlier, receipt.installed)[-ROLLBACKS:]
        _carry_out(steps, folder, receipt, _Receipt(installed=installed, earlier=earlier))
    return steps


def roll_back(folder: Path, *, dry_run: bool = False) -> list[Step]:
    """Undo the last export to a folder, whether or not it finished."""
    receipt = _read_receipt(folder)
    states = receipt.earlier + ((receipt.installed,) if receipt.pending else ())
    if not states:
        raise BadInput(f"there is no export to roll back in {folder}")
    goal = {
        name: states[-1].get(name)
        for copies in (receipt.installed, *receipt.pending)
        for name in copies.keys() | states[-1].keys()
        if copies.get(name) != states[-1].get(name)
    }
    steps, installed = _plan(folder, receipt, goal)
    if not dry_run:
        _carry_out(steps, folder, receipt, _Receipt(installed=installed, earlier=states[:-1]))
    return steps


def _plan(
    folder: Path, receipt: _Receipt, goal: dict[str, _Copy | None]
) -> tuple[list[Step], _Copies]:
    """The steps toward a goal, where None is a skill to remove, and what is then installed."""
    steps, installed = [], dict(receipt.installed)
    for name, wanted in sorted(goal.items()):
        path = folder / name
        known = [copies[name] for copies in (receipt.installed, *receipt.pending) if name in copies]
        exists = path.exists() or path.is_symlink()
        is_current = wanted is not None and _holds(path, wanted)
        if exists and not any(_holds(path, copy) for copy in known):
            reason = "edited since it was exported" if known else "a skill of yours has this name"
            steps.append(Step("unchanged", name) if is_current else Step("skip", name, reason))
        elif wanted is None:
            installed.pop(name, None)
            steps += [Step("remove", name)] if exists else []
        else:
            installed[name] = wanted
            steps.append(Step("unchanged" if is_current else "update" if exists else "add", name))
    return steps, installed


def _carry_out(steps: list[Step], folder: Path, before: _Receipt, after: _Receipt) -> None:
    """Swap whole folders by renaming, so that an agent never finds half a skill."""
    started = before.model_copy(update={"pending": (*before.pending, after.installed)})
    write_atomically(folder / RECEIPT, started.model_dump_json())
    staging = folder / _STAGING
    shutil.rmtree(staging, ignore_errors=True)
    for step in steps:
        if step.action in ("unchanged", "skip"):
            continue
        staging.mkdir()
        if step.action != "remove":
            for path, file in after.installed[step.skill].files.items():
                write_file(staging / "new" / path, file)
        if step.action != "add":
            (folder / step.skill).rename(staging / "old")
        if step.action != "remove":
            (staging / "new").rename(folder / step.skill)
        shutil.rmtree(staging)
    write_atomically(folder / RECEIPT, after.model_dump_json())


def _holds(path: Path, copy: _Copy) -> bool:
    """Whether a skill's folder is exactly as it was exported."""
    found = {
        other.relative_to(path).as_posix(): other
        for other in path.rglob("*")
        if (other.is_symlink() or not other.is_dir())
        and _BYPRODUCTS.isdisjoint(other.relative_to(path).parts)
    }
    return (
        not path.is_symlink()
        and found.keys() == copy.files.keys()
        and not any(other.is_symlink() for other in found.values())
        and all(read_file(found[name]) == file for name, file in copy.files.items())
    )


def _read_receipt(folder: Path) -> _Receipt:
    if folder.exists() and not folder.is_dir():
        raise BadInput(f"{folder} is a file, not a folder")
    path = folder / RECEIPT
    try:
        return _Receipt.model_validate_json(path.read_bytes()) if path.exists() else _Receipt()
    except ValidationError as error:
        raise BadInput(
            f"{path} cannot be read: {error.errors()[0]['msg']}. "
            "Delete it, and every skill beside it will count as yours."
        ) from None
