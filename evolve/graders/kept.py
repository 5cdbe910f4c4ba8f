"""Grades that are given once, so that a resumed run finds the same scores and pays for none."""

import json

from dev_splits.files import Tree, digest
from dev_splits.grader import Grade, Grader
from dev_splits.tasks import Task
from evolve.pool_runner import ChooseGrader
from harness.cache import Cache


def kept_grader(task: Task, choose: ChooseGrader, cache: Cache, grading: str) -> Grader | None:
    grader = choose(task)
    if grader is None:
        return None

    def grade(task: Task, artifact: Tree) -> Grade:
        key = digest(task.digest, grading, sorted(artifact.items()))
        if stored := cache.get("grade", key):
            return Grade(**json.loads(stored))
        given = grader(task, artifact)
        cache.put("grade", key, json.dumps(vars(given)))
        return given

    return grade
