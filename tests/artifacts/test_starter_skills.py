import re
from typing import get_args

import pytest

from harness.artifacts.__main__ import app
from skills_library.folder import load_library
from skills_library.skill import Phase

ADVICE = [skill for skill in load_library("starter") if not skill.has_check]


def test_they_say_who_wrote_them_and_cite_real_commands():
    assert {skill.metadata["author"] for skill in ADVICE} == {"model-written"}
    cited = re.findall(r"harness\.artifacts ([\w-]+)", " ".join(skill.body for skill in ADVICE))
    assert cited
    assert set(cited) <= set(app)


def test_they_are_small_and_a_short_answer_mounts_few():
    assert sum(skill.tokens for skill in ADVICE) < 3000
    for phase in get_args(Phase):
        mounted = [s for s in ADVICE if s.serves(phase) and s.applies_to(["answer.txt"])]
        assert 0 < sum(skill.tokens for skill in mounted) < 200


@pytest.mark.parametrize("kind", ["xlsx", "docx", "pptx", "pdf", "csv", "sqlite", "patch"])
def test_each_kind_of_artifact_has_its_own(kind):
    assert any(s.applies_to([f"a.{kind}"]) and not s.applies_to(["answer.txt"]) for s in ADVICE)
