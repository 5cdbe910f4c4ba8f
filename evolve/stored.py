"""Records as JSON files, each of which names its format version."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from dev_splits.errors import BadInput
from dev_splits.files import write_atomically

Stored = TypeVar("Stored", bound=BaseModel)


def write_record(path: Path, record: BaseModel) -> None:
    write_atomically(path, record.model_dump_json(indent=1))


def write_lines(path: Path, records: Iterable[BaseModel]) -> None:
    write_atomically(path, "".join(f"{record.model_dump_json()}\n" for record in records))


def read_record(path: Path, kind: type[Stored]) -> Stored:
    content = path.read_bytes()
    try:
        if json.loads(content)["format"] <= kind.model_fields["format"].default:
            return kind.model_validate_json(content)
    except (ValueError, KeyError, TypeError) as error:
        raise BadInput(f"{path} is damaged: {error}") from None
    raise BadInput(f"{path} was written by a newer skillratchet: upgrade to open it")
