"""A workbook passes when the values in the graded ranges equal the reference workbook's."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import PurePath

from dev_splits.errors import BadInput, RunError
from dev_splits.files import Tree
from dev_splits.grader import Grade
from dev_splits.reading import located
from dev_splits.tasks import Task
from harness.artifacts.ranges import Address, Area, parse_areas
from harness.artifacts.reading import PastLimit, Unreadable
from harness.artifacts.recalculate import recalculate
from harness.artifacts.workbook import Book, Cell, Moment, Value, is_workbook, read_book, serial

_EXAMPLES = 5
_HALF_A_SECOND = 0.5 / 86_400  # in days


def grade_cells(task: Task, artifact: Tree) -> Grade:
    """`task.reference_file` is the right workbook, and `task.reference` the ranges that count."""
    with located(f"task {task.id}, its reference"):
        expected, areas = _reference(task)
    if (name := _delivered(task, artifact)) is None:
        return Grade(0.0, "no workbook was delivered")
    try:
        sheets = read_book(name, artifact[name]).sheets
    except PastLimit as error:
        raise RunError(str(error)) from error
    except Unreadable as error:
        return Grade(0.0, str(error))
    if missing := sorted({area.sheet for area in areas} - set(sheets)):
        return Grade(0.0, f"{name} lacks the sheets {missing}")
    actual = _calculated(name, artifact[name], areas)
    wrong = list(_mismatches(expected, actual, areas))
    if wrong:
        return Grade(0.0, f"wrong cells: {len(wrong)}; {'; '.join(wrong[:_EXAMPLES])}")
    return Grade(1.0)


def same_value(expected: Value, actual: Value) -> bool:
    """Text must match exactly, times to the second, and numbers to both 0.005 and 1%."""
    expected, actual = ("" if value is None else value for value in (expected, actual))
    if isinstance(expected, str) and isinstance(actual, str):
        return expected == actual
    one, other = _number(expected), _number(actual)
    if one is None or other is None:
        return False
    if isinstance(expected, Moment) or isinstance(actual, Moment):
        return abs(one - other) < _HALF_A_SECOND
    return abs(one - other) <= min(0.005, 0.01 * max(abs(one), abs(other))) + 1e-9


def _mismatches(expected: Book, actual: Book, areas: Sequence[Area]) -> Iterator[str]:
    for at in sorted({*expected.cells, *actual.cells}):
        wanted, got = expected.cells.get(at, Cell()), actual.cells.get(at, Cell())
        if _graded(at, areas) and not same_value(wanted.value, got.value):
            yield f"{at} is {got.text!r}, not {wanted.text!r}"


def _number(value: Value) -> float | None:
    if isinstance(value, Moment):
        return serial(value)
    with suppress(ValueError):
        return None if value is None else float(value)
    return None


def _reference(task: Task) -> tuple[Book, tuple[Area, ...]]:
    if task.reference_file is None:
        raise BadInput("the cells grader needs a reference_file, the right workbook")
    name, content = task.reference_file.name, task.reference_file.read_bytes()
    sheets = read_book(name, content).sheets
    areas = tuple(parse_areas(task.reference or "", sheets) or map(Area, sheets))
    return _calculated(name, content, areas), areas


def _delivered(task: Task, artifact: Tree) -> str | None:
    """The workbook to grade. Office's lock files and copies of the inputs give way to others."""
    names = [n for n in artifact if is_workbook(n) and not PurePath(n).name.startswith(("~$", "."))]
    if len(names) > 1:
        inputs = set(task.inputs().values())
        names = [name for name in names if artifact[name] not in inputs] or names[:1]
    if task.reference_file:
        names = [n for n in names if PurePath(n).name == task.reference_file.name] or names
    if len(names) > 1:
        raise RunError(
            f"task {task.id}: cannot tell which of {names} to grade; "
            "give the reference_file the name of the one that counts"
        )
    return names[0] if names else None


@lru_cache(maxsize=16)  # a reference serves a whole pool
def _calculated(name: str, content: bytes, areas: tuple[Area, ...]) -> Book:
    book = read_book(name, content)
    if any(_graded(at, areas) for at in book.uncalculated()):
        book = read_book(name, recalculate(name, content, only_missing=True))
    if left := [at for at in book.uncalculated() if _graded(at, areas)]:
        raise RunError(
            f"{name}: LibreOffice cannot compute {min(left)}, which relies on another file or "
            "on a function that it lacks or treats differently; save the workbook from Excel"
        )
    return book


def _graded(at: Address, areas: Sequence[Area]) -> bool:
    return any(at in area for area in areas)
