"""Report missing, empty and malformed deliverables. Usage: python check.py TASK_FOLDER"""

import ast
import csv
import io
import json
import re
import sys
import xml.etree.ElementTree as ElementTree
import zipfile
from collections.abc import Iterator
from pathlib import Path

ARCHIVES = (".xlsx", ".xlsm", ".docx", ".pptx", ".zip")
STAND_IN = re.compile(r"none|null|nan|todo|tbd|\[\]|\{\}|traceback \(most recent.*", re.I | re.S)


def parse(suffix: str, content: bytes) -> None:
    """Raise an error if the content is not of the format that its name promises."""
    if suffix == ".json":
        json.loads(content)
    elif suffix == ".jsonl":
        for line in filter(bytes.strip, content.splitlines()):
            json.loads(line)
    elif suffix in (".xml", ".svg"):
        ElementTree.fromstring(content)
    elif suffix == ".py":
        ast.parse(content)
    elif suffix in ARCHIVES:
        zipfile.ZipFile(io.BytesIO(content)).close()
    elif suffix == ".pdf" and not (b"%PDF-" in content[:1024] and b"%%EOF" in content):
        raise ValueError("the start or the end of the PDF is missing")


def overlong_row(content: bytes) -> int | None:
    text = content.decode("utf-8-sig", "replace")
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    csv.field_size_limit(len(text) + 1)
    header, *rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)) or [[]]
    return next((n for n, row in enumerate(rows, 2) if any(row[len(header) :])), None)


def faults(name: str, content: bytes) -> Iterator[tuple[str, str]]:
    suffix = Path(name).suffix.lower()
    try:
        parse(suffix, content)
    except (ValueError, SyntaxError, RecursionError, zipfile.BadZipFile) as error:
        yield "refutes", f"{name} does not open: {error}"
    if suffix in (".csv", ".tsv") and (row := overlong_row(content)):
        yield "doubts", f"row {row} of {name} has more cells than the header"
    if name == "answer.txt" and STAND_IN.fullmatch(content.decode("utf-8", "replace").strip()):
        yield "doubts", "the answer is a stand-in, not a result"


def delivered(folder: Path) -> dict[str, bytes]:
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def report(rollout: str, claim: str, verdict: str, evidence: str) -> None:
    print(
        json.dumps({"rollout": rollout, "claim": claim, "verdict": verdict, "evidence": evidence})
    )


def main(task: Path) -> None:
    pool = {r.name: delivered(r / "deliverables") for r in sorted(task.glob("rollouts/*"))}
    filled = {name for files in pool.values() for name, text in files.items() if text.strip()}
    for rollout, files in pool.items():
        # A pool with no files at all works on its environment, and owes none.
        if any(pool.values()) and filled.isdisjoint(files):
            report(rollout, "answer", "refutes", "nothing was delivered")
            continue
        for name, content in files.items():
            if content.strip():
                for verdict, evidence in faults(name, content):
                    report(rollout, name, verdict, evidence)
            elif name in filled:
                report(rollout, name, "refutes", f"{name} is empty")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
