"""Applying fixes to a copy of an artifact, leaving every other byte as it was."""

from collections.abc import Mapping

from dev_splits.files import Tree
from harness.claims import locate
from harness.fields import fields


def apply_fixes(artifact: Tree, fixes: Mapping[str, str]) -> tuple[dict[str, bytes], list[str]]:
    """The files that changed, and the claims whose fix has no one place in the artifact."""
    by_file: dict[str, dict[str, str | None]] = {}
    for claim in fixes:
        if place := locate(claim, artifact):
            by_file.setdefault(place[0], {})[claim] = place[1]
    changes = {}
    placed: set[str] = set()
    for file, places in by_file.items():
        content = artifact.get(file, b"")
        try:
            text = content.decode("utf-8")
        except UnicodeDecodeError:
            continue
        edits = _edits(file, text, places, fixes)
        for start, end, new in sorted(edits.values(), reverse=True):
            text = text[:start] + new + text[end:]
        placed |= edits.keys()
        if text.encode() != content:
            changes[file] = text.encode()
    return changes, [claim for claim in fixes if claim not in placed]


def _edits(
    file: str, text: str, places: Mapping[str, str | None], fixes: Mapping[str, str]
) -> dict[str, tuple[int, int, str]]:
    """By claim: the span to replace, and its new text."""
    found = fields(file, text) or {}
    edits = {}
    for claim, key in places.items():
        fix = fixes[claim]
        if key in found:
            field = found[key]
            edits[claim] = (field.start, field.end, field.written(fix, text))
        elif key is None and len(places) == 1 and (not found or fields(file, fix)):
            edits[claim] = (0, len(text.rstrip()), fix)
    return edits
