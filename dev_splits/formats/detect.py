"""Which reader a file or folder needs."""

from pathlib import Path
from typing import Any

from dev_splits.errors import BadInput
from dev_splits.files import inside
from dev_splits.formats import harbor, inspect_log
from dev_splits.formats.jsonl import json_lines, read_records
from dev_splits.formats.pool_folder import META, read_pool_folder
from dev_splits.formats.rows import Layout, Row, warn_skipped
from dev_splits.formats.spreadsheetbench import benchmark_rows
from dev_splits.formats.table import read_csv, read_workbook
from dev_splits.reading import read_json


def score_file(path: Path) -> Path:
    """The file, for a folder too, that paths start beside and that no verifier may see."""
    if not path.is_dir():
        return path
    return path / ("dataset.json" if (path / "spreadsheet").is_dir() else META)


def read_rows(path: Path, layout: Layout) -> list[Row]:
    if not path.exists():
        raise BadInput(f"{path}: no such file or folder")
    if path.is_dir():
        return _read_folder(path, layout)
    match path.suffix.lower():
        case ".csv" | ".tsv" | ".txt":
            return read_csv(path, layout)
        case ".xlsx" | ".xlsm":
            return read_workbook(path, layout)
        case ".xls" | ".xlsb" | ".ods" | ".numbers" | ".parquet" | ".zip" | ".gz":
            raise BadInput(f"{path}: this type is not read; save it as .xlsx, .csv or .jsonl")
        case ".eval":
            return inspect_log.read_eval(path, layout)
        case ".json":
            return _read_document(path, layout)
    return read_records(json_lines(path), layout, path)


def _read_document(path: Path, layout: Layout) -> list[Row]:
    document = read_json(path)
    if (rows := _log_rows(path, document, layout)) is not None:
        return rows
    match document:
        case [{"spreadsheet_path": _}, *_]:
            return benchmark_rows(path, document)
        case list():
            items = ((f"{path}, item {n}", item) for n, item in enumerate(document, 1))
            return read_records(items, layout, path)
    return read_records([(str(path), document)], layout, path)


def _log_rows(path: Path, document: Any, layout: Layout) -> list[Row] | None:
    match document:
        case {"eval": _, "status": _}:
            return inspect_log.log_rows(path, document, layout)
        case {"task_name": _, "trajectory": _}:
            return [harbor.trial_row(path, document)]
        case {"schema_version": _, "steps": _}:
            return [harbor.trajectory_row(path, document)]
    return None


def _read_folder(folder: Path, layout: Layout) -> list[Row]:
    if (folder / META).exists() or any(folder.glob("tasks/*/spec")):
        return read_pool_folder(folder)
    if score_file(folder).exists():
        return _read_document(score_file(folder), layout)
    found = (path for path in folder.rglob("*") if path.suffix in (".json", ".eval"))
    files = sorted(path for path in found if path.is_file())
    for file in filter(Path.is_symlink, files):
        inside(folder, file.relative_to(folder))
    trials = [file for file in files if _is_trial_result(file)]
    rows = harbor.read_job(trials, layout) if trials else _read_logs(files, layout)
    if not rows:
        raise BadInput(
            f"{folder}: holds no pool folder, Harbor trials, ATIF trajectories or Inspect logs"
        )
    return rows


def _is_trial_result(file: Path) -> bool:
    siblings = (file.with_name(name) for name in ("agent", "steps", "config.json"))
    return file.name == harbor.RESULT and any(path.exists() for path in siblings)


def _read_logs(files: list[Path], layout: Layout) -> list[Row]:
    logs, continuations, others = {}, set(), []
    for file in files:
        if file.suffix == ".eval":
            logs[file] = inspect_log.read_eval(file, layout)
        else:
            document = read_json(file)
            if (rows := _log_rows(file, document, layout)) is None:
                others.append(file.name)
                continue
            logs[file] = rows
            continuations.add(file.parent / (document.get(harbor.CONTINUATION) or ""))
    warn_skipped("left out JSON files that are not logs", others)
    return [row for file, rows in logs.items() if file not in continuations for row in rows]
