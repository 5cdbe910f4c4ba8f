import shutil
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dev_splits.errors import BadInput, SkillratchetError
from dev_splits.files import write_tree
from skills_library.folder import load_library
from skills_library.library import Library
from skills_library.store import LibraryStore
from tests.support.skills import git, killed_at, library, skill, skills, texts

V1, V2, V3 = library(a="One.", b="One."), library(a="Two.", c="Two."), library(a="Three.")


def grow(folder, *versions, parent=None):
    """Commit a lineage as a run does, or as its replay does."""
    store = LibraryStore(folder)
    for version in versions:
        parent = store.commit(version, "A version", parent)
        store.set_ref("C", parent)
    store.check_out("C")
    return store


def user_commit(folder):
    write_tree(folder, {"mine/SKILL.md": b"My own."})
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Add mine")
    return git(folder, "rev-parse", "HEAD")


@settings(derandomize=True, database=None, deadline=None, max_examples=20)
@given(
    st.lists(st.tuples(st.lists(skills, max_size=3).map(Library), texts), min_size=1, max_size=3)
)
def test_any_history_reads_back_and_satisfies_git(tmp_path_factory, versions):
    folder, parent = tmp_path_factory.mktemp("store"), None
    store = LibraryStore(folder)
    for version, message in versions:
        commit = store.commit(version, message, parent)
        assert store.commit(version, message, parent) == commit
        store.set_ref("C", parent := commit)
        assert store.check_out("C")
        assert store.read("C") == version
    assert len(store.history("C")) == len(versions)
    assert git(folder, "status", "--porcelain") == git(folder, "fsck", "--strict") == ""


def test_equal_runs_give_equal_commits_ordered_by_history(tmp_path):
    versions = [library(a=f"Version {number}") for number in range(12)]
    one, other = grow(tmp_path / "one", *versions), grow(tmp_path / "other", *versions)
    assert one.history() == other.history()
    assert one.read(one.history()[1].id[:7]) == one.read("C~1") == versions[10]
    assert load_library(tmp_path / "one") == versions[11]


def test_a_message_stays_text(tmp_path):
    store = LibraryStore(tmp_path)
    commit = store.commit(V1, "# $(x) %H\0\x1b[2J 日本\n\ncommit 1\n\ud800")
    assert store.history(commit)[0].message == "# $(x) %H\\x00\\x1b[2J 日本\n\ncommit 1\n\\ud800"


@pytest.mark.parametrize("revision", ["D", "C~5", "--all", "", "C\nC", "C:a", "0" * 40])
def test_an_unknown_version_lists_the_known(tmp_path, revision):
    with pytest.raises(BadInput, match="the refs are C"):
        grow(tmp_path, V1).read(revision)


@pytest.mark.parametrize("name", ["../../x", "a b", "-x", "x.lock", "HEAD", ""])
def test_a_bad_branch_name_is_refused(tmp_path, name):
    store = grow(tmp_path, V1)
    with pytest.raises(BadInput, match="cannot name a git branch"):
        store.set_ref(name, store.resolve("C"))


def test_missing_git_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SkillratchetError, match="install git"):
        grow(tmp_path, V1)


def test_the_users_repository_settings_and_hooks_play_no_part(tmp_path, monkeypatch):
    git(tmp_path, "init")
    user_commit(tmp_path)
    for hook in ("pre-commit", "post-checkout", "post-index-change", "reference-transaction"):
        write_tree(tmp_path, {f"hooks/{hook}": f"#!/bin/sh\ntouch {tmp_path}/ran".encode()})
        (tmp_path / "hooks" / hook).chmod(0o755)
    write_tree(tmp_path, {".gitconfig": f"[core]\nhooksPath={tmp_path}/hooks\n[broken".encode()})
    before = {path: path.stat().st_mtime_ns for path in (tmp_path / ".git").rglob("*")}
    monkeypatch.setenv("HOME", str(tmp_path))
    for name, path in {"DIR": "", "INDEX_FILE": "index", "OBJECT_DIRECTORY": "objects"}.items():
        monkeypatch.setenv(f"GIT_{name}", str(tmp_path / ".git" / path))
    with pytest.raises(BadInput, match="no library"):
        LibraryStore(tmp_path / "hooks").refs()
    assert grow(tmp_path / "out/library", V1, V2).read("C") == V2
    assert before == {path: path.stat().st_mtime_ns for path in (tmp_path / ".git").rglob("*")}
    assert not (tmp_path / "ran").exists()


