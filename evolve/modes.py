"""Whether revisions of these tasks could be graded, found out before anything is spent."""

from collections.abc import Sequence

from dev_splits.errors import RunError, SkillratchetError
from dev_splits.tasks import Task
from evolve.pool_runner import ChooseGrader, score_of

TRIAL_TASKS = 12
LEAST_AGREEMENT = 0.75


def why_ungradable(tasks: Sequence[Task], dev: Sequence[Task], choose: ChooseGrader) -> str | None:
    """None if every task has a grader, and it gives a few dev rollouts their stored scores."""
    if lacking := next((task for task in tasks if choose(task) is None), None):
        return f"task {lacking.id!r} has no reference or grader"
    agreed = []
    for task in dev[:: max(1, len(dev) // TRIAL_TASKS)][:TRIAL_TASKS]:
        grader, best = choose(task), max(task.rollouts, key=score_of)
        assert grader
        try:
            agreed.append(abs(grader(task, best.artifact()).score - score_of(best)) < 0.5)
        except RunError as error:
            raise SkillratchetError(f"the grader fails on task {task.id!r}: {error}") from None
    if sum(agreed) < LEAST_AGREEMENT * len(agreed):
        wrong = len(agreed) - sum(agreed)
        return (
            f"the grader contradicts the stored score on {wrong} of {len(agreed)} dev tasks tried"
        )
    return None
