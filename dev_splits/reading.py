"""Reading users' files within stated limits, with errors that say where the fault is."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from dev_splits.errors import BadInput

MAX_BYTES = 512 * 2**20  # a file, a folder of one task's files, or an archive once unpacked
MAX_FILES = 100_000  # in such a folder or archive


@contextmanager
def located(where: object) -> Iterator[None]:
    """Put a place in front of any bad input found inside, unreadable files included."""
    try:
        yield
    except BadInput as error:
        raise BadInput(f"{where}: {error}") from None
    except OSError as error:
        raise BadInput(f"{where}: {error.strerror or error}") from None


def check_size(size: int, files: int = 1) -> None:
    if size > MAX_BYTES:
        raise BadInput(f"{size:,} bytes is over the limit of {MAX_BYTES // 2**20} MiB")
    if files > MAX_FILES:
        raise BadInput(f"{files:,} files is over the limit of {MAX_FILES:,}")


def read_text(path: Path) -> str:
    try:
        with located(path):
            check_size(path.stat().st_size)
            return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadInput(f"{path}, line {line}: the text is not UTF-8; save it as UTF-8") from None


def parse_json(text: str | bytes) -> Any:
    """The parser refuses nesting over 200 levels deep."""
    try:
        return from_json(text)
    except ValueError as error:
        cause = str(error).replace("at line 1 column", "at column")
        raise BadInput(f"not valid JSON: {cause}") from None


def read_json(path: Path) -> Any:
    text = read_text(path)
    with located(path):
        return parse_json(text)


@contextmanager
def expecting(shape: str, where: object) -> Iterator[None]:
    """Report another tool's JSON that lacks the fields or types of its format."""
    with located(where):
        try:
            yield
        except KeyError as error:
            raise BadInput(f"not {shape}: the field {error} is missing") from None
        except (AttributeError, IndexError, TypeError) as error:
            raise BadInput(f"not {shape}: {error}") from None


def open_archive(path: Path) -> zipfile.ZipFile:
    """Open a ZIP file. Its declared sizes bound what can be read from it."""
    with located(path):
        try:
            archive = zipfile.ZipFile(path)
        except zipfile.BadZipFile:
            raise BadInput(f"damaged, encrypted or not a {path.suffix} file") from None
    with located(f"{path}, unpacked"):
        members = archive.infolist()
        check_size(sum(member.file_size for member in members), len(members))
    return archive
