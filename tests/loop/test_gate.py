import random

import numpy as np
import pytest

from evolve.selection.power import detectable, sign_flip_p
from tests.support.kinds import Toy, one_kind_a_round, skill, toy_tasks


@pytest.mark.parametrize(
    ("totals", "p"),
    [
        ([], 1),
        ([0, 0], 1),
        ([1, 1, 1, 0], 1 / 8),
        ([3, 2, -1], 2 / 8),
        ([-1, -1], 1),
        ([1, -1], 3 / 4),
    ],
)
def test_sign_flips_are_counted_exactly(totals, p):
    assert sign_flip_p(totals, np.random.default_rng(0)) == p


@pytest.mark.parametrize("groups", [6, 40])
def test_the_test_holds_its_level_on_uneven_groups(groups):
    rng = np.random.default_rng(0)
    sizes = rng.pareto(1, groups) + 1
    ps = np.array([sign_flip_p(rng.normal(size=groups) * sizes, rng) for _ in range(400)])
    assert 0.05 < np.mean(ps <= 0.1) < 0.13


def test_more_tasks_detect_smaller_gains_and_few_groups_detect_none():
    assert detectable(1000, 1, 1, 0.09, 0.2) < detectable(100, 1, 1, 0.09, 0.2) < 1
    assert detectable(300, 1, 100, 0.09, 0) == 1


def test_luck_that_lasts_rarely_passes_the_gate(tmp_path):
    """Each skill re-rolls a third of the tasks for good, so reruns would confirm its luck."""

    def score(task, library):
        rolls = (random.Random(f"{task.id} {own.name}") for own in library)
        last = [random.Random(task.id), *(roll for roll in rolls if roll.random() < 1 / 3)][-1]
        return float(last.random() < 0.5)

    lineages = [
        Toy(tmp_path, score, deterministic=True).grow(
            toy_tasks(60), [skill(f"s{seed}-{n}") for n in range(8)], max_runs=390, seed=seed
        )
        for seed in range(30)
    ]
    assert sum(lineage.promising is not None for lineage in lineages) > 10
    assert sum(len(lineage.versions) > 1 for lineage in lineages) <= 3


def test_no_sealed_group_reaches_a_proposer_or_carries_a_mere_candidate(tmp_path):
    toy, tasks = Toy(tmp_path, noise=0.1), toy_tasks(120, group_size=4)
    lineage = toy.grow(tasks, one_kind_a_round, max_runs=2000)
    confirmed = next(v for v in lineage.versions[1:] if v.evidence.confirmatory)
    before = [package for package in toy.packages if package.round <= confirmed.round]
    seen = {task.group for package in before for task in package.open_tasks}
    sealed = {task.id for task in tasks if task.group not in seen}
    assert len(sealed) == 60
    assert set(confirmed.evidence.fixed) <= sealed
    assert not sealed & {failure.task.id for package in before for failure in package.open_failures}
    early = toy.calls[: confirmed.runs - len(before)]
    assert not sealed & {task for task, *_ in early}


def test_too_few_groups_leave_the_guess_promising(tmp_path):
    toy = Toy(tmp_path)
    lineage = toy.grow(toy_tasks(60, group_size=20), [skill("good", "a")], max_runs=600)
    assert "No gain can be confirmed" in lineage.forecast
    assert (toy.kept(), toy.kept("C-promising")) == ([], ["good"])
    assert lineage.promising == toy.store.resolve("C-promising")
    assert [candidate.status for candidate in lineage.candidates] == ["promising"]
    assert "promising, not proven" in lineage.stopped


@pytest.mark.parametrize(("former", "kept"), [(80, []), (40, ["good"])])
def test_only_new_tasks_testify_for_a_continued_lineage(tmp_path, former, kept):
    toy, tasks = Toy(tmp_path), toy_tasks(80)
    opened = frozenset(task.id for task in tasks[:former])
    lineage = toy.grow(tasks, [skill("good", "a")], max_runs=600, opened=opened)
    assert toy.kept() == kept
    assert all(opened.isdisjoint(version.evidence.fixed) for version in lineage.versions[1:])
