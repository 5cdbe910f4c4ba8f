import random

import pytest

from evolve.runner import Outcome
from skills_library.library import Edit
from tests.support.kinds import Toy, names, one_kind_a_round, skill, solved, toy_tasks

IDLE = [skill(f"idle-{n}") for n in range(6)]


def reason(lineage, name):
    return next(c.reason for c in lineage.candidates if name in c.edit.names)


@pytest.mark.parametrize("noise", [None, 0.1])
def test_useful_skills_are_kept_in_several_explained_versions(tmp_path, noise):
    toy = Toy(tmp_path, noise=noise)
    lineage = toy.grow(toy_tasks(120), one_kind_a_round, max_runs=2000)
    assert toy.kept() == ["fix-a", "fix-b", "fix-c"]
    assert lineage.runs == len(toy.calls) + len(toy.packages) <= 2000
    assert len(lineage.versions) >= 4
    [confirmed] = [v for v in lineage.versions[1:] if v.evidence.confirmatory]
    messages = {commit.id: commit.message for commit in toy.store.history("C")}
    for words in (
        "Prompted by failures on t",
        "(exploratory)",
        "Passed the gate",
        "(confirmatory)",
    ):
        assert words in messages[confirmed.commit]
    evidence = next(c.evidence for c in lineage.candidates if c.edit.names == ("fix-a",))
    assert evidence.effect.low < 0.25 * (1 - 2 * (noise or 0)) < evidence.effect.high
    assert evidence.tokens == skill("fix-a", "a").tokens
    assert sum(int(task[1:]) % 4 == 0 for task in evidence.fixed) > 0.8 * len(evidence.fixed)


@pytest.mark.parametrize(("count", "kinds"), [(12, "a"), (12, "ae"), (20, "ae"), (40, "aee")])
@pytest.mark.parametrize("seed", range(3))
def test_an_obviously_good_skill_is_kept_on_a_tiny_dev_set(tmp_path, count, kinds, seed):
    toy = Toy(tmp_path)
    lineage = toy.grow(toy_tasks(count, kinds), [skill("good", "a")], max_runs=2000, seed=seed)
    assert toy.kept() == ["good"]
    assert lineage.runs < 500
    assert "More budget would not help" in lineage.stopped


def test_of_overlapping_skills_only_the_widest_stays(tmp_path):
    toy = Toy(tmp_path, deterministic=True)
    twins = [skill("one", "a"), skill("two", "a"), skill("both", "ab"), skill("third", "c")]
    lineage = toy.grow(toy_tasks(120), twins, max_runs=1500)
    assert toy.kept() == ["both", "third"]
    assert {c.status for c in lineage.candidates if c.edit.names[0] in "one two"} == {"rejected"}


def test_a_rewrite_replaces_the_skill_that_an_earlier_round_added(tmp_path):
    toy = Toy(tmp_path)
    toy.grow(toy_tasks(80), lambda p: [skill("grows", "abc"[: p.round])], max_runs=2000)
    assert list(toy.store.read("C")) == [skill("grows", "abc")]


def test_a_merge_replaces_its_parts_and_a_harmful_skill_is_retired(tmp_path):
    def score(task, library):
        return 0.0 if "poison" in library and task.text[0] == "e" else solved(task, library)

    toy = Toy(tmp_path, score)
    edits = [Edit((skill("merged", "abc"),), ("x", "y")), Edit(retire=("poison",))]
    start = [skill("x", "a"), skill("y", "b"), skill("poison")]
    toy.grow(toy_tasks(80), edits, start, max_runs=1000)
    assert toy.kept() == ["merged"]


def test_skills_that_conflict_are_not_both_kept(tmp_path):
    def score(task, library):
        return 0.0 if "x" in library and "y" in library else solved(task, library)

    toy = Toy(tmp_path, score)
    toy.grow(toy_tasks(80), [skill("x", "a"), skill("y", "b"), *IDLE], max_runs=1500)
    assert toy.kept() in (["x"], ["y"])


