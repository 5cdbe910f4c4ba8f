import json
import subprocess
import sys
from dataclasses import replace

import pytest

from dev_splits.tasks import Rollout, Task
from evolve.miner.rule import SIGNALS, Rule
from evolve.miner.script import RULE_KEY, is_rendered, render
from evolve.miner.specimen import observe
from evolve.miner.wording import BY_TRAIT, BY_WORD
from skills_library.folder import format_problems
from skills_library.skill import CHECK_SCRIPT, Skill

TASK = Task(
    "t",
    "What was the change in other sales?",
    files={"sales_final.md": "Other: 44.1, 56.7. Flat in 2019.", "sales_draft.md": "Other: 40"},
    rollouts=(
        Rollout("-12.6", trajectory="Read sales_final.md: 44.1 - 56.7"),
        Rollout("$12.6 million", trajectory="56.7 - 44.1 = 12.6"),
        Rollout("12,600", trajectory="Read sales_draft.md, which says 41"),
        Rollout("12.5", trajectory="56.7 less 44.1"),
        Rollout("12.60001", trajectory="计算"),
        Rollout("0.126"),
        Rollout("0"),
        Rollout("flat"),
        Rollout("Flat in 2019"),
        Rollout("The change in other sales was\nfrom 56.7 to 44.1"),
        Rollout("", trajectory="Gave up."),
        Rollout(),
    ),
)
SPECIMEN = observe(TASK, 0)
RULE = Rule(signal="answer_term", trait="flat", verdict="doubts")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("task")
    SPECIMEN.case.lay_out(path)
    return path


def printed(rule, folder):
    script = render(rule, 1).files[CHECK_SCRIPT].decode()
    command = [sys.executable, "-I", "-S", "-c", script, folder]
    lines = subprocess.run(command, capture_output=True, check=True).stdout.splitlines()
    return [(f["rollout"], f["verdict"], f.get("fix")) for f in map(json.loads, lines)]


def expected(rule):
    return [(f.rollout, f.verdict, f.fix) for f in SPECIMEN.findings(rule, "skill")]


def answers_with(signal, trait):
    marked = expected(Rule(signal=signal, trait=trait, verdict="doubts"))
    return {SPECIMEN.case.attempt(label).answer for label, *_ in marked}


@pytest.mark.parametrize("signal", SIGNALS)
def test_a_standalone_script_marks_what_the_miner_counted(signal, folder):
    trait = next(trait for name, trait in SPECIMEN.traits if name == signal)
    rule = Rule(signal=signal, trait=trait, when="change", verdict="supports")
    assert printed(rule, folder) == expected(rule) != []


def test_a_script_is_silent_without_its_task_word(folder):
    assert printed(RULE.model_copy(update={"when": "average"}), folder) == []


def test_a_fix_changes_only_a_single_number(folder):
    rule = Rule(signal="answer_term", trait=".", verdict="refutes", factor="-1")
    found = printed(rule, folder)
    assert found == expected(rule)
    assert {fix for *_, fix in found} == {"12.6", "$-12.6 million", "-12.5", "-12.60001", "-0.126"}


@pytest.mark.parametrize(
    ("signal", "trait", "answers"),
    [
        ("rival_number", "negated", {"-12.6"}),
        ("rival_number", "scaled-down", {"$12.6 million", "12.60001", "0.126"}),
        ("arithmetic", "follows", {"-12.6", "$12.6 million"}),
        ("arithmetic", "does-not-follow", {"12.5"}),
        ("answer_source", "quoted", {"0", "flat", "Flat in 2019"}),
        ("answer_form", "empty", {""}),
        ("agreement", "commonest-number", {"$12.6 million", "12.60001"}),
        ("rival_text", "part-of-rival", {"-12.6", "0", "flat"}),
        ("input_used", "draft", {"12,600"}),
        ("trajectory_term", "计", {"12.60001"}),
    ],
)
def test_signals(signal, trait, answers):
    assert answers_with(signal, trait) == answers


def test_every_trait_has_words_and_makes_a_valid_skill():
    prose = Task("p", "Why?", rollouts=tuple(map(Rollout, ("low", "low cost", "cost"))))
    traits = {*SPECIMEN.traits, *observe(prose, 0).traits}
    assert {trait for signal, trait in traits if signal not in BY_WORD} == set(BY_TRAIT)
    rules = [Rule(signal=s, trait=t, verdict="doubts") for s, t in traits]
    rules += [RULE.model_copy(update={"when": word}) for word in ("größe", "grüße", "a" * 99)]
    skills = [render(rule, 0.5) for rule in rules]
    assert [problem for skill in skills for problem in format_problems(skill)] == []
    assert len({skill.name for skill in skills}) == len(skills)


def test_a_script_holds_only_what_its_rule_needs():
    script = render(RULE, 1).files[CHECK_SCRIPT].decode()
    assert "def answer_term" in script
    assert "trajector" not in script
    assert len(script.splitlines()) < 80


def test_text_from_the_data_stays_text(folder):
    rule = Rule(signal="answer_term", trait="'\"\\\n)", when='"""', verdict="doubts")
    assert printed(rule, folder) == []


def test_only_untouched_scripts_are_recognised():
    skill = render(RULE, 2)
    script = skill.files[CHECK_SCRIPT]
    assert is_rendered(skill)
    assert is_rendered(replace(skill, name="renamed", body="Reworded."))
    assert not is_rendered(replace(skill, files={CHECK_SCRIPT: script + b"print(1)\n"}))
    assert not is_rendered(replace(skill, files={**skill.files, "scripts/json.py": b""}))
    assert not is_rendered(Skill("other", "Other.", "", skill.files))
    for stored in ("{", '{"signal": "print", "trait": "empty", "verdict": "doubts"}'):
        assert not is_rendered(replace(skill, metadata={RULE_KEY: stored}))
