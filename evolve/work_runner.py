"""Any agent as the runner: it does the task, and the task's grader scores the result."""

from collections.abc import Sequence

from dev_splits.errors import BadInput, RunError, SkillratchetError
from dev_splits.files import digest
from dev_splits.grader import Grader
from dev_splits.tasks import ANSWER_FILE, Task
from evolve.excerpts import as_text, excerpt
from evolve.pool_runner import ChooseGrader
from evolve.runner import Outcome
from evolve.workers import Work, Worker
from harness.cache import Cache
from skills_library.library import Library


class WorkRunner:
    deterministic = False

    def __init__(self, worker: Worker, cache: Cache, choose_grader: ChooseGrader, grading: str):
        self.identity = digest("work", worker.identity, grading)
        self._worker, self._cache, self._choose_grader = worker, cache, choose_grader

    def settled(self, task: Task) -> bool:
        return False

    def __call__(self, task: Task, library: Library, repeat: int) -> Outcome:
        work = self.kept(task, library, repeat)
        if work is None:  # it is kept before it is graded, so that a grader's fault costs no run
            work = self._worker(task, library, repeat)
            self._cache.put("work", self._key(task, library, repeat), work.model_dump_json())
        grade = _grader(task, self._choose_grader)(task, work.artifact())
        notes = (
            (grade.feedback, as_text(work.artifact()), work.trajectory) if grade.score < 1 else ()
        )
        feedback = "\n".join(excerpt(note, 500) for note in notes if note)
        return Outcome(grade.score, feedback, fired=work.skills_read)

    def kept(self, task: Task, library: Library, repeat: int) -> Work | None:
        stored = self._cache.get("work", self._key(task, library, repeat))
        return Work.model_validate_json(stored) if stored else None

    def _key(self, task: Task, library: Library, repeat: int) -> str:
        asked = (task.id, task.text, task.question_digest)
        return digest(self._worker.identity, asked, library.digest, repeat)


def try_graders(tasks: Sequence[Task], choose: ChooseGrader) -> None:
    """Stop before any run is paid for, if one of them could not be graded."""
    graders = [_grader(task, choose) for task in tasks]
    try:
        graders[0](tasks[0], {ANSWER_FILE: (tasks[0].reference or "").encode()})
    except RunError as error:
        raise SkillratchetError(f"the grader fails on task {tasks[0].id!r}: {error}") from None


def _grader(task: Task, choose: ChooseGrader) -> Grader:
    if grader := choose(task):
        return grader
    raise BadInput(f"task {task.id!r} has no reference to grade against, and there is no --grader")
