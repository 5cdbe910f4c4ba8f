from collections import Counter

import pytest

from dev_splits.errors import BadInput, Overrun, RunError, SkillratchetError
from evolve.callables import CallableRunner
from evolve.executor import Threads
from evolve.ledger import Ledger, Request, has_runs
from evolve.progress import SILENT
from evolve.runner import Outcome
from evolve.selection.dev import compare
from harness.cache import Cache
from skills_library.library import Library
from tests.support.kinds import skill, toy_tasks

TASKS = toy_tasks(40)
REQUESTS = [Request(task, Library()) for task in TASKS]


def ledger(run, cache=None, identity="one"):
    return Ledger(CallableRunner(run, identity), cache or Cache(), Threads(), SILENT)


def failing(error, where=lambda task, library: True):
    def run(task, library):
        if where(task, library):
            raise error
        return 1.0

    return run


def test_outcomes_are_cached_whole_by_runner_and_repeat():
    cache, outcome = Cache(), Outcome(0.5, "é", "cause", ("a",), False, "{}")
    assert not has_runs(cache)
    ledger(lambda *_: outcome, cache).run(REQUESTS[:1], "")
    again = [REQUESTS[0], REQUESTS[0]._replace(repeat=1)]
    assert ledger(lambda *_: 1.0, cache).run(again, "") == [outcome, Outcome(1.0)]
    assert ledger(lambda *_: 0.0, cache, "two").run(again[:1], "") == [Outcome(0.0)]
    assert has_runs(cache)


def test_an_error_is_retried_and_counted():
    attempts = Counter()

    def first_try(task, library):
        attempts[task.id] += 1
        return attempts[task.id] == 1 and task.text[0] == "a"

    books = ledger(failing(ValueError("flaky"), first_try))
    assert books.run(REQUESTS, "") == [Outcome(1.0)] * 40
    assert (books.runs, books.errors) == (50, 10)


def test_a_lasting_error_is_neither_a_score_nor_cached():
    cache = Cache()
    broken = failing(RunError("503"), lambda task, library: task.id == "t3" and not library)
    new = Library([skill("new")])
    differences = compare(ledger(broken, cache), TASKS, Library(), new, 1, "")
    assert differences == {task.id: 0.0 for task in TASKS if task.id != "t3"}
    assert ledger(lambda *_: 0.5, cache).run(REQUESTS[3:4], "") == [Outcome(0.5)]


def test_errors_on_half_of_the_tasks_stop_the_run():
    books = ledger(failing(RunError("503"), lambda task, library: task.text[0] in "ab"))
    with pytest.raises(SkillratchetError, match=r"20 of 40 calls failed.*503"):
        books.run(REQUESTS, "Baseline")


@pytest.mark.parametrize(("error", "calls"), [(KeyError("x"), 20), (BadInput("wrong key"), 1)])
def test_a_dead_runner_stops_early(error, calls):
    seen = []
    with pytest.raises(SkillratchetError, match=str(error)):
        ledger(failing(error, lambda *run: not seen.append(run))).run(REQUESTS, "")
    assert len(seen) == calls


def test_an_overrun_counts_against_its_library():
    books = ledger(failing(Overrun("out of time")))
    [outcome] = books.run(REQUESTS[:1], "")
    assert (outcome.score, outcome.feedback, books.errors) == (0, "out of time", 0)
