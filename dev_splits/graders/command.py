"""A user's own program as the grader."""

import shlex
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from dev_splits.errors import BadInput, RunError
from dev_splits.files import Tree, read_tree, write_tree
from dev_splits.grader import Grade
from dev_splits.reading import located, parse_json
from dev_splits.scores import Scale
from dev_splits.tasks import Task


@dataclass(frozen=True)
class CommandGrader:
    """Runs `COMMAND FOLDER`, without a shell, and reads the score from the last line printed."""

    command: str
    seconds: float = 600

    def __post_init__(self) -> None:
        try:
            if not shlex.split(self.command):
                raise ValueError("it is empty")
        except ValueError as error:
            raise BadInput(f"the grader command {self.command!r}: {error}") from None

    def __call__(self, task: Task, artifact: Tree) -> Grade:
        with tempfile.TemporaryDirectory(prefix="skillratchet-grade-") as folder:
            _lay_out(Path(folder), task, artifact)
            output = self._run(folder)
        *remarks, last = output.strip().splitlines() or [""]
        try:
            return _grade(last, "\n".join(remarks))
        except BadInput as error:
            raise RunError(f"the grader's last line is unreadable: {error}") from None

    def _run(self, folder: str) -> str:
        try:
            with located(f"the grader command {self.command!r}"):
                done = subprocess.run(
                    [*shlex.split(self.command), folder],
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    encoding="utf-8",
                    errors="replace",
                    timeout=self.seconds,
                )
        except subprocess.TimeoutExpired:
            raise RunError(f"the grader ran for over {self.seconds:g} s") from None
        if done.returncode:
            raise RunError(f"the grader exited {done.returncode}: {done.stderr.strip()[-500:]}")
        return done.stdout


def _lay_out(folder: Path, task: Task, artifact: Tree) -> None:
    notes = {"id.txt": task.id, "task.md": task.text, "reference.txt": task.reference}
    write_tree(folder, {name: text.encode() for name, text in notes.items() if text is not None})
    write_tree(folder / "workspace", task.inputs())
    write_tree(folder / "deliverables", artifact)
    if task.reference_file:
        write_tree(folder / "reference", read_tree(task.reference_file))


def _grade(line: str, remarks: str) -> Grade:
    result = parse_json(line) if line.startswith("{") else {"score": line}
    score = Scale().read(result.get("score"))
    if score is None:
        raise BadInput("it holds no score")
    return Grade(score, str(result.get("feedback") or remarks))
