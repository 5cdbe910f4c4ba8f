"""The repository's working tree, which shows one version and may hold the user's edits."""

from contextlib import suppress
from pathlib import Path

from dev_splits.errors import BadInput
from skills_library.folder import File, Files, read_file
from skills_library.repository import Repository

_JOURNAL = "skillratchet-checkout"
_INDEX = "skillratchet-index"


def switch(repository: Repository, branch: str, commit: str) -> bool:
    """Show a commit as the tip of a branch. False, with nothing done, if the user is at work."""
    current = repository.current_branch()
    if current is None or (repository.git_dir / "MERGE_HEAD").exists():
        return False
    shown = repository.tip(current)
    if shown == commit == repository.tip(branch):
        repository.attach(branch)
        return True
    try:
        old, new = _files(repository, shown), _files(repository, commit)
    except BadInput:  # the user committed something that only git can check out, such as a link
        return False
    if _has_staged(repository, shown) or not all(
        _holds(repository.folder, path, old) for path in old.keys() | new.keys()
    ):
        return False
    journal = File(f"{shown or ''}\n{commit}\n{branch}".encode())
    repository.replace(repository.git_dir / _JOURNAL, journal)
    _apply(repository, old, new, branch, commit)
    return True


def recover(repository: Repository) -> None:
    """Finish a switch that was interrupted, unless the user has moved on since."""
    journal = repository.git_dir / _JOURNAL
    if not journal.exists():
        return
    shown, commit, branch = journal.read_text(encoding="utf-8").split("\n")
    if (repository.find("HEAD") or "") == shown:
        _apply(repository, _files(repository, shown), _files(repository, commit), branch, commit)
    journal.unlink(missing_ok=True)


def _apply(repository: Repository, old: Files, new: Files, branch: str, commit: str) -> None:
    """Safe to repeat: a file is replaced only while it still holds the old version."""
    folder = repository.folder
    for path in old.keys() - new.keys():
        if _holds(folder, path, old):
            (folder / path).unlink()
        with suppress(OSError):
            for parent in Path(path).parents[:-1]:
                if (folder / parent).exists():
                    (folder / parent).rmdir()
    for path, file in new.items():
        if file != old.get(path) and _holds(folder, path, old):
            repository.replace(folder / path, file)
    (repository.git_dir / f"{_INDEX}.lock").unlink(missing_ok=True)
    repository.git("read-tree", commit, index=_INDEX)
    (repository.git_dir / _INDEX).replace(repository.git_dir / "index")
    repository.move(branch, commit)
    repository.attach(branch)
    (repository.git_dir / _JOURNAL).unlink()


def _files(repository: Repository, commit: str | None) -> Files:
    return repository.read_files(commit) if commit else {}


def _has_staged(repository: Repository, shown: str | None) -> bool:
    if shown:
        return bool(repository.git("diff-index", "--cached", "--name-only", shown))
    return (repository.git_dir / "index").exists() and bool(repository.git("ls-files"))


def _holds(folder: Path, path: str, version: Files) -> bool:
    """Whether a path is on disk as a version has it, with nothing of the user's in its way."""
    target = folder / path
    if target.resolve() != folder.resolve() / path:
        return False
    if path in version:
        return target.is_file() and read_file(target) == version[path]
    in_the_way = [*(folder / parent for parent in Path(path).parents), target, *target.rglob("*")]
    return all(
        other.relative_to(folder).as_posix() in version for other in in_the_way if other.is_file()
    )
