"""The paths that a task file names, and which of them a verifier may see."""

from pathlib import Path

from dev_splits.errors import BadInput
from dev_splits.files import InputPath, inside, list_tree
from dev_splits.formats.messages import as_text
from dev_splits.formats.rows import is_blank
from dev_splits.reading import check_size, located


class Paths:
    """Resolves a file's paths, and keeps scores and references out of what verifiers see."""

    def __init__(self, origin: Path) -> None:
        self.folder = origin.parent
        self.revealing: dict[Path, Path] = {}  # a path -> the hidden file at or under it
        self.checked: dict[str, Path] = {}
        self._hide(origin.resolve())

    def find(self, value: object) -> Path | None:
        if is_blank(value):
            return None
        name = as_text(value).strip().replace("\\", "/")
        path = inside(self.folder, name)
        if not path.exists():
            raise BadInput(f"{name!r} is missing from {self.folder}")
        return path

    def hide(self, value: object) -> None:
        if path := self.find(value):
            if not path.is_file():
                raise BadInput(f"the reference_file {value!r} is not a file")
            with located(value):
                check_size(path.stat().st_size)
            self._hide(path)

    def _hide(self, path: Path) -> None:
        self.revealing.update(dict.fromkeys([path, *path.parents], path))

    def shown(self, value: object) -> Path | None:
        """A file or folder that a verifier will see."""
        name = as_text(value)
        if name not in self.checked and (path := self.find(value)):
            if hidden := self.revealing.get(path):
                raise BadInput(
                    f"{name!r} holds {hidden.name}, which would leak scores or references to "
                    "the verifier; keep these files in a folder of their own"
                )
            with located(name):
                files = list_tree(path).values()
                check_size(sum(file.stat().st_size for file in files), len(files))
            self.checked[name] = InputPath(path)
        return self.checked.get(name)
