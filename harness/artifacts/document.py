"""A Word document as text, with its tracked changes accepted."""

from collections.abc import Iterator
from io import BytesIO
from typing import Any

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import qn
from lxml import etree

from harness.artifacts.archive import open_zip

_MOST_COLUMNS = 63  # in a Word table
_SIDE_PARTS = {"header", "footer", "footnotes", "endnotes", "comments"}


def document_text(name: str, content: bytes) -> str:
    open_zip(name, content).close()
    document = docx.Document(BytesIO(content))
    lines = _lines(document.element.body)
    for link in document.part.rels.values():
        kind = link.reltype.rpartition("/")[2]
        if kind in _SIDE_PARTS and (side := _lines(parse_xml(link.target_part.blob))):
            lines += [f"## {kind.capitalize()}", *side]
    return "\n".join(lines)


def _lines(root: Any) -> list[str]:
    # A Fallback repeats a text box for old readers.
    etree.strip_elements(root, qn("w:del"), qn("w:moveFrom"), "{*}Fallback")
    return list(_blocks(root))


def _blocks(parent: Any) -> Iterator[str]:
    """Walk the XML, since python-docx's own views skip content controls and tracked insertions."""
    for child in parent:
        if child.tag == qn("w:p"):
            if text := _paragraph(child).strip():
                yield f"[{child.style}] {text}" if child.style else text
        elif child.tag == qn("w:tr"):
            yield _row(child)
        elif child.tag == qn("w:comment"):
            yield f"{child.get(qn('w:author'))}: {' '.join(_blocks(child))}"
        else:
            yield from _blocks(child)


def _row(row: Any) -> str:
    """Padded so that values stay under their headings where cells are merged or missing."""
    columns = [""] * min(row.grid_before, _MOST_COLUMNS)
    for cell in row.xpath("w:tc | w:sdt/w:sdtContent/w:tc"):
        columns += [" ".join(_blocks(cell)), *[""] * min(cell.grid_span - 1, _MOST_COLUMNS)]
    return f"| {' | '.join(columns)} |"


def _paragraph(paragraph: Any) -> str:
    marks = {qn("w:drawing"): "[drawing]", qn("w:p"): "\n"}  # a text box nests paragraphs
    pieces = paragraph.iter(qn("w:r"), qn("m:t"), *marks)
    return "".join(marks.get(piece.tag) or piece.text or "" for piece in pieces)
