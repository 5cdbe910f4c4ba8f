import json
from dataclasses import replace

import pytest

from dev_splits.graders.choose import grader_for
from dev_splits.tasks import Rollout, Task
from evolve.package import Failure, Package, Tried
from evolve.pool_runner import PoolRunner
from evolve.proposers.briefing import Briefing
from evolve.proposers.drafts import EditDraft
from evolve.proposers.pool_notes import sources
from harness.cache import Cache
from harness.checks import CheckRunner
from harness.checks_only import ChecksOnly
from skills_library.library import Edit, Library
from skills_library.skill import Skill
from tests.support.checks import check
from tests.support.toy import candidate

WRONG = Rollout("100", trajectory="used the draft", score=0, system="hasty-v1")
RIGHT = Rollout("120", trajectory="used the final", score=1, system="calm-v2")
TASK = Task("t", "Revenue?", files={"final.md": "Revenue: 120"}, rollouts=(WRONG, WRONG, RIGHT))


@pytest.fixture(scope="module")
def runner():
    with CheckRunner(Cache()) as checks:
        yield PoolRunner(ChecksOnly(checks, "select"), "select", 0, Cache(), grader_for)


def package(runner, task=TASK, skills=(), **fields):
    library = Library(skills)
    return Package(library, (Failure(task, runner(task, library, 0)),), **fields)


def test_the_prompt_sets_the_wrong_pick_beside_a_right_rollout(runner):
    nagging = check('for n in "123": say(f"r0{n}", verdict="doubts", evidence="looks odd")')
    tried = Tried(Edit(retire=("gone",)), "no gain", ("a", "b"), ("c",))
    briefing = Briefing("vote", runner, hints=lambda package: ["drafts lose"])
    prompt = briefing.prompt(package(runner, skills=[nagging], tried=(tried,)))
    picked, better = prompt.split("Picked: ")[1].split("Better: ")
    assert "held by 2 of 3" in picked and "used the draft" in picked and "looks odd" in picked
    assert "held by 1 of 3" in better and "used the final" in better
    for expected in ("Revenue: 120", "fixed 2 tasks, broke 1", "drafts lose"):
        assert expected in prompt
    assert "hasty" not in prompt and "graded differently" not in prompt


def test_equal_answers_with_unequal_scores_are_flagged(runner):
    task = replace(TASK, rollouts=(WRONG, WRONG, WRONG, RIGHT, replace(RIGHT, score=0)))
    assert "graded differently" in Briefing("vote", runner).prompt(package(runner, task))


def test_files_hold_open_tasks_alone(runner):
    other = replace(TASK, id="other", text="Profit?")
    files = Briefing("vote", runner).files(package(runner, open_tasks=(TASK, other)))
    assert sorted(json.loads(files["key.json"])) == ["failure-1", "solved-1"]
    assert files["tasks/solved-1/spec/task.md"] == b"Profit?"
    assert not any(b"hasty" in content for content in files.values())


def test_long_inputs_give_the_lines_involved():
    rows = "\n".join(f"filler row,{n}" for n in range(10_000, 12_000))
    shown = sources({"book.csv": f"name,value\n{rows}\nfreight,4817\n".encode()}, ["4817"])
    assert "name,value" in shown and "freight,4817" in shown and len(shown) < 2_000


def test_a_rewrite_keeps_the_files_that_it_does_not_name():
    files = {"scripts/check.py": b"old", "references/units.md": b"kept", "references/x.md": b"x"}
    library = Library([Skill("distrust-guesses", "Old.", "Old.", files)])
    draft = candidate(script="new")
    draft["put"][0]["files"].append({"path": "references/x.md", "text": ""})
    [skill] = EditDraft(**draft).edit(library).put
    assert skill.files == {"scripts/check.py": b"new", "references/units.md": b"kept"}
