"""The exact grader, and the answer that text graders read."""

from dev_splits.errors import BadInput
from dev_splits.files import Tree
from dev_splits.grader import Grade
from dev_splits.reading import read_text
from dev_splits.tasks import ANSWER_FILE, Task, folded


def answer_of(task: Task, artifact: Tree) -> str:
    """`answer.txt`, else the file named like the reference file, else the only file."""
    names = [ANSWER_FILE, task.reference_file.name if task.reference_file else ""]
    names += list(artifact) if len(artifact) == 1 else []
    content = next((artifact[name] for name in names if name in artifact), b"")
    return content.decode("utf-8-sig", errors="replace").strip()


def reference_of(task: Task) -> str:
    if task.reference is not None:
        return task.reference
    if task.reference_file:
        return read_text(task.reference_file)
    raise BadInput(f"task {task.id!r} has no reference to grade against")


def grade_exact(task: Task, artifact: Tree) -> Grade:
    """Equal text, apart from case, spacing and a final full stop."""
    return Grade(float(_plain(answer_of(task, artifact)) == _plain(reference_of(task))))


def _plain(text: str) -> str:
    return folded(text).removesuffix(".")
