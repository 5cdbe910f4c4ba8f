"""The paper's example over HTTP with real tools. The model knows only what it is sent."""

import json
import re
import threading

import pytest

from dev_splits.files import write_tree
from dev_splits.tasks import Rollout, Task
from harness.agents.tool_loop import ToolLoop
from harness.case import blind
from harness.method import delivered
from harness.protocol.estimate import Estimate, estimate
from harness.protocol.settings import ProtocolSettings
from harness.protocol.veriharness import VeriHarness
from harness.record import Record
from skills_library.library import Library
from tests.support.model_server import ModelServer, Say
from tests.support.protocol import claims, report, ruling, step, verdict

FILLER = "Nothing in this line bears on revenue.\n"
LONG = FILLER * 500  # too long for a prompt, so that only tools can tell
SECRETS = ("0.8125", "0.1875", "golden-reference", "system-north", "grader-note", "task-771")
FIND_CURRENT = """
import re
history = open("workspace/history.log").read()
current = re.search(r"(\\S+) supersedes", history)[1]
print(current, "is current:", re.search(r"revenue: \\S+", open("workspace/" + current).read())[0])
"""


def memo(amount, currency="USD"):
    return f"# Revenue\n\nFY2025 revenue was {currency} {amount}.\n\n{FILLER * 20}".encode()


def example(folder, current="final.md", currency="EUR"):
    older = {"final.md": "draft.md", "draft.md": "final.md"}[current]
    inputs = {
        "draft.md": f"{LONG}revenue: 100m\n",
        "final.md": f"{LONG}revenue: 120m\n",
        "history.log": f"{LONG}{current} supersedes {older}\n",
        "metadata.txt": f"{LONG}currency: {currency}\n",
    }
    rollouts = []
    for number, amount in enumerate(["100m", "100m", "120m", "100m"]):
        made = folder / f"system-north-{number}"
        write_tree(made, {"memo.md": memo(amount), "chart.svg": b"<svg/>"})
        score = 0.8125 if amount == "120m" else 0.1875
        rollouts.append(
            Rollout(None, made, score=score, feedback="grader-note", system="system-north")
        )
    text = "Write a memo giving FY2025 revenue from the current financial report."
    task = Task("task-771", text, files=inputs, reference="golden-reference", rollouts=(*rollouts,))
    return blind(task, seed=0)


def role_of(seen):
    return (re.findall(r"Your role: (\w+)\.", seen.system) or ["claims"])[0]


class Model:
    def __init__(self):
        self.both_investigating = threading.Barrier(2, timeout=20)

    def __call__(self, seen):
        return getattr(self, role_of(seen))(seen)

    def stated(self, seen):
        shown = re.findall(r"## (r[\d, r]+).*?revenue was (\w+) (\w+)\.", seen.text, re.DOTALL)
        return [(re.findall(r"r\d+", labels), unit, amount) for labels, unit, amount in shown]

    def claims(self, seen):
        stated = self.stated(seen)
        everyone = [label for labels, _, _ in stated for label in labels]
        amounts = {amount: labels for labels, _, amount in stated}
        return claims(revenue=amounts, currency={stated[0][1]: everyone})

    def resolver(self, seen):
        if seen.step == 0:
            self.both_investigating.wait()
            return Say("resolver-thought", calls=[("list", {"path": "workspace"})])
        if seen.step == 1:
            return Say.call("python", code=FIND_CURRENT)
        found = re.search(r"\S+ is current: revenue: (\w+)", seen.results[-1])
        wrong = [x for labels, _, amount in self.stated(seen) if amount != found[1] for x in labels]
        return report(
            verdict(("t2", found[0]), claim="revenue", value=found[1], contradicted=wrong)
        )

    def challenger(self, seen):
        if seen.step == 0:
            self.both_investigating.wait()
            search = {"pattern": "currency:", "path": "workspace"}
            return Say("challenger-thought", calls=[("search", search)])
        found = re.search(r"currency: (\w+)", seen.results[-1])
        outcome = "upheld" if found[1] == self.stated(seen)[0][1] else "overturned"
        return report(verdict(("t1", found[0]), claim="currency", outcome=outcome, value=found[1]))

    def adjudicator(self, seen):
        pattern = r"Verdict (\w+): (\w+)\n.*?\nvalue: (\w+)"
        found = {name: rest for name, *rest in re.findall(pattern, seen.text, re.DOTALL)}
        labels, unit, _ = next(s for s in self.stated(seen) if s[2] == found["R1"][1])
        outcome, right = found["C1"]
        change = step(f"Replace {unit} with {right}.", "C1", file="memo.md")
        return ruling(labels[0], plan=[change] if outcome == "overturned" else [])

    def reviser(self, seen):
        if seen.step:
            return {"summary": "Corrected the currency."}
        old, new = re.search(r"Replace (\w+) with (\w+)\.", seen.text).groups()
        edit = f"open('out/memo.md', 'w').write(text.replace({old!r}, {new!r}))"
        return Say.call("python", code=f"text = open('out/memo.md').read()\n{edit}")


