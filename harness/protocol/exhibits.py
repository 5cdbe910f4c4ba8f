"""A case as prompts show it: small files inline, large ones by path, equal rollouts once."""

from dataclasses import dataclass
from functools import cached_property

from dev_splits.files import Tree
from harness.artifacts.render import is_rich, text_or_error
from harness.case import Case

INPUT_CHARS = 16_000  # inline, over all inputs
POOL_CHARS = 32_000  # inline, shared equally among the distinct rollouts
TRAJECTORY_CHARS = 600  # inline, for each distinct rollout that also has deliverables
RICH_BYTES = 100_000  # a larger office file is not opened to see whether its text would fit
LISTED_FILES = 40  # named in a prompt, for each folder


@dataclass(frozen=True)
class Exhibit:
    path: str
    size: int
    text: str | None  # None where the role has to open it


@dataclass(frozen=True)
class Folder:
    listed: list[Exhibit]
    unlisted: int

    @property
    def whole(self) -> bool:
        """Whether the prompt holds all of it."""
        return not self.unlisted and all(file.text is not None for file in self.listed)


@dataclass(frozen=True)
class Version:
    """What one rollout, or several identical ones, handed in."""

    labels: list[str]
    work: Folder
    trajectory: Folder


class Exhibits:
    def __init__(self, case: Case) -> None:
        self.case = case
        self.tree = case.tree()
        self.labels = tuple(attempt.label for attempt in case.attempts)
        self.has_deliverables = bool(case.deliverable_names)

    def under(self, *folders: str) -> dict[str, bytes]:
        return {path: content for path, content in self.tree.items() if path.startswith(folders)}

    @cached_property
    def inputs(self) -> Folder:
        return _folder(self.under("workspace/"), INPUT_CHARS)

    @cached_property
    def versions(self) -> list[Version]:
        twins: dict[frozenset[tuple[str, bytes]], list[str]] = {}
        for label in self.labels:
            work = self._work(label).items()
            key = frozenset((path.split("/", 2)[2], content) for path, content in work)
            twins.setdefault(key, []).append(label)
        return [self._version(labels, POOL_CHARS // len(twins)) for labels in twins.values()]

    def _work(self, label: str) -> Tree:
        """What is judged: the deliverables or, in a pool that has none, trajectory and state."""
        return self.under(f"rollouts/{label}/{'deliverables/' if self.has_deliverables else ''}")

    def _version(self, labels: list[str], chars: int) -> Version:
        aside = self.under(f"rollouts/{labels[0]}/trajectory/") if self.has_deliverables else {}
        work = _folder(self._work(labels[0]), chars)
        return Version(labels, work, _folder(aside, TRAJECTORY_CHARS))


def _folder(files: Tree, chars: int) -> Folder:
    """Show the smallest files first, each whole or not at all, until `chars` are used."""
    listed = sorted(files, key=lambda path: (path.count("/"), path))[:LISTED_FILES]
    texts = {}
    for path in sorted(listed, key=lambda path: len(files[path])):
        if len(files[path]) <= (RICH_BYTES if is_rich(path) else 4 * chars):
            text = text_or_error(path, files[path])
            if len(text) <= chars:
                texts[path] = text
                chars -= len(text)
    shown = [Exhibit(path, len(files[path]), texts.get(path)) for path in listed]
    return Folder(shown, len(files) - len(listed))
