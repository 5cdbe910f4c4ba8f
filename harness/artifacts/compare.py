"""Where the files of a pool disagree."""

import difflib
from collections import defaultdict
from collections.abc import Iterator, Mapping

from harness.artifacts.reading import Unreadable
from harness.artifacts.render import render
from harness.artifacts.workbook import Book, Cell, is_workbook, read_book
from harness.artifacts.workbook_text import describe


def differences(files: Mapping[str, tuple[str, bytes]]) -> str:
    """Compare files given as `{label: (name, content)}`: workbooks by cell, others by line."""
    by_cell = all(is_workbook(name) for name, _ in files.values())
    books, texts, lines = {}, {}, []
    for label, (name, content) in files.items():
        try:
            if by_cell:
                books[label] = read_book(name, content)
            else:
                texts[label] = render(name, content)
        except Unreadable as error:
            lines.append(f"{label}: {error}")
    lines += _by_cell(books) if by_cell else _by_line(texts)
    if not lines and len({content for _, content in files.values()}) > 1:
        return "The text and values are the same. The bytes differ, as formats or images may."
    return "\n".join(lines) or "No differences."


def _by_cell(books: Mapping[str, Book]) -> Iterator[str]:
    if len({book.sheets for book in books.values()}) > 1:
        yield "sheets:"
        yield from _sides({label: str(list(book.sheets)) for label, book in books.items()})
    for at in sorted({at for book in books.values() for at in book.cells}):
        cells = {label: book.cells.get(at, Cell()) for label, book in books.items()}
        shown = {label: describe(cell) or "(empty)" for label, cell in cells.items()}
        if len(set(shown.values())) > 1:
            yield f"{at}:"
            yield from _sides(shown)


def _by_line(texts: Mapping[str, str]) -> Iterator[str]:
    """Each version against the commonest."""
    versions = [(labels, text.splitlines()) for text, labels in _grouped(texts)]
    for labels, lines in versions[1:]:
        base_labels, base = versions[0]
        yield from difflib.unified_diff(base, lines, base_labels, labels, n=1, lineterm="")


def _sides(values: Mapping[str, str]) -> list[str]:
    return [f"  {labels}: {value}" for value, labels in _grouped(values)]


def _grouped(values: Mapping[str, str]) -> list[tuple[str, str]]:
    """Each distinct value with the labels that hold it, commonest first."""
    holders = defaultdict(list)
    for label, value in values.items():
        holders[value].append(label)
    ranked = sorted(holders.items(), key=lambda item: -len(item[1]))
    return [(value, ", ".join(labels)) for value, labels in ranked]