def test_a_broad_weak_gain_in_fractional_scores_is_found(tmp_path):
    rng = random.Random(0)

    def score(task, library):
        level = random.Random(task.id).uniform(0.3, 0.8)
        return level + 0.04 * ("polish" in library) + rng.uniform(-0.1, 0.1)

    toy = Toy(tmp_path, score)
    toy.grow(toy_tasks(100), [*IDLE, skill("polish")], max_runs=2000)
    assert toy.kept() == ["polish"]


@pytest.mark.parametrize("crashes", [False, True])
def test_a_candidate_that_wrecks_its_runs_does_not_sink_the_others(tmp_path, crashes):
    def score(task, library):
        if "wreck" in library and crashes:
            raise KeyError("boom")
        return 0.0 if "wreck" in library else solved(task, library)

    toy = Toy(tmp_path, score)
    lineage = toy.grow(toy_tasks(80), [skill("wreck"), skill("good", "a"), *IDLE], max_runs=1000)
    assert toy.kept() == ["good"]
    assert ("boom" if crashes else "breaks more") in reason(lineage, "wreck")


def test_no_run_carries_more_than_the_cap(tmp_path):
    sizes = []

    def score(task, library):
        sizes.append(len(library))
        return solved(task, library)

    toy = Toy(tmp_path, score)
    good = [skill("small", "c"), skill("large", "a"), skill("middle", "b")]
    toy.grow(toy_tasks(140, "aaabbce"), [*good, *IDLE], max_runs=1500, max_skills=2)
    assert max(sizes) == 2
    assert toy.kept() == ["large", "middle"]


@pytest.mark.parametrize("declared", [True, False])
def test_a_deterministic_runner_is_hardly_asked_twice(tmp_path, declared):
    toy = Toy(tmp_path, deterministic=declared)
    toy.grow(toy_tasks(200), one_kind_a_round, max_runs=3000)
    assert sum(repeat > 0 for *_, repeat in toy.calls) <= 5 + 30 * (not declared)


def test_packages_show_winnable_failures_of_one_cause(tmp_path):
    def score(task, library):
        kind = task.text[0]
        return Outcome(solved(task, library), cause=kind, winnable=kind != "c", fired=("fix-a",))

    toy = Toy(tmp_path, score)
    lineage = toy.grow(toy_tasks(80), one_kind_a_round, max_runs=1000)
    causes = {tuple({f.outcome.cause for f in package.failures}) for package in toy.packages}
    assert causes == {("a",), ("b",)}
    assert any(t.edit.names == ("fix-a",) and t.fixed for t in toy.packages[-1].tried)
    fired = {c.edit.names[0]: c.evidence.fired for c in lineage.candidates}
    assert (fired["fix-a"], fired["fix-b"]) == (1, 0)


def test_a_candidate_that_changes_nothing_costs_no_run(tmp_path):
    toy, start = Toy(tmp_path), [skill("old", "a")]
    lineage = toy.grow(toy_tasks(80), start, start, max_runs=4000)
    assert len({library for _, library, _ in toy.calls}) == 1
    assert reason(lineage, "old") == "duplicate: it changes nothing"
    assert lineage.runs < 400
    assert "nothing new" in lineage.stopped


def test_the_greedy_rule_pays_a_pass_for_each_candidate(tmp_path):
    toy = Toy(tmp_path)
    stream = [skill("idle"), skill("one", "a"), skill("twin", "a"), skill("two", "b")]
    lineage = toy.grow(toy_tasks(40), stream, max_runs=2000, gate="greedy")
    assert [names(toy.store.read(v.commit)) for v in lineage.versions] == [
        [],
        ["one"],
        ["one", "two"],
    ]
    assert len(toy.calls) == 5 * 40
    assert lineage.risk is None