def run(case, checks):
    with ModelServer(Model()) as server:
        return VeriHarness(ToolLoop(server.model()), checks)(case, Library()), server.requests


@pytest.fixture(scope="module")
def worked(tmp_path_factory, checks):
    case = example(tmp_path_factory.mktemp("example"))
    return case, *run(case, checks)


def sent_to(role, requests):
    return "\n".join(json.dumps(seen.body) for seen in requests if role_of(seen) == role)


def test_the_delivered_file_is_corrected_and_the_base_is_untouched(worked):
    case, record, _ = worked
    assert delivered(case, record) == {"memo.md": memo("120m", "EUR"), "chart.svg": b"<svg/>"}
    assert list(record.changes) == ["memo.md"]
    assert case.attempt(record.base).artifact()["memo.md"] == memo("120m")


def test_the_record_links_each_claim_to_its_check_evidence_and_verdict(worked):
    _, record, _ = worked
    assert {claim.name for claim in record.claims if claim.entropy} == {"revenue"}
    assert [(v.id, v.claim, v.outcome, v.value, v.supported) for v in record.verdicts] == [
        ("R1", "revenue", "upheld", "120m", True),
        ("C1", "currency", "overturned", "EUR", True),
    ]
    resolver = next(stage for stage in record.stages if stage.role == "resolver")
    (call,) = (c for c in resolver.calls if c.id == resolver.verdicts[0].evidence[0].source)
    assert call.tool == "python"
    assert "final.md is current: revenue: 120m" in call.output
    assert [(s.rests_on, s.supported) for s in record.adjudication.plan] == [(("C1",), True)]
    assert Record.model_validate_json(record.model_dump_json()) == record


def test_other_evidence_gives_another_delivery(tmp_path, checks):
    case = example(tmp_path, current="draft.md", currency="USD")
    record, requests = run(case, checks)
    assert delivered(case, record)["memo.md"] == memo("100m")
    assert not sent_to("reviser", requests)


def test_neither_investigator_saw_the_other(worked):
    resolver, challenger = (sent_to(role, worked[2]) for role in ("resolver", "challenger"))
    for trace in ("resolver-thought", "final.md is current"):
        assert trace in resolver
        assert trace not in challenger
    for trace in ("challenger-thought", "EUR"):
        assert trace in challenger
        assert trace not in resolver


def test_the_adjudicator_has_both_records_and_neither_history(worked):
    sent = sent_to("adjudicator", worked[2])
    assert "final.md is current" in sent
    assert "currency: EUR" in sent
    assert "-thought" not in sent


def test_no_request_held_a_score_reference_or_system_name(worked):
    sent = "\n".join(json.dumps(seen.body) for seen in worked[2])
    assert "FY2025" in sent
    assert [secret for secret in SECRETS if secret in sent] == []


def test_the_estimate_names_the_roles_that_ran_and_does_not_fall_short(worked):
    case, record, requests = worked
    expected = estimate(case, Library(), ProtocolSettings())
    total = sum(expected.values(), Estimate())
    assert list(expected) == [stage.role for stage in record.stages]
    assert total.calls >= len(requests)
    assert total.input_tokens >= sum(len(seen.text) // 4 for seen in requests)
