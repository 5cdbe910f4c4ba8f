"""run.json: what an output folder was made from, so that a change on resuming is noticed."""

import os
from collections.abc import Sequence
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, TypeAdapter

from dev_splits.errors import BadInput
from dev_splits.tasks import Task
from evolve.scoreboard import Setting
from evolve.stored import read_record, write_record
from skillratchet.settings import DEFAULTS, Settings, flag

MANIFEST_FILE = "run.json"
# These may change from one call to the next without changing what earlier results mean.
_FREE = {"max_runs", "max_cost", "max_job_cost", "price", "workers", "executor"}


class Generation(BaseModel):
    """A stretch of a lineage on one dev set. New tasks or a user's commits begin the next."""

    runner: str  # its identity
    start: str
    dev: list[str]
    opened: list[str] = []  # tasks that earlier generations used, which cannot testify again
    number: int = 1


class Manifest(BaseModel):
    format: Literal[1] = 1
    tasks_path: str | None = None  # relative to the output folder
    settings: dict[str, Any]
    setting: Setting | None = None  # the same in words, for the report
    folds: int = 1
    dev_digests: dict[str, str] = {}
    lineages: dict[str, Generation] = {}

    @classmethod
    def of(cls, out: Path, settings: Settings, folds: int, started: bool) -> "Manifest":
        """The folder's manifest, or a new one. Once runs have `started`, settings must agree."""
        if not (out / MANIFEST_FILE).exists():
            return cls(settings=asdict(settings), folds=folds)
        manifest = cls.read(out)
        earlier = manifest.stored_settings()
        compared = settings if started else replace(earlier, seed=settings.seed)
        if difference := manifest.difference(compared, folds):
            raise BadInput(f"{out} was made with {difference}. Give the same, or use another --out")
        return manifest.model_copy(update={"settings": asdict(settings)})

    @classmethod
    def read(cls, out: Path) -> "Manifest":
        if not (out / MANIFEST_FILE).exists():
            raise BadInput(f"{out} is not the --out folder of a study or an evolution")
        return read_record(out / MANIFEST_FILE, cls)

    def write(self, out: Path) -> None:
        write_record(out / MANIFEST_FILE, self)

    def stored_settings(self, overrides: Settings = DEFAULTS) -> Settings:
        """The run's own settings, but for the overrides that differ from the defaults."""
        stored = TypeAdapter(Settings).validate_python(self.settings)
        names = (option.name for option in fields(Settings))
        given = {
            n: getattr(overrides, n) for n in names if getattr(overrides, n) != getattr(DEFAULTS, n)
        }
        return replace(stored, **given)

    def difference(self, settings: Settings, folds: int) -> str | None:
        """A setting that differs from the folder's own, and would change what its results mean."""
        before = asdict(self.stored_settings()) | {"folds": self.folds}
        given = TypeAdapter(Settings).validate_python(asdict(settings))  # a list becomes a tuple
        for name, now in (asdict(given) | {"folds": folds}).items():
            if name not in _FREE and now != before[name]:
                return f"{flag(name)} {before[name]}, not {now}"
        return None

    def task_file(self, out: Path) -> Path:
        if self.tasks_path is None:
            raise BadInput(f"{out} was made from a list of tasks, not a file, so give tasks again")
        path = Path(os.path.normpath(out.resolve() / self.tasks_path))
        if not path.exists():
            raise BadInput(
                f"{out} expects its tasks at {path}. If either has moved, repeat the `study` or "
                "`evolve` command with the new paths, which pays for nothing twice"
            )
        return path

    def take_dev(self, dev: Sequence[Task]) -> None:
        """Note the dev tasks. One that changed would void the evidence that it gave."""
        changed = [t.id for t in dev if self.dev_digests.setdefault(t.id, t.digest) != t.digest]
        if changed:
            raise BadInput(
                f"{len(changed)} dev tasks have changed since this folder was made, such as "
                f"{changed[0]!r}. Restore them, give them new ids, or use another --out"
            )
