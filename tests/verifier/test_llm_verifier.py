"""LLM-as-a-Verifier against a scripted server."""

import threading
from dataclasses import replace
from itertools import pairwise

import pytest

from dev_splits.errors import BadInput, RunError
from dev_splits.tasks import Rollout, Task
from harness.case import blind
from harness.verifier.dossier import IN_PART, shortened
from harness.verifier.method import SAMPLED, LlmVerifier, estimate
from harness.verifier.progress import steps_of, track
from harness.verifier.settings import VerifierSettings
from skills_library.library import Library
from skills_library.skill import Skill
from tests.support.judge import judge, pool, scored, sections, stated_worth
from tests.support.model_server import ModelServer, Say
from tests.support.small_model import small_model  # noqa: F401

NO_SKILLS = Library()
ONE = VerifierSettings(criteria=("Is it right?",))
PNG = b"\x89PNG\r\n\x1a\n"


def case_of(*worths):
    return blind(pool(*(f"worth {worth}" for worth in worths)), 0)


def verified(case, settings=ONE, script=None, library=NO_SKILLS, **model):
    with ModelServer(script or judge(stated_worth)) as server:
        return LlmVerifier(server.model(**model), settings)(case, library), server.requests


def test_the_exact_schedule_makes_every_call_even_for_twins():
    case = case_of(0.2, 0.2, 0.2, 0.9, 0.4)
    settings = VerifierSettings(repeats=3, criteria=("x", "y"), exact_schedule=True)
    record, requests = verified(case, settings)
    assert len(record.bouts) == 5 + 2 * 3 + 1
    assert len(requests) == 12 * 3 * 2 == estimate(case, NO_SKILLS, settings).calls
    assert case.attempt(record.base).answer == "worth 0.9"


def test_twins_and_settled_pairs_are_judged_once_in_each_slot():
    case = case_of(0.2, 0.2, 0.2, 0.9, 0.5)
    record, requests = verified(case)
    assert len(requests) == 3 * 2
    assert case.attempt(record.base).answer == "worth 0.9"
    assert len(record.ranking) == 5
    assert len(set(record.ranking.values())) == 3


def test_a_pool_of_twins_costs_nothing():
    record, requests = verified(case_of(0.5, 0.5))
    assert (record.base, requests) == ("r01", [])


def test_scores_part_what_the_letters_cannot():
    case = case_of(0.52, 0.53)
    fine, _ = verified(case)
    coarse, _ = verified(case, script=judge(stated_worth, logprobs=False))
    assert case.attempt(fine.base).answer == "worth 0.53"
    assert sorted(fine.bouts[0].scores) == pytest.approx([0.52, 0.53])
    assert len(set(coarse.ranking.values())) == 1
    assert (coarse.method, coarse.notes) == ("llm-verifier (sampled scores)", (SAMPLED,))


def test_slot_bias_cancels_and_a_close_pair_is_repeated():
    def biased(seen):
        first, second = (
            stated_worth(sections(seen)[f"{n} attempt"], "") for n in ("First", "Second")
        )
        return scored(first=first + 0.2, second=second)

    record, requests = verified(case_of(0.5, 0.55), replace(ONE, repeats=5), biased)
    assert len(requests) == 5
    even, _ = verified(case_of(0.5, 0.55), ONE, biased)
    assert sorted(even.bouts[0].scores) == pytest.approx([0.6, 0.65])
    assert record.bouts[0].calls == 5


@pytest.mark.parametrize(
    "reply",
    ["The first is better.", '{"analysis": "", "first": "The", "second": "A"}', Say(status=500)],
)
def test_an_unreadable_score_is_an_error_and_is_not_kept(reply):
    with ModelServer(lambda seen: reply) as server:
        verifier = LlmVerifier(server.model(), ONE)
        with pytest.raises(RunError):
            verifier(case_of(0.1, 0.9), NO_SKILLS)
        server.script = judge(stated_worth)
        assert sorted(verifier(case_of(0.1, 0.9), NO_SKILLS).bouts[0].scores) == pytest.approx(
            [0.1, 0.9]
        )


