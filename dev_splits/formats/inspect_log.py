"""Inspect's logs, as `.eval` archives or JSON. A sample's epochs are its pool."""

import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from dev_splits.errors import BadInput
from dev_splits.formats.messages import conversation_fields, spoken
from dev_splits.formats.rows import Layout, Row, pick_score, warn_skipped
from dev_splits.reading import expecting, located, open_archive, parse_json

ATTACHMENT = re.compile(r"attachment://(\w+)")
SHAPE = "an Inspect log"

Json = dict[str, Any]


def read_eval(path: Path, layout: Layout) -> list[Row]:
    if sys.version_info < (3, 14):
        import zipfile_zstd  # noqa: F401  (teaches zipfile the archives' compression)

    with open_archive(path) as archive:
        names = dict.fromkeys(archive.namelist())  # a rescored sample is written twice
        header = "header.json" if "header.json" in names else "_journal/start.json"  # unfinished
        samples = (_member(archive, name) for name in names if name.startswith("samples/"))
        with expecting(SHAPE, path):
            return _rows(path, _member(archive, header), samples, layout)


def log_rows(path: Path, log: Json, layout: Layout) -> list[Row]:
    with expecting(SHAPE, path):
        return _rows(path, log, log.get("samples") or (), layout)


def _member(archive: ZipFile, name: str) -> Any:
    with located(name):
        try:
            content = archive.read(name)
        except Exception as error:  # each decompressor has an error type of its own
            raise BadInput(f"missing or damaged: {error}") from None
        return parse_json(content)


def _rows(path: Path, header: Json, samples: Iterable[Json], layout: Layout) -> list[Row]:
    """A sample that ended in an error is left out, since an error is not a score."""
    run = header["eval"]
    rows, failed = {}, []
    for sample in samples:
        name = f"sample {sample['id']}, epoch {sample['epoch']}"
        if sample.get("error"):
            failed.append(name)
            continue
        with located(name):
            fields = _sample(sample, layout)
        fields |= {"id": f"{run['task']}/{sample['id']}", "system": run["model"]}
        rows[fields["id"], sample["epoch"]] = Row(f"{path}, {name}", fields)
    warn_skipped(f"{path}: left out samples that ended in an error", failed)
    return [rows[key] for key in sorted(rows)]


def _sample(sample: Json, layout: Layout) -> Json:
    texts = conversation_fields(sample["messages"]) | {"task": _question(sample)}
    texts["answer"] = (sample.get("output") or {}).get("completion") or texts["answer"]
    attachments = sample.get("attachments") or {}
    score = pick_score(_named_scores(sample.get("scores") or {}), layout) or {}
    targets = sample["target"] if isinstance(sample["target"], list) else [sample["target"]]
    metadata = sample.get("metadata") or {}
    return {
        name: ATTACHMENT.sub(lambda match: attachments.get(match[1], match[0]), text)
        for name, text in texts.items()
    } | {
        "reference": targets[0] if len(targets) == 1 else None,
        "group": metadata.get(layout.their_name("group").removeprefix("metadata.")),
        "score": "partial" if score.get("value") == "P" else score.get("value"),
        "feedback": score.get("explanation"),
    }


def _question(sample: Json) -> str:
    asked = sample["input"]
    if not isinstance(asked, str):
        asked = "\n\n".join(spoken(message["content"]) for message in asked)
    choices = enumerate(sample.get("choices") or (), ord("A"))
    return "\n".join([asked, *(f"{chr(letter)}) {choice}" for letter, choice in choices)])


def _named_scores(scores: Json) -> Json:
    """By scorer, or by `scorer.key` for one that gives several values."""
    named: Json = {}
    for scorer, score in scores.items():
        if isinstance(values := score["value"], dict):
            named |= {f"{scorer}.{key}": score | {"value": v} for key, v in values.items()}
        else:
            named[scorer] = score
    return named
