from collections import Counter
from statistics import fmean

from dev_splits.example.generate import write_example
from dev_splits.files import read_tree
from dev_splits.load import load_tasks
from dev_splits.summary import summarise


def majority(task):
    answer, _ = Counter(rollout.answer for rollout in task.rollouts).most_common(1)[0]
    return next(rollout.score for rollout in task.rollouts if rollout.answer == answer)


def test_the_same_seed_gives_the_same_bytes(tmp_path):
    a, b, c = (
        read_tree(write_example(tmp_path / name, seed, tasks=10).parent)
        for name, seed in zip("abc", (1, 1, 2), strict=True)
    )
    assert a == b != c


def test_the_example_is_marked_synthetic_and_leaves_room_to_gain(tmp_path):
    path = write_example(tmp_path, seed=0)
    tasks = load_tasks(path)
    summary = summarise(tasks)
    assert load_tasks(path)[0].source.startswith("Synthetic")
    assert (summary.tasks, summary.groups, summary.rollouts, summary.unscored) == (
        400,
        100,
        4000,
        0,
    )
    assert 0.5 <= fmean(map(majority, tasks)) <= 0.6
    assert 0.8 <= summary.oracle <= 0.9
    assert any(len({r.answer for r in t.rollouts}) == 1 and not majority(t) for t in tasks)
