import itertools
import random

import pytest

from dev_splits.errors import Paused, RunError, Waiting
from skills_library.library import Edit
from tests.support.kinds import Toy, one_kind_a_round, skill, solved, toy_tasks

TASKS = toy_tasks(60)


def test_workers_and_interruptions_change_nothing(tmp_path):
    calm = Toy(tmp_path / "calm", noise=0.1).grow(TASKS, one_kind_a_round, max_runs=900)
    calls = itertools.count(1)

    def interrupted(task, library):
        if next(calls) % 170 == 0:
            raise Paused("stop")
        return solved(task, library)

    toy, lineage, stops = Toy(tmp_path / "rough", interrupted, noise=0.1), None, 0
    while lineage is None:
        try:
            lineage = toy.grow(TASKS[::-1], one_kind_a_round, max_runs=900, workers=3)
        except Paused:
            stops += 1
    assert stops >= 4
    assert lineage == calm
    assert not toy.paid_twice()


def test_a_replay_is_free_and_meets_the_same_errors(tmp_path):
    rng, attempts = random.Random(0), itertools.count()

    def flaky(task, library):
        next(attempts)
        if rng.random() < 0.25 or task.id == "t7":
            raise RunError("503")
        return solved(task, library)

    toy = Toy(tmp_path, flaky)
    first = toy.grow(TASKS, one_kind_a_round, max_runs=1200)
    assert next(attempts) + len(toy.packages) == first.runs <= 1200
    assert first.errors > 100
    assert "fix-a" in toy.kept()
    toy.score = None
    assert toy.grow(TASKS, None, max_runs=1200) == first


def test_a_larger_budget_goes_on_from_the_smaller(tmp_path):
    toy = Toy(tmp_path, noise=0.05)
    short = toy.grow(TASKS, one_kind_a_round, max_runs=500)
    longer = toy.grow(TASKS, one_kind_a_round, max_runs=1500)
    assert longer.versions[: len(short.versions)] == short.versions
    assert short.runs < longer.runs == len(toy.calls) + len(toy.packages) <= 1500
    assert toy.kept() == ["fix-a", "fix-b", "fix-c"]
    assert not toy.paid_twice()
    assert toy.grow(TASKS, None, max_runs=500).versions == longer.versions


def test_an_inbox_gets_a_whole_round_of_jobs_at_once(tmp_path):
    toy, answered, waits = Toy(tmp_path), set(), 0

    def inbox(package):
        if (package.round, package.number) not in answered:
            raise Waiting("no reply yet")
        return one_kind_a_round(package)

    while True:
        try:
            toy.grow(TASKS, inbox, max_runs=900)
            break
        except Waiting:
            answered.update((package.round, package.number) for package in toy.packages)
            waits += 1
    assert waits == 3
    assert len(answered) > 20


@pytest.mark.parametrize(("gate", "budget", "least"), [("ratchet", 30, 40), ("greedy", 100, 121)])
def test_a_budget_too_small_is_refused_before_spending(tmp_path, gate, budget, least):
    toy = Toy(tmp_path)
    with pytest.raises(Paused, match=f"at least {least}"):
        toy.grow(TASKS, [skill("good", "a")], max_runs=budget, gate=gate)
    assert not toy.calls
    assert toy.grow(TASKS, [skill("good", "a")], max_runs=least, gate=gate).runs <= least


@pytest.mark.parametrize("seed", range(16))
def test_any_shape_of_run_keeps_to_its_budget_and_caps_and_replays(tmp_path, seed):
    rng = random.Random(seed)
    tasks = toy_tasks(
        rng.choice([1, 2, 5, 13, 70]), rng.choice(["e", "a", "abce"]), rng.choice([1, 4])
    )
    toy = Toy(tmp_path, noise=rng.choice([None, 0.3]))
    every = rng.choice([1, 3, 99, 99])
    toy.settled = lambda task: int(task.id[1:]) % every == every - 1

    def propose(package):
        own = random.Random(f"{seed} {package.round} {package.number}")
        put = tuple(
            skill(name, own.choice("abcx")) for name in own.sample("pqrst", own.randrange(3))
        )
        return [Edit(put, tuple(own.sample("pqrst", own.randrange(2))))]

    start, cap = [skill("p"), skill("q", "a")][: rng.randrange(3)], rng.choice([1, 3])
    settings = {"start": start, "max_skills": cap, "gate": rng.choice(["ratchet"] * 3 + ["greedy"])}
    for budget in (150, 150 + rng.choice([1, 45, 400])):
        lineage = toy.grow(tasks, propose, max_runs=budget, **settings)
        assert lineage.runs == len(toy.calls) + len(toy.packages) <= budget
        assert toy.grow(tasks, None, max_runs=budget, **settings) == lineage
        assert len(toy.kept()) <= max(cap, len(start))
        assert toy.store.resolve("C") == lineage.versions[-1].commit


def test_a_larger_budget_screens_on_after_the_proposer_ran_dry(tmp_path):
    toy, stream = Toy(tmp_path, noise=0.1), [skill("good", "a"), skill("better", "ab")]
    short = toy.grow(toy_tasks(400), stream, max_runs=1700)
    assert "nothing new" in short.stopped
    assert toy.grow(toy_tasks(400), stream, max_runs=6000).runs > short.runs
