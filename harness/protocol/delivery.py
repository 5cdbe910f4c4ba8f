"""What a revision changed, known from the files and not from the reviser's word."""

from pathlib import PurePosixPath

from dev_splits.files import Tree
from harness.artifacts.reading import Unreadable
from harness.artifacts.render import is_rich, render


def changes(base: Tree, draft: Tree) -> tuple[dict[str, bytes], list[str]]:
    """The files to lay over the base, and a note on each that is kept as it was instead."""
    changed: dict[str, bytes] = {}
    notes = [f"{name} was deleted, and is restored." for name in base if name not in draft]
    for name, content in draft.items():
        if content == base.get(name):
            continue
        if harm := _harm(name, content, base):
            notes.append(f"The change to {name} is not delivered: {harm}.")
        else:
            changed[name] = content
    return changed, notes


def _harm(name: str, content: bytes, base: Tree) -> str | None:
    """How a changed file would lose one of the base's, short of deleting it."""
    if name in base and not content.strip():
        return "it empties the file"
    holds_base_file = any(other.startswith(f"{name}/") for other in base)
    if holds_base_file or any(str(parent) in base for parent in PurePosixPath(name).parents):
        return "it swaps a file for a folder or a folder for a file"
    if is_rich(name):
        try:
            render(name, content)
        except Unreadable as error:
            return str(error)
    return None
