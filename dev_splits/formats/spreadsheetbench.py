"""SpreadsheetBench: `dataset.json`, and an input and a golden workbook for each task."""

import re
from pathlib import Path
from typing import Any

from dev_splits.errors import BadInput
from dev_splits.files import inside
from dev_splits.formats.rows import Row, warn_skipped
from dev_splits.reading import expecting

SOURCE = "SpreadsheetBench (RUCKBReasoning, arXiv 2406.14991, CC BY-SA 4.0)."
POSITION = re.compile(r"(?:([^!]+)!)??\s*'?([A-Z]+\d*:[A-Z]*\d*|[A-Z]+\d+)'?\s*(?:,|$)")


def benchmark_rows(path: Path, items: list[dict[str, Any]]) -> list[Row]:
    rows, excluded = [], []
    for number, item in enumerate(items, 1):
        where = f"{path}, item {number}"
        with expecting("a SpreadsheetBench task", where):
            if item.get("exclude"):
                excluded.append(str(item["id"]))
            else:
                rows.append(Row(where, _task(path.parent, item)))
    warn_skipped(f"{path}: left out tasks that the benchmark excludes", excluded)
    return rows


def _task(root: Path, item: dict[str, Any]) -> dict[str, Any]:
    folder = item["spreadsheet_path"]
    given, golden = (_workbook(root, folder, kind) for kind in ("init", "golden"))
    ranges = cell_ranges(item["answer_position"], item.get("answer_sheet") or "")
    delivery = f"Deliver an edited copy of {given}, with the answer in {ranges}."
    return {
        "id": item["id"],
        "task": f"{item['instruction']}\n\n{delivery}",
        "workspace": f"{folder}/{given}",
        "reference_file": f"{folder}/{golden}",
        "reference": ranges,
        "grader": "cells",
        "source": SOURCE,
    }


def _workbook(root: Path, folder: str, kind: str) -> str:
    names = [path.name for path in inside(root, folder).glob(f"*{kind}*.xlsx")]
    if not names:
        raise BadInput(f"no *{kind}*.xlsx in {folder!r}")
    return min(names)


def cell_ranges(position: str, sheets: str) -> str:
    """Excel's own syntax, from positions whose quotes are stray or missing."""
    default = sheets.split("','")[0]
    ranges = []
    for sheet, cells in POSITION.findall(position):
        name = (sheet or default).strip().strip("'")
        ranges.append(f"'{name}'!{cells}" if name else cells)
    if not ranges:
        raise BadInput(f"the answer_position {position!r} names no cells")
    return ",".join(ranges)
