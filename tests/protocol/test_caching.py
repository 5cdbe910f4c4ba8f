import pytest

from harness.agents.cached import CachedAgent
from harness.agents.job import Played
from harness.cache import Cache
from harness.record import ToolCall
from tests.support.protocol import (
    Scripted,
    claims,
    pool,
    pool_of_files,
    report,
    ruling,
    skill,
    step,
    verdict,
)

EVERYONE = ["adjudicator", "challenger", "claims", "resolver", "reviser"]
FINDING = {"rollout": "r01", "verdict": "doubts", "value": "other"}


def challenger(job):
    """One skill makes it take a detour to the same verdict, and another changes its mind."""
    outputs = ["a detour"] * ("detour" in job.prompt) + ["the total is 12"]
    calls = [
        ToolCall(id=f"t{n}", tool="read", arguments="{}", output=output)
        for n, output in enumerate(outputs, 1)
    ]
    outcome = "overturned" if "overturn it" in job.prompt else "upheld"
    return Played(report(verdict((calls[-1].id, "is 12"), outcome=outcome)), tuple(calls))


@pytest.fixture
def played(verify, tmp_path):
    """The roles that are really played for a case, after one run with the skill `first`."""
    scripted = Scripted(
        claims=claims(total={"12": ["r01"], "13": ["r02"]}),
        challenger=challenger,
        adjudicator=ruling(plan=[step("Write 12.", "C1")]),
    )
    agent = CachedAgent(scripted, Cache())
    reports = pool_of_files(tmp_path, {"a.md": b"12 " * 400}, {"a.md": b"13 " * 400})

    def run(*skills, case=reports, **options):
        scripted.jobs.clear()
        verify(agent, case, skill("always"), *skills, **options)
        return scripted.roles

    assert run(challenging("first")) == EVERYONE
    return run


def challenging(body, **more):
    return skill("doubt", "challenge", body, applies_to="*.md", **more)


def test_the_same_run_and_its_select_twin_cost_nothing(played):
    assert played(challenging("first")) == []
    assert played(challenging("first"), mode="select") == []


def test_a_repeat_draws_every_stage_afresh(played):
    assert played(challenging("first"), repeat=1) == EVERYONE


def test_a_challenge_skill_repeats_nothing_upstream_or_beside_it(played):
    assert played(challenging("overturn it")) == ["adjudicator", "challenger", "reviser"]


@pytest.mark.parametrize(
    "changed", [challenging("detour"), challenging("x " * 9000), challenging("y", prints=[FINDING])]
)
def test_an_unchanged_record_repeats_nothing_downstream(played, changed):
    assert played(changed) == ["challenger"]


def test_a_task_where_the_skill_does_not_mount_costs_nothing(played):
    assert played(challenging("first"), case=pool("12", "13"))
    assert played(challenging("overturn it"), case=pool("12", "13")) == []


def test_a_revise_skill_repeats_only_the_revision(played):
    assert played(challenging("first"), skill("neat", "revise")) == ["reviser"]
