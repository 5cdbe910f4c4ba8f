import json
from dataclasses import replace
from random import Random

import pytest

from dev_splits.errors import BadInput
from dev_splits.split import clusters, folds, read_split, split_tasks
from dev_splits.tasks import Rollout, Task
from evolve.stored import write_record

SEEDS = range(40)


def grouped(sizes):
    return [
        Task(f"{g}-{n}", f"{g} {n}", f"g{g}") for g, size in enumerate(sizes) for n in range(size)
    ]


def tangled(rng, count=80):
    """Some tasks share a group, some a text, and most neither."""
    return [
        Task(
            f"t{n}", f"text {rng.randrange(6 * count)}", rng.choice([None, f"g{rng.randrange(30)}"])
        )
        for n in range(count)
    ]


def assert_sound(split, tasks):
    keys = clusters(tasks)
    assert split.dev and split.held_out
    assert sorted(split.dev + split.held_out) == sorted(keys)
    assert not {keys[key] for key in split.dev} & {keys[key] for key in split.held_out}


def test_duplicates_join_groups():
    tasks = [
        Task("a", "Same  words", "One"),
        Task("b", "same words", "two"),
        Task("c", "other", "Two"),
        Task("d", "same words", files={"input": "differs"}),
    ]
    assert clusters(tasks) == dict.fromkeys("abc", "group:one") | {"d": "task:d"}


@pytest.mark.parametrize("seed", SEEDS)
def test_the_split_ignores_order_and_scores(seed):
    rng = Random(seed)
    tasks = tangled(rng)
    split = split_tasks(tasks, seed)
    assert_sound(split, tasks)
    scored = [replace(task, rollouts=(Rollout(score=rng.random()),)) for task in tasks]
    rng.shuffle(scored)
    assert split_tasks(scored, seed) == split
    assert split_tasks(tasks, seed, split) == split
    assert split_tasks(tasks, seed + 1).held_out != split.held_out


@pytest.mark.parametrize("seed", SEEDS)
def test_uneven_groups_come_close_to_three_to_one(seed):
    rng = Random(seed)
    tasks = grouped(rng.randint(4, 120) for _ in range(19))
    assert len(split_tasks(tasks, seed).held_out) / len(tasks) == pytest.approx(0.25, abs=0.04)


@pytest.mark.parametrize("sizes", [[1, 1, 1, 1], [500, 1, 1, 1], [9, 9, 9, 9]])
def test_no_side_is_empty(sizes):
    tasks = grouped(sizes)
    for split in [split_tasks(tasks, 0), *folds(tasks, 0, 4)]:
        assert_sound(split, tasks)


@pytest.mark.parametrize("seed", SEEDS)
def test_as_tasks_come_and_go_nothing_related_to_dev_is_held_out(seed):
    rng = Random(seed)
    universe = tangled(rng, 150)
    split, ever_dev, ever_held = None, [], set()
    for turn in range(5):
        tasks = rng.sample(universe, 70)
        split = split_tasks(tasks, seed + turn, split)
        assert_sound(split, tasks)
        dev, held_out = split.sides(tasks)
        for field in ("id", "group", "text"):
            seen = {getattr(task, field) for task in ever_dev} - {None}
            assert seen.isdisjoint(getattr(task, field) for task in held_out)
        assert ever_held.intersection(split.dev) == set(split.moved_to_dev)
        ever_dev += dev
        ever_held.update(split.held_out)


def test_unrelated_new_tasks_move_nothing(tmp_path):
    write_record(tmp_path / "split.json", first := split_tasks(grouped([3] * 12), 0))
    second = split_tasks(grouped([4] * 24), 1, read_split(tmp_path / "split.json"))
    write_record(tmp_path / "split.json", second)
    assert set(first.dev) < set(second.dev)
    assert set(first.held_out) < set(second.held_out)
    stored = json.loads((tmp_path / "split.json").read_bytes())
    assert (stored["format"], len(stored["dev"]), len(stored["held_out"])) == (1, 72, 24)


def test_a_task_that_bridges_the_sides_takes_its_cluster_to_dev():
    tasks = grouped([1] * 12)
    before = split_tasks(tasks, 0)
    dev, held_out = before.sides(tasks)
    bridge = Task("bridge", dev[0].text, held_out[0].group)
    after = split_tasks([*tasks, bridge], 0, before)
    assert after.moved_to_dev == (held_out[0].id,)
    assert set(after.dev) == {*before.dev, "bridge", held_out[0].id}
    with pytest.raises(BadInput, match="no held-out task"):
        split_tasks(dev, 0, before)


@pytest.mark.parametrize("seed", SEEDS)
def test_folds_hold_out_each_task_once(seed):
    tasks = tangled(Random(seed))
    splits = folds(tasks, seed, 2 + seed % 4)
    for split in splits:
        assert_sound(split, tasks)
    assert sorted(key for split in splits for key in split.held_out) == sorted(clusters(tasks))


def test_too_few_groups_and_a_damaged_file_are_bad_input(tmp_path):
    with pytest.raises(BadInput, match="too few tasks"):
        split_tasks(grouped([50, 50, 50]), 0)
    with pytest.raises(BadInput, match="at least 6"):
        folds(grouped([1] * 5), 0, 6)
    (tmp_path / "split.json").write_bytes(b'{"format": 2, "dev": [], "held_out": []}')
    with pytest.raises(BadInput, match=r"split\.json: .*format"):
        read_split(tmp_path / "split.json")
