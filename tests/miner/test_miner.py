import random
from dataclasses import replace

import pytest

from dev_splits.tasks import Rollout, Task
from evolve.miner.miner import Miner
from evolve.package import Package, Tried
from harness.cache import Cache
from harness.case import blind, labels
from harness.checks import CheckRunner
from harness.checks_only import ChecksOnly
from skills_library.library import Library

SEED = 3


@pytest.fixture(scope="module")
def checks(tmp_path_factory):
    with CheckRunner(Cache(tmp_path_factory.mktemp("miner") / "cache.sqlite")) as runner:
        yield runner


@pytest.fixture
def method(checks):
    return ChecksOnly(checks, "select")


def package(tasks, library=None, tried=()):
    return Package(library or Library(), failures=(), tried=tuple(tried), open_tasks=tuple(tasks))


def mine(method, tasks, **options):
    return Miner(method, SEED)(package(tasks, **options))


def names(edits):
    return [name for edit in edits for name in edit.names]


def pool(number, wrong="hunch", right="tally", *, text="Pick one.", group=None):
    """Two rollouts agree on a wrong answer. Only a word of the trajectory tells them apart."""
    good, bad = random.Random(number).sample(["red", "tan", "sky"], 2)
    rollouts = (
        Rollout(bad, trajectory=wrong, score=0),
        Rollout(bad, trajectory=wrong, score=0),
        Rollout(good, trajectory=right, score=1),
    )
    return Task(f"t{number}", f"{text} {number}", group or f"g{number}", rollouts=rollouts)


def easy(number, **options):
    task = pool(number, **options)
    return replace(task, rollouts=tuple(replace(r, score=1 - r.score) for r in task.rollouts))


def two_faults():
    return [pool(n, "hunch", "plain") for n in range(9)] + [
        *(pool(n, "stale", "plain") for n in range(10, 16)),
        *(easy(n, wrong="plain", right="other") for n in range(20, 24)),
        *(easy(n, wrong="other", right="plain") for n in range(30, 50)),
    ]


def total(method, tasks, library):
    bases = {task.id: method(blind(task, SEED), library).base for task in tasks}
    return sum(task.rollouts[labels(task, SEED)[bases[task.id]]].score for task in tasks)


def test_distinct_faults_give_one_skill_each_and_the_counts_are_those_of_the_real_vote(method):
    tasks = two_faults()
    edits = mine(method, tasks)
    assert names(edits) == ["doubt-hunch-in-trajectory", "doubt-stale-in-trajectory"]
    assert "fixes 9 and breaks 0" in edits[0].rationale
    assert "fixes 6 and breaks 0" in edits[1].rationale
    before = total(method, tasks, Library())
    assert total(method, tasks, Library().edited(edits[0])) == before + 9
    assert total(method, tasks, Library().edited(*edits)) == before + 15


def test_what_the_library_already_fixes_is_not_proposed_again(method):
    tasks = [pool(n) for n in range(12)]
    (edit,) = mine(method, tasks)
    assert mine(method, tasks, library=Library().edited(edit)) == []


def test_a_tried_rule_is_skipped_by_the_same_miner(method):
    miner, tasks = Miner(method, SEED), two_faults()
    first = miner(package(tasks))[0]
    later = names(miner(package(tasks, tried=[Tried(first, "rejected")])))
    assert first.names[0] not in later
    assert "doubt-stale-in-trajectory" in later


def test_a_rule_can_depend_on_a_word_of_the_task(method):
    tasks = [pool(n, text="Pick the cheapest.") for n in range(12)]
    tasks += [easy(n, text="Pick the dearest.") for n in range(20, 40)]
    (edit,) = mine(method, tasks)
    assert edit.put[0].description.startswith('When the task says "cheapest"')
    assert total(method, tasks, Library().edited(edit)) == len(tasks)


def test_a_pattern_confined_to_few_groups_is_not_general(method):
    assert mine(method, [pool(n, group=f"g{n % 3}") for n in range(60)]) == []


def test_a_tasks_own_words_and_numbers_are_never_used(method):
    tasks = [pool(n, "plain zorba 4711", "plain 1234 quexl", group="one") for n in range(30)]
    tasks += [easy(n, wrong="plain", right="plain") for n in range(40, 60)]
    assert mine(method, tasks) == []


def test_coin_flips_seldom_give_a_rule(method):
    def noise(seed):
        rng = random.Random(seed)
        words = ["".join(rng.choices("abcdef", k=4)) for _ in range(30)]
        for n in range(60):
            rollouts = tuple(
                Rollout(answer, trajectory=rng.choice(words), score=rng.randint(0, 1))
                for answer in ("red", "red", "tan")
            )
            yield Task(f"t{n}", f"{rng.choice(words)} {n}", rollouts=rollouts)

    assert sum(len(mine(method, noise(seed))) for seed in range(10)) <= 10


def test_system_names_and_task_order_change_nothing(method):
    tasks = two_faults()
    named = [
        replace(task, rollouts=tuple(replace(r, system=f"s{r.score}") for r in task.rollouts))
        for task in reversed(tasks)
    ]
    assert mine(method, named) == mine(method, tasks)


def unanimous(number):
    rollouts = (Rollout(f"EUR {number}.5", trajectory="as printed", score=0),) * 3
    return Task(f"u{number}", f"Sum {number}", reference=f"EUR {number},500", rollouts=rollouts)


def test_a_systematic_slip_is_corrected_even_where_all_agree(checks, method):
    tasks = [unanimous(n) for n in range(1, 9)]
    tasks += [
        Task(f"r{n}", f"Sum {n}", rollouts=(Rollout(f"EUR {n}.5", trajectory="as", score=1),))
        for n in range(11, 30)
    ]
    revising = ChecksOnly(checks, "revise")
    library = Library().edited(*mine(revising, tasks))
    assert [skill.name for skill in library] == ["correct-printed-in-trajectory"]
    assert revising(blind(unanimous(42), SEED), library).changes == {"answer.txt": b"EUR 42500"}
    assert mine(method, tasks) == []


def test_uneven_unscored_fractional_and_trajectory_only_pools(method):
    tasks = [
        Task(
            f"t{n}",
            f"Do {n}",
            rollouts=(
                *[Rollout(trajectory="tests failed", score=0.25)] * (2 + n % 3),
                Rollout(trajectory="tests passed", score=0.75),
                *[Rollout(trajectory="tests halted"), Rollout()][: n % 3],
            ),
        )
        for n in range(30)
    ]
    odd = [Task("bare", "No pool"), Task("raw", "Ungraded", rollouts=(Rollout("a"),))]
    library = Library().edited(*mine(method, tasks + odd))
    assert total(method, tasks, library) == 0.75 * len(tasks)
    assert mine(method, odd) == []


def test_hints_are_the_signals_with_their_counts(method):
    hints = Miner(method, SEED, per_round=1).hints(package(two_faults()))
    assert hints == [
        'Doubt a rollout whose trajectory contains "hunch": on the tasks it was mined from, '
        "this fixes 9 and breaks 0, with a gain in 9 groups."
    ]
