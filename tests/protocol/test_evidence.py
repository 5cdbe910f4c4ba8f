import pytest

from harness.agents.job import Played
from harness.record import ToolCall
from tests.support.protocol import Scripted, pool, report, ruling, skill, step, verdict

CALLS = (
    ToolCall(id="t1", tool="list", arguments="{}", output="an uncited detour"),
    ToolCall(id="t2", tool="python", arguments="print(5 + 7)", output="Sum  is 12\nof 2 rows"),
)
FINDING = {"rollout": "r02", "verdict": "refutes", "evidence": '5 + 7 is "12"'}


@pytest.mark.parametrize(
    ("cited", "supported"),
    [
        ([("t2", "sum is 12")], True),
        ([("t2", "Sum is ... 2 rows")], True),
        ([("f1", '5 + 7 is "12"')], True),
        ([("workspace/data.txt", "total: 12")], True),
        ([("t9", "sum is 12"), ("t2", "sum is 12")], True),
        ([], False),
        ([("t9", "sum is 12")], False),
        ([("t1", "sum is 12")], False),
        ([("t2", "sum is 13")], False),
        ([("t2", "print(5 + 7)")], False),
        ([("t2", " ")], False),
        ([("f2", "5 + 7")], False),
        ([("workspace/data.txt", "total: 13")], False),
        ([("rollouts/r01/deliverables/answer.txt", "12")], False),
    ],
)
def test_a_verdict_is_supported_only_by_what_its_source_holds(verify, cited, supported):
    agent = Scripted(resolver=Played(report(verdict(*cited)), CALLS))
    record = verify(agent, pool("12", "13"), skill("sums", "resolve", prints=[FINDING]))
    assert record.verdicts[0].supported is supported
    assert ("R1: upheld, UNSUPPORTED" in agent.job("adjudicator").prompt) is not supported


def test_the_adjudicator_sees_cited_calls_and_how_far_to_trust_them(verify):
    reply = report(verdict(("t2", "is 12")))
    agent = Scripted(resolver=Played(reply, CALLS, cut_short=True, observed=False))
    verify(agent, pool("12", "13"))
    seen = agent.seen_by("adjudicator")
    assert "print(5 + 7)" in seen
    assert "detour" not in seen
    assert "were not observed" in seen
    assert "ended this work early" in seen


def test_the_adjudicators_own_verdicts_and_steps_need_support_too(verify):
    own = [verdict(("t2", "is 12")), verdict(("t3", "is 12"))]
    plan = [step("one", "A1"), step("two", "A2"), step("three", "R9"), step("four")]
    agent = Scripted(adjudicator=Played(ruling(verdicts=own, plan=plan), CALLS))
    record = verify(agent, pool("11", "13"))
    assert [(v.id, v.supported) for v in record.verdicts] == [("A1", True), ("A2", False)]
    assert [s.supported for s in record.adjudication.plan] == [True, False, False, False]
    assert agent.job("reviser").prompt.count("Step 2, UNSUPPORTED") == 1


def test_an_unresolved_claim_keeps_both_readings(verify):
    left = {"claim": "period", "readings": ["fiscal", "calendar"], "reason": "Not stated."}
    agent = Scripted(adjudicator=ruling(unresolved=[left], plan=[step()]))
    record = verify(agent, pool("12", "13"))
    assert record.unresolved == ("period: 'fiscal' or 'calendar'",)
    assert "fiscal\nor: calendar" in agent.job("reviser").prompt


@pytest.mark.parametrize("settled_later", [False, True])
def test_a_dispute_left_open_stays_on_record_until_someone_settles_it(verify, settled_later):
    cited = ("workspace/data.txt", "total")
    undecided = verdict(cited, outcome="unresolved", value=None, contradicted=["r03"])
    own = [verdict(cited)] if settled_later else []
    agent = Scripted(resolver=report(undecided), adjudicator=ruling(verdicts=own))
    record = verify(agent, pool("12", "13", "14"))
    assert record.unresolved == (() if settled_later else ("answer: '12' or '13'",))
