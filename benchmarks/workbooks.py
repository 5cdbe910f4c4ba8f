"""The cells grader on real workbooks: python -m benchmarks.workbooks TASKS"""

import json
import sys
from collections import Counter
from io import BytesIO
from pathlib import Path

import openpyxl

from dev_splits.errors import RunError
from dev_splits.load import read_tasks
from dev_splits.tasks import Task
from evolve.graders.cells import grade_cells
from harness.artifacts.workbook import is_workbook


def without_saved_values(content: bytes) -> bytes:
    """The workbook as an agent that uses openpyxl would deliver it."""
    resaved = BytesIO()
    openpyxl.load_workbook(BytesIO(content)).save(resaved)
    return resaved.getvalue()


def outcome(task: Task, kind: str, content: bytes) -> str:
    try:
        grade = grade_cells(task, {"delivered.xlsx": content})
        result, detail = f"scored {grade.score:g}", grade.feedback
    except RunError as error:
        result, detail = "error", str(error)
    if result != ("scored 0" if kind == "input" else "scored 1"):
        print(f"{task.id}, {kind}: {result} {detail[:200]}", file=sys.stderr)
    return result


def main(path: Path) -> None:
    counts: dict[str, Counter[str]] = {}
    for task in read_tasks(path):
        assert task.reference_file
        reference = task.reference_file.read_bytes()
        deliveries = {
            "reference": reference,
            "input": next(file for name, file in task.inputs().items() if is_workbook(name)),
            "reference without saved values": without_saved_values(reference),
        }
        for kind, content in deliveries.items():
            counts.setdefault(kind, Counter())[outcome(task, kind, content)] += 1
    print(json.dumps(counts, indent=2))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
