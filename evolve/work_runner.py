"""Any agent as the runner: it does the task, and the task's grader scores the result."""

from collections.abc import Sequence

from dev_splits.errors import BadInput, RunError, SkillratchetError
from dev_splits.files import digest
from dev_splits.grader import Grade
from dev_splits.tasks import ANSWER_FILE, Task
from evolve.pool_runner import ChooseGrader
from evolve.proposers.pool_notes import as_text, excerpt
from evolve.runner import Outcome
from evolve.workers import Work, Worker
from harness.cache import Cache
from harness.record import Frozen
from skills_library.library import Library


class _Stored(Frozen):
    answer: str
    files: dict[str, bytes]
    trajectory: str
    skills_read: tuple[str, ...] | None


class WorkRunner:
    deterministic = False

    def __init__(self, worker: Worker, cache: Cache, choose_grader: ChooseGrader, grading: str):
        self.identity = digest("work", worker.identity, grading)
        self._worker, self._cache, self._choose_grader = worker, cache, choose_grader

    def settled(self, task: Task) -> bool:
        return False

    def __call__(self, task: Task, library: Library, repeat: int) -> Outcome:
        work = self.work(task, library, repeat)
        grade = self.grade(task, work)
        notes = (
            (grade.feedback, as_text(work.artifact()), work.trajectory) if grade.score < 1 else ()
        )
        feedback = "\n".join(excerpt(note, 500) for note in notes if note)
        return Outcome(grade.score, feedback, fired=work.skills_read)

    def work(self, task: Task, library: Library, repeat: int) -> Work:
        """Kept before it is graded, so that a grader's fault does not cost another run."""
        key = digest(self._worker.identity, task.id, task.text, task.question_digest)
        key = digest(key, library.digest, repeat)
        if stored := self._cache.get("work", key):
            return Work(**dict(_Stored.model_validate_json(stored)))
        work = self._worker(task, library, repeat)
        self._cache.put("work", key, _Stored(**vars(work)).model_dump_json())
        return work

    def grade(self, task: Task, work: Work) -> Grade:
        grader = self._choose_grader(task)
        if grader is None:
            raise BadInput(f"task {task.id!r} has no reference to grade against, and no --grader")
        return grader(task, work.artifact())

    def try_graders(self, tasks: Sequence[Task]) -> None:
        """Stop before any run is paid for, if one of them could not be graded."""
        if lacking := next((task for task in tasks if self._choose_grader(task) is None), None):
            self.grade(lacking, Work("", {}))
        try:
            self.grade(tasks[0], Work("", {ANSWER_FILE: (tasks[0].reference or "").encode()}))
        except RunError as error:
            raise SkillratchetError(f"the grader fails on task {tasks[0].id!r}: {error}") from None