def test_a_prefix_is_warm_before_the_calls_that_share_it():
    finished, cold, lock = set(), [], threading.Lock()

    def script(seen):
        prefix = seen.text.partition("# Criterion")[0]
        with lock:
            cold.append(prefix not in finished)
        threading.Event().wait(0.02)
        finished.add(prefix)
        return judge(stated_worth)(seen)

    _, requests = verified(case_of(0.1, 0.5, 0.9), VerifierSettings(), script)
    assert (len(requests), sum(cold)) == (18, 6)


def test_skills_are_criteria_and_libraries_share_their_calls():
    units = Skill("units", "Check the unit.", "Millions are not thousands.")
    dates = Skill("dates", "Check the year.", "")
    others = [
        Skill("repair", "Mend it.", "", metadata={"phase": "revise"}),
        Skill("cells", "Open it.", "", metadata={"applies-to": "*.xlsx"}),
    ]
    case = case_of(0.1, 0.9)
    with ModelServer(judge(stated_worth)) as server:
        verifier = LlmVerifier(server.model(), ONE)
        assert verifier(case, Library([units, dates, *others])).skills_used == ("dates", "units")
        assert len(server.requests) == 3 * 2
        assert sum(r.text.rstrip().endswith(units.body) for r in server.requests) == 2
        for library in (Library([units]), Library([dates]), NO_SKILLS):
            verifier(case, library)
        assert len(server.requests) == 3 * 2


@pytest.mark.parametrize("vision", [True, False])
def test_images_stand_with_their_rollout_or_are_said_to_be_unseen(tmp_path, vision):
    (tmp_path / "chart.png").write_bytes(PNG)
    rollouts = (Rollout("worth 0.9", deliverables=tmp_path), Rollout("worth 0.1"))
    record, requests = verified(blind(Task("t", "Draw.", rollouts=rollouts), 0), vision=vision)
    assert any(note.startswith(IN_PART) for note in record.notes) != vision
    for request in requests:
        parts = request.messages[-1]["content"]
        before = [a["text"] for a, b in pairwise(parts) if b["type"] != "text"]
        assert [("worth 0.9" in text) for text in before] == [True] * vision


def test_long_texts_lose_their_middle_and_short_ones_nothing():
    kept = shortened({"short": "abc", "long": "S" + "x" * 100 + "E"}, 13)
    assert kept == {"short": "abc", "long": "Sxxxx\n[92 characters left out]\nxxxxE"}


@pytest.mark.parametrize(
    "options", [{"granularity": 1}, {"granularity": 27}, {"repeats": 0}, {"criteria": (" ",)}]
)
def test_impossible_settings_are_refused(options):
    with pytest.raises(BadInput):
        VerifierSettings(**options)


def test_steps_are_the_agents_turns_or_else_lines():
    chat = "[user]\nGo.\n\n[assistant]\nls\n\n[tool]\na\n\nb\n\n[assistant]\nDone."
    assert steps_of(chat) == [
        "[user]\nGo.\n\n[assistant]\nls\n\n[tool]\na\n\nb",
        "[assistant]\nDone.",
    ]
    assert steps_of("one\ntwo\n") == ["one", "two"]


def test_progress_is_judged_without_the_later_steps():
    trajectory = "\n".join(f"did {n}" for n in range(10))
    case = blind(Task("t", "Count.", rollouts=(Rollout("secret", trajectory=trajectory),)), 0)
    with ModelServer(lambda seen: scored(progress=seen.text.count("did ") / 10)) as server:
        points = track(server.model(), case, "r01", replace(ONE, repeats=2), 4)
    assert [point.step for point in points] == [3, 5, 8, 10]
    assert [point.score for point in points] == pytest.approx([0.3, 0.5, 0.8, 1])
    assert len(server.requests) == 8
    assert not any("secret" in request.text for request in server.requests)


def test_logprobs_are_read_from_a_real_server(small_model):  # noqa: F811
    from harness.cache import Cache
    from harness.models.model import Model
    from harness.models.settings import ModelSettings

    model = Model(ModelSettings("openai/small", small_model, temperature=0), Cache())
    record = LlmVerifier(model, replace(ONE, repeats=2))(blind(pool("4", "5"), 0), NO_SKILLS)
    assert record.method == "llm-verifier"
    assert len(set(record.ranking.values())) == 2
