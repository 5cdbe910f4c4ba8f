"""A PowerPoint deck as text: shapes, tables, the data of charts, and notes."""

from collections.abc import Iterator
from io import BytesIO
from typing import Any

import pptx
from pptx.shapes.group import GroupShape
from pptx.shapes.picture import Picture

from harness.artifacts.archive import open_zip


def slides_text(name: str, content: bytes) -> str:
    open_zip(name, content).close()
    lines = []
    for number, slide in enumerate(pptx.Presentation(BytesIO(content)).slides, 1):
        hidden = slide.element.get("show") in {"0", "false"}
        lines += [f"## Slide {number}{' (hidden)' if hidden else ''}", *_shapes(slide.shapes)]
        notes = slide.has_notes_slide and slide.notes_slide.notes_text_frame
        if notes and notes.text:
            lines.append(f"notes: {notes.text}")
    return "\n".join(lines).replace("\v", "\n")  # python-pptx's sign for a line break


def _shapes(shapes: Any) -> Iterator[str]:
    for shape in shapes:
        if isinstance(shape, GroupShape):
            yield from _shapes(shape.shapes)
        elif isinstance(shape, Picture):
            yield f"[picture {shape.name}]"
        elif shape.has_text_frame and shape.text_frame.text:
            yield shape.text_frame.text
        elif getattr(shape, "has_table", False):
            for row in shape.table.rows:
                yield f"| {' | '.join(cell.text for cell in row.cells)} |"
        elif getattr(shape, "has_chart", False):
            yield from _chart(shape.chart.part._element)


def _chart(chart: Any) -> Iterator[str]:
    """Read the XML, since python-pptx has no view of 3-D, stock or surface charts."""
    yield f"chart {''.join(chart.xpath('c:chart/c:title//a:t/text()'))!r}"
    for series in chart.xpath(".//c:ser"):
        label, categories, values = (
            ", ".join(series.xpath(f"({holders})//c:v/text()"))
            for holders in ("c:tx", "c:cat | c:xVal", "c:val | c:yVal")
        )
        yield f"series {label!r}: {values} for {categories}"
