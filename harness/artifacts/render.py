"""Any delivered file as text that a model can read and cite."""

import pkgutil

from harness.artifacts.database import SQLITE_HEADER, database_text
from harness.artifacts.reading import Unreadable, reading, suffix

# Named, not imported: each loads a large library, and some of those are optional.
_READERS = {
    ".xlsx": "workbook_text:workbook_text",
    ".xlsm": "workbook_text:workbook_text",
    ".docx": "document:document_text",
    ".pptx": "slides:slides_text",
    ".pdf": "pdf:pdf_text",
    ".sqlite": "database:database_text",
    ".sqlite3": "database:database_text",
}


def is_rich(name: str) -> bool:
    """Whether the name is that of a format which is not plain text."""
    return suffix(name) in {*_READERS, ".db"}


def render(name: str, content: bytes) -> str:
    """Raises Unreadable for a file that is corrupt or past a limit."""
    if content.startswith(SQLITE_HEADER):
        return database_text(name, content)
    if reader := _READERS.get(suffix(name)):
        with reading(name):
            return str(pkgutil.resolve_name(f"harness.artifacts.{reader}")(name, content))
    if b"\0" in content:
        return f"({name} is not UTF-8 text: {len(content):,} bytes)"
    return content.decode("utf-8-sig", "replace")


def text_or_error(name: str, content: bytes) -> str:
    """A file's text, or why it has none. That a file is corrupt is evidence too."""
    try:
        return render(name, content)
    except Unreadable as error:
        return str(error)
