"""Applying fixes to a copy of an artifact, leaving the rest of it as it was."""

import re
from collections.abc import Mapping
from contextlib import suppress

from dev_splits.errors import BadInput
from dev_splits.files import Tree
from harness.artifacts.reading import WORKBOOKS
from harness.claims import MAX_SHORT_CHARS, locate
from harness.fields import fields

_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?")


def apply_fixes(artifact: Tree, fixes: Mapping[str, str]) -> tuple[dict[str, bytes], list[str]]:
    """The files that changed, and the claims whose fix has no one place in the artifact."""
    files, unplaced = dict(artifact), []
    # From the last place back, since changing a row's first cell renames the rest of the row.
    for claim in sorted(fixes, key=lambda claim: -_position(claim, artifact)):
        place = locate(claim, artifact)
        fixed = place and _fixed(*place, files.get(place[0], b""), fixes[claim])
        if place and fixed is not None:
            files[place[0]] = fixed
        else:
            unplaced.append(claim)
    return {file: new for file, new in files.items() if new != artifact.get(file)}, unplaced


def _position(claim: str, artifact: Tree) -> int:
    file, key = locate(claim, artifact) or ("", None)
    found = fields(file, artifact.get(file, b"").decode("utf-8", "replace")) or {}
    return found[key].start if key in found else 0


def _fixed(file: str, key: str | None, content: bytes, fix: str) -> bytes | None:
    with suppress(UnicodeDecodeError, BadInput):
        if file.lower().endswith(WORKBOOKS):
            return _fixed_cell(file, key, content, fix)
        text = content.decode("utf-8")
        found = fields(file, text) or {}
        if key in found:
            field = found[key]
            return f"{text[: field.start]}{field.written(fix, text)}{text[field.end :]}".encode()
        # A bare figure must not replace a whole report or table.
        same_kind = not found or any(fields(file, fix) or ())
        if key is None and same_kind and len(text) <= max(MAX_SHORT_CHARS, 2 * len(fix)):
            return (fix.rstrip() + text[len(text.rstrip()) :]).encode()
    return None


def _fixed_cell(file: str, cell: str | None, content: bytes, fix: str) -> bytes | None:
    """A fix is a value: a check cannot put a formula into a workbook."""
    from harness.artifacts.set_cells import set_cells  # loads openpyxl

    if cell is None or fix.startswith("="):
        return None
    return set_cells(file, content, {cell: float(fix) if _NUMBER.fullmatch(fix) else fix})
