"""A PDF as text, or one page as an image."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import Any

from dev_splits.errors import BadInput
from harness.artifacts.reading import reading

IMAGE_PIXELS = 1600  # along the longer side, whatever size the page claims
_PDFIUM = threading.Lock()  # PDFium crashes if two threads enter it, even on different files


def pdf_text(name: str, content: bytes) -> str:
    with _opened(name, content) as pdf:
        pages = [page.get_textpage().get_text_bounded().replace("\r\n", "\n") for page in pdf]
    return "\n".join(
        f"## Page {number}\n{text.strip() or '(no text: look at this page as an image)'}"
        for number, text in enumerate(pages, 1)
    )


def page_image(name: str, content: bytes, page: int) -> bytes:
    """A page, counted from 1, as a PNG."""
    png = BytesIO()
    with _opened(name, content) as pdf:
        if not 1 <= page <= len(pdf):
            raise BadInput(f"{name} has pages 1 to {len(pdf)}, and no page {page}")
        sheet = pdf[page - 1]
        bitmap = sheet.render(scale=IMAGE_PIXELS / max(sheet.get_size()))
        bitmap.to_pil().save(png, "PNG")
        bitmap.close()
    return png.getvalue()


@contextmanager
def _opened(name: str, content: bytes) -> Iterator[Any]:
    with _PDFIUM, reading(name):
        import pypdfium2

        with pypdfium2.PdfDocument(content) as pdf:
            yield pdf