def test_a_kill_at_any_step_is_mended_by_running_again(tmp_path):
    def work(folder):
        store = grow(folder, V1)
        grow(folder, V2, parent=store.resolve("C"))

    work(tmp_path / "whole")
    expected = git(tmp_path / "whole", "rev-parse", "C")
    for step in count():
        folder = tmp_path / str(step)
        if not killed_at(step, lambda folder=folder: work(folder)):
            break
        work(folder)
        assert git(folder, "status", "--porcelain=2", "--branch").splitlines() == [
            f"# branch.oid {expected}",
            "# branch.head C",
        ]
    assert step > 20


def test_locks_left_by_git_and_packed_refs_do_not_block(tmp_path):
    grow(tmp_path, V1)
    git(tmp_path, "gc")
    locks = ["index.lock", "HEAD.lock", "refs/heads/C.lock", "skillratchet-index.lock"]
    write_tree(tmp_path / ".git", dict.fromkeys(locks, b""))
    assert grow(tmp_path, V1, V2).read("C~1") == V1
    assert load_library(tmp_path) == V2


def test_a_replay_keeps_the_users_commits_and_evolution_continues_from_them(tmp_path):
    assert grow(tmp_path, V1, V2).user_commits("C") == []
    mine = user_commit(tmp_path)
    store = grow(tmp_path, V1, V2)
    assert [commit.id for commit in store.user_commits("C")] == [mine]
    assert "mine" in store.read("C")
    grow(tmp_path, V3, parent=mine)
    assert store.resolve("C~1") == mine and store.user_commits("C") == []
    assert grow(tmp_path, V1, V2).read("C") == V3


def test_commits_that_a_lineage_leaves_behind_keep_a_branch(tmp_path):
    grow(tmp_path, V1)
    mine = user_commit(tmp_path)
    store = grow(tmp_path, V1, V2)
    assert store.read("C") == V2 and store.resolve("C-edits") == mine


@pytest.mark.parametrize("path", ["a/SKILL.md", "b/SKILL.md", "c/SKILL.md", "c"])
def test_uncommitted_edits_are_never_overwritten(tmp_path, path):
    grow(tmp_path, V1)
    write_tree(tmp_path, {path: b"Mine."})
    status = git(tmp_path, "status", "--porcelain")
    store = grow(tmp_path, V1, V2)
    assert (tmp_path / path).read_bytes() == b"Mine."
    assert git(tmp_path, "status", "--porcelain") == status
    assert store.read("C") == V2 and store.current_ref() == "C-edits"


def test_a_replay_that_changes_nothing_leaves_the_user_on_their_branch(tmp_path):
    grow(tmp_path, V1, V2)
    write_tree(tmp_path, {"a/SKILL.md": b"Mine."})
    assert grow(tmp_path, V1, V2).current_ref() == "C"
    assert git(tmp_path, "status", "--porcelain") == "M a/SKILL.md"


def test_staged_and_untracked_files_survive(tmp_path):
    grow(tmp_path, V1)
    write_tree(tmp_path, {"b/notes.txt": b"Mine."})
    grow(tmp_path, V1, V2)
    assert git(tmp_path, "status", "--porcelain") == "?? b/"
    git(tmp_path, "add", "b")
    shutil.rmtree(tmp_path / "b")
    grow(tmp_path, V1, V2, V3)
    assert git(tmp_path, "show", ":b/notes.txt") == "Mine."


def test_a_file_can_become_a_folder_and_back(tmp_path):
    flat, deep = (Library([skill("a", files={path: b""})]) for path in ("x", "x/y/z"))
    for versions in ([flat], [flat, deep], [flat, deep, flat]):
        assert grow(tmp_path, *versions).current_ref() == "C"
        assert load_library(tmp_path) == versions[-1]


def test_a_committed_link_is_not_followed(tmp_path):
    store = grow(tmp_path, V1)
    (tmp_path / "a/link").symlink_to("../../elsewhere")
    user_commit(tmp_path)
    with pytest.raises(BadInput, match="a/link must be a plain file"):
        store.read("C")


def test_revert_adds_a_commit_that_a_replay_respects(tmp_path):
    store = grow(tmp_path, V1, V2)
    commit = store.revert("C~1", "C")
    assert store.revert("C~2", "C") == commit
    assert grow(tmp_path, V1, V2).resolve("C") == commit
    assert load_library(tmp_path) == V1 and store.read("C~1") == V2
    write_tree(tmp_path, {"a/SKILL.md": b"Mine."})
    with pytest.raises(BadInput, match="uncommitted edits"):
        store.revert("C~1", "C")
    assert store.resolve("C") == commit
