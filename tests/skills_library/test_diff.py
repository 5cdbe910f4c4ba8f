from dataclasses import replace

from skills_library.diff import diff_libraries
from skills_library.library import Library
from tests.support.skills import library, skill

ADVICE = "Find the unit of each figure in its source, and convert it before you add anything up."


def titles(old, new):
    return [change.title for change in diff_libraries(old, new)]


def test_each_kind_of_change():
    old = library(same="Stay.", edited="One.", gone="Bye.", units=ADVICE)
    new = library(same="Stay.", edited="Two.", fresh="Hello.", scale=ADVICE + " Always.")
    expected = ["changed edited", "added fresh", "retired gone", "renamed units to scale"]
    assert titles(old, new) == expected


def test_a_skill_is_renamed_once():
    assert titles(library(a=ADVICE), library(b=ADVICE, c=ADVICE)) == ["renamed a to b", "added c"]


def test_skills_from_one_template_are_not_renames():
    old, new = (Library([skill(name, ADVICE, metadata={"rule": name})]) for name in "ab")
    assert titles(old, new) == ["retired a", "added b"]


def test_scripts_binaries_and_modes():
    old = skill("a", files={"check.py": b"x = 1\n", "run": b"ls", "data": b"\0"})
    files = {"check.py": b"x = 2\n", "run": b"ls", "data": b"\0\1"}
    new = replace(old, files=files, executable=frozenset({"run"}))
    [change] = diff_libraries(Library([old]), Library([new]))
    assert {file.path: file.unified() for file in change.files} == {
        "check.py": ["@@ -1 +1 @@", "-x = 1", "+x = 2"],
        "data": ["binary, from 1 to 2 bytes"],
        "run": ["now executable"],
    }
