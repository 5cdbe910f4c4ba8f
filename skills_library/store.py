"""The history of a library: an ordinary git repository, with a commit per version."""

from dataclasses import dataclass
from itertools import count
from pathlib import Path

from dev_splits.errors import BadInput
from skills_library import worktree
from skills_library.folder import Files, library_files, parse_library
from skills_library.library import Library
from skills_library.repository import Repository
from skills_library.text import printable

_ENGINE = "skillratchet <engine@skillratchet.invalid>"
_REVERTER = "skillratchet revert <user@skillratchet.invalid>"


@dataclass(frozen=True)
class Commit:
    id: str
    parents: tuple[str, ...]
    message: str
    by_user: bool  # made with git or by `revert`, not by evolution

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]


class LibraryStore:
    """Writers must exclude one another; readers need no lock. The first commit creates it."""

    def __init__(self, folder: Path) -> None:
        self._repository = Repository(folder)
        self._untouched: set[str] = set()  # commits known to have none of the user's behind them

    def commit(self, library: Library, message: str, parent: str | None = None) -> str:
        """Store a version. The same library, message and parent always give the same id."""
        if parent is not None and parent not in self._untouched:
            parent = self.resolve(parent)
        commit = self._write(library_files(library), message, parent, _ENGINE)
        if parent is None or parent in self._untouched:
            self._untouched.add(commit)
        return commit

    def set_ref(self, name: str, commit: str) -> None:
        """Point a branch at a commit, without losing any of the user's work.

        A branch is never rewound past the user's commits. If it must leave them, or the user's
        uncommitted edits, they stay behind on a branch named NAME-edits.
        """
        repository = self._repository
        worktree.recover(repository)
        tip = repository.tip(name)
        if tip == commit:
            return
        leaves = self.between(commit, tip) if tip and tip not in self._untouched else []
        if any(version.by_user for version in leaves):
            if any(commit in version.parents for version in leaves):
                return
            self._set_aside(name, leaves[0].id)
        if repository.current_branch() == name and not worktree.switch(repository, name, commit):
            repository.attach(self._set_aside(name, tip or commit))
        repository.move(name, commit)

    def check_out(self, name: str) -> bool:
        """Show a branch in the working tree. False if the user's edits there are in the way."""
        worktree.recover(self._repository)
        if self._repository.current_branch() == name:
            return True
        return worktree.switch(self._repository, name, self._tip(name))

    def revert(self, revision: str, branch: str) -> str:
        """Add a commit to a branch that restores an earlier version, and return the new tip."""
        worktree.recover(self._repository)
        target, tip = self.resolve(revision), self._tip(branch)
        files = self._repository.read_files(target)
        if self._repository.read_files(tip) == files:
            return tip
        message = f"Revert to {target[:8]}\n\nRestores: {self.history(target)[0].subject}"
        commit = self._write(files, message, tip, _REVERTER)
        if not worktree.switch(self._repository, branch, commit):
            raise BadInput(
                f"{self._repository.folder} has uncommitted edits or is not on a branch; "
                "commit or stash them with git, then revert again"
            )
        return commit

    def read(self, revision: str) -> Library:
        files = self._repository.read_files(self.resolve(revision))
        return parse_library(files, f"{revision}:")

    def resolve(self, revision: str) -> str:
        """The commit named by a ref, a prefix of an id, or an expression such as C~1."""
        commit = self._repository.find(revision)
        if commit is None:
            raise BadInput(f"there is no version {revision!r}; {self._known()}")
        return commit

    def refs(self) -> dict[str, str]:
        """The tip of each branch."""
        return self._repository.branches()

    def current_ref(self) -> str | None:
        """The branch that the working tree shows."""
        branch = self._repository.current_branch()
        return branch if branch and self._repository.tip(branch) else None

    def history(self, revision: str | None = None, *, skill: str | None = None) -> list[Commit]:
        """Versions up to a revision or on any branch, children first; or those changing a skill."""
        listing = self._repository.text(
            "rev-list",
            "--topo-order",
            "--format=%P%n%cn <%ce>%n%B%x00",
            self.resolve(revision) if revision else "--branches",
            "--",
            *([f":(literal){skill}"] if skill else []),
        )
        commits = []
        for entry in listing.split("\0")[:-1]:
            header, parents, committer, message = entry.lstrip().split("\n", 3)
            commit = header.removeprefix("commit ")
            by_user = committer != _ENGINE
            commits.append(Commit(commit, tuple(parents.split()), message.rstrip(), by_user))
        return commits

    def between(self, old: str, new: str) -> list[Commit]:
        """The versions up to `new` that are not in the history of `old`, children first."""
        shared = {commit.id for commit in self.history(old)}
        return [commit for commit in self.history(new) if commit.id not in shared]

    def user_commits(self, name: str) -> list[Commit]:
        """What the user added on top of a lineage's last evolved version, newest first."""
        if self._repository.tip(name) is None:
            return []
        history = self.history(f"refs/heads/{name}")
        by_id = {version.id: version for version in history}
        added, version = [], history[0]
        while version.by_user:
            added.append(version)
            if not version.parents:
                break
            version = by_id[version.parents[0]]
        return added

    def _write(self, files: Files, message: str, parent: str | None, author: str) -> str:
        self._repository.create()
        return self._repository.write_commit(
            files, f"{printable(message).strip()}\n", parent, author
        )

    def _tip(self, name: str) -> str:
        tip = self._repository.tip(name)
        if tip is None:
            raise BadInput(f"there is no branch {name!r}; {self._known()}")
        return tip

    def _set_aside(self, name: str, commit: str) -> str:
        names = (f"{name}-edits" + (f"-{number}" if number > 1 else "") for number in count(1))
        branch = next(name for name in names if self._repository.tip(name) in (None, commit))
        self._repository.move(branch, commit)
        return branch

    def _known(self) -> str:
        refs = ", ".join(self.refs()) or "none yet"
        return f"the refs are {refs}, and `skillratchet log` lists every version"
