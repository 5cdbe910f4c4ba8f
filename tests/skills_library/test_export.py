import shutil
from itertools import count
from zipfile import ZipFile

import pytest

from dev_splits.errors import BadInput
from dev_splits.files import read_tree, write_tree
from skills_library.export import exportable, write_zip
from skills_library.folder import library_tree, load_library
from skills_library.install import RECEIPT, install, roll_back
from skills_library.library import Library
from tests.support.skills import killed_at, library, skill

V1, V2 = library(a="One.", b="One."), library(a="Two.", c="Two.")
SCRIPTED = Library([skill("a", files={"run": b"\xff\0"}, executable=frozenset({"run"}))])


def actions(steps):
    return {step.skill: step.action for step in steps}


def test_install_update_and_roll_back(tmp_path):
    assert actions(install(V1, tmp_path, "run")) == {"a": "add", "b": "add"}
    write_tree(tmp_path, {"a/__pycache__/x.pyc": b""})
    assert actions(install(V2, tmp_path, "run")) == {"a": "update", "b": "remove", "c": "add"}
    assert actions(install(V2, tmp_path, "run")) == {"a": "unchanged", "c": "unchanged"}
    assert load_library(tmp_path) == V2
    for earlier in (V1, Library()):
        roll_back(tmp_path)
        assert load_library(tmp_path) == earlier
    with pytest.raises(BadInput, match="no export to roll back"):
        roll_back(tmp_path)


def test_files_and_modes_come_back(tmp_path):
    install(SCRIPTED, tmp_path, "run")
    install(V1, tmp_path, "run")
    roll_back(tmp_path)
    assert load_library(tmp_path) == SCRIPTED


def test_a_dry_run_plans_the_same_and_changes_nothing(tmp_path):
    install(V1, tmp_path, "run")
    before = read_tree(tmp_path)
    planned = install(V2, tmp_path, "run", dry_run=True)
    roll_back(tmp_path, dry_run=True)
    assert read_tree(tmp_path) == before
    assert install(V2, tmp_path, "run") == planned


@pytest.mark.parametrize("edit", ["SKILL.md", "notes.md", ".git/HEAD"])
def test_skills_that_the_user_wrote_or_edited_are_left_alone(tmp_path, edit):
    install(V1, tmp_path, "run")
    mine = {f"{name}/{edit}": b"Mine." for name in "abc"}
    write_tree(tmp_path, mine)
    assert set(actions(install(V2, tmp_path, "run")).values()) == {"skip"}
    assert set(actions(roll_back(tmp_path)).values()) == {"skip"}
    assert mine.items() <= read_tree(tmp_path).items()


def test_the_users_identical_skill_is_not_adopted(tmp_path):
    write_tree(tmp_path, library_tree(V1))
    install(V1, tmp_path, "run")
    install(Library(), tmp_path, "run")
    assert load_library(tmp_path) == V1


def test_a_linked_skill_is_the_users(tmp_path):
    install(V1, tmp_path / "skills", "run")
    shutil.move(tmp_path / "skills/a", tmp_path / "a")
    (tmp_path / "skills/a").symlink_to(tmp_path / "a")
    assert actions(install(V2, tmp_path / "skills", "run"))["a"] == "skip"


def test_another_origins_skills_stay(tmp_path):
    install(library(other="Other."), tmp_path, "elsewhere")
    assert actions(install(V1, tmp_path, "run")) == {"a": "add", "b": "add"}
    assert "other" in load_library(tmp_path)


def test_an_interrupted_export_can_be_finished_or_undone(tmp_path):
    for step in count(1):
        folder, copy = tmp_path / str(step), tmp_path / f"{step}-copy"
        install(V1, folder, "run")
        if not killed_at(step, lambda folder=folder: install(V2, folder, "run")):
            break
        shutil.copytree(folder, copy)
        install(V2, folder, "run")
        roll_back(copy)
        assert (load_library(folder), load_library(copy)) == (V2, V1)
    assert step > 4


def test_a_receipt_cannot_name_a_path_outside(tmp_path):
    install(V1, tmp_path, "run")
    receipt = tmp_path / RECEIPT
    receipt.write_bytes(receipt.read_bytes().replace(b'"b"', b'"../b"'))
    with pytest.raises(BadInput, match="not allowed"):
        install(V2, tmp_path, "run")


def test_other_keys_move_under_metadata_except_for_claude(tmp_path):
    extra = {"allowed-tools": ["Read", "Grep"], "user-invocable": False, "metadata": {"x": [1, 2]}}
    given = Library([skill("a", extra=extra)])
    assert exportable(given, tmp_path / ".claude/skills") == given
    moved = exportable(given, tmp_path)["a"]
    assert moved.extra == {"allowed-tools": "Read Grep"}
    assert moved.metadata == {"user-invocable": "false", "x": "1, 2"}


def test_an_invalid_skill_stops_the_export(tmp_path):
    with pytest.raises(BadInput, match="My_Skill: the name must be"):
        exportable(library(My_Skill="Text."), tmp_path)


def test_a_zip_holds_the_skills_and_replaces_no_other_file(tmp_path):
    path = tmp_path / "skills.zip"
    write_zip(SCRIPTED, path)
    write_zip(SCRIPTED, path)
    with pytest.raises(BadInput, match="already exists"):
        write_zip(V1, path)
    with ZipFile(path) as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == library_tree(SCRIPTED)
        assert archive.getinfo("a/run").external_attr >> 16 & 0o111
