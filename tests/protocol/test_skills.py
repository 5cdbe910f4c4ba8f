import pytest

from harness.agents.job import Played
from harness.checks_only import NAME as CHECKS_ONLY
from skills_library.skill import Skill
from tests.support.protocol import Scripted, pool, report, ruling, skill, step

ROLES = {
    "resolve": "resolver",
    "challenge": "challenger",
    "adjudicate": "adjudicator",
    "revise": "reviser",
}


def says(rollout, verdict):
    return {"rollout": rollout, "verdict": verdict, "evidence": "what-the-check-saw"}


@pytest.mark.parametrize("phase", ROLES)
def test_a_skill_and_its_findings_reach_only_its_phase(verify, phase):
    agent = Scripted(adjudicator=ruling(plan=[step()]))
    advice = skill("only", phase, "the-advice", prints=[says("r01", "doubts")])
    record = verify(agent, pool("12", "13"), advice)
    for text in ("the-advice", "what-the-check-saw"):
        assert [role for role in agent.roles if text in agent.seen_by(role)] == [ROLES[phase]]
    assert [stage.role for stage in record.stages if stage.skills_read] == [ROLES[phase]]
    assert record.skills_used == ("only",)


def test_skills_mount_by_file_type(verify):
    skills = [skill("sheets", applies_to="*.xlsx"), skill("texts", applies_to="*.txt")]
    assert verify(Scripted(), pool("12", "13"), *skills).skills_used == ("texts",)


def test_a_large_library_is_offered_by_description_and_read_on_demand(verify):
    skills = [skill(f"skill-{n}", body=f"advice-{n} " * 300) for n in range(8)]
    opened = ("skills/skill-3/SKILL.md", "workspace/data.txt")
    agent = Scripted(resolver=Played(report(), opened=opened))
    record = verify(agent, pool("12", "13"), *skills)
    job = agent.job("resolver")
    assert "skills/skill-3/SKILL.md: About skill-3." in job.prompt
    assert "advice-3" not in job.prompt
    assert b"advice-3" in job.files["skills/skill-3/SKILL.md"]
    assert len(record.stages[0].skills_offered) == 8
    assert record.stages[0].skills_read == record.skills_used == ("skill-3",)


def test_a_checks_values_can_dissolve_a_dispute(verify):
    same = [{"rollout": label, "value": "3 rows"} for label in ("r01", "r02")]
    agent = Scripted()
    verify(agent, pool("SELECT a", "SELECT (a)"), skill("run", "resolve", prints=same))
    assert agent.roles == ["adjudicator", "challenger"]


def test_a_broken_check_is_on_record_and_settles_nothing(verify):
    broken = Skill("broken", "Fails.", "Fails.", {"scripts/check.py": b"1 / 0"})
    good = skill("good", prints=[says("r01", "supports")])
    record = verify(Scripted(), pool("12", "13"), broken, good, skip_settled=True)
    assert record.method == "veriharness"
    assert "ZeroDivisionError" in record.check_errors["broken"]


@pytest.mark.parametrize(
    ("answers", "findings", "settled"),
    [
        (("12", "13"), [says("r01", "supports")], True),
        (("12", "13", "13"), [says("r02", "refutes"), says("r03", "refutes")], True),
        (("12", "12"), [says("r01", "supports")], True),
        (("12", "12"), [], False),
        (("12", "12", "13"), [says("r03", "doubts")], False),
        (("12", "12", "13", "14"), [says("r03", "refutes")], False),
        (("12", "12", "13"), [says("r01", "supports"), says("r03", "supports")], False),
        (("12", "12"), [says("r01", "supports"), says("r02", "doubts")], False),
        (("12", "13"), [says("r01", "refutes"), says("r02", "refutes")], False),
    ],
)
def test_the_model_is_skipped_only_where_checks_settle_the_task(verify, answers, findings, settled):
    agent, check = Scripted(), skill("check", prints=findings)
    record = verify(agent, pool(*answers), check, skip_settled=True)
    assert (record.method == CHECKS_ONLY, not agent.jobs, record.base) == (settled, settled, "r01")
    assert verify(agent, pool(*answers), check).method == "veriharness"


def test_agreement_alone_settles_a_selection(verify):
    agent = Scripted()
    assert verify(agent, pool("12", "12.0"), mode="select", skip_settled=True).method == CHECKS_ONLY
    assert not agent.jobs
