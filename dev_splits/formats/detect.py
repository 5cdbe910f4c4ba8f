"""Which reader a file or folder needs."""

from pathlib import Path

from dev_splits.errors import BadInput
from dev_splits.formats.jsonl import json_lines, read_records
from dev_splits.formats.pool_folder import read_pool_folder
from dev_splits.formats.rows import Layout, Row


def read_rows(path: Path, layout: Layout) -> list[Row]:
    if not path.exists():
        raise BadInput(f"{path}: no such file or folder")
    if path.is_dir():
        return read_pool_folder(path)
    return read_records(json_lines(path), layout, path)
