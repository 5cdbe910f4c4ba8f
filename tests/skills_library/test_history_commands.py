import json
import subprocess
import sys

import pytest

from dev_splits.files import write_atomically, write_tree
from evolve.intervals import Estimate
from evolve.lineage import Candidate, Evidence, Lineage, Version
from skillratchet.lock import locked
from skills_library.folder import library_tree, load_library
from skills_library.library import Edit, Library
from skills_library.store import LibraryStore
from tests.support.cli import cli
from tests.support.skills import library, skill

V1 = library(units="Convert first.\n", drafts="Prefer the final.\n")
V2 = library(units="Convert \x1b[2J [bold]last[/bold].\n")


@pytest.fixture
def run(tmp_path):
    """The folder of a small study: A, then two versions of C."""
    folder = tmp_path / "run"
    store = LibraryStore(folder / "library")
    start = store.commit(Library(), "Start empty")
    last = store.commit(V2, "Rewrite units\n\nPrompted by q7", store.commit(V1, "Add two", start))
    store.set_ref("A", start)
    store.set_ref("C", last)
    store.check_out("C")
    for version, scores in ((V1, {"h1": 0, "h2": 0, "h3": 1}), (V2, {"h1": 1, "h2": 0})):
        document = json.dumps({"format": 1, "scores": scores})
        write_atomically(folder / f"scores/{version.digest}.json", document)
    gain = Evidence(effect=Estimate(value=0.1, low=0.02, high=0.18), tasks=40, fixed=("q8",))
    common = {"round": 2, "prompted_by": ("q7",), "evidence": gain}
    lineage = Lineage(
        name="C",
        versions=(Version(commit=last, round=2, runs=9, summary="", evidence=gain),),
        candidates=(
            Candidate(edit=Edit(tuple(V2)), status="kept", reason="passed the gate", **common),
            Candidate(edit=Edit((skill("idle"),)), status="rejected", reason="no effect", **common),
        ),
        runs=9,
        errors=0,
        risk=0.1,
        forecast="",
        stopped="",
    )
    write_atomically(folder / "lineages/C.json", lineage.model_dump_json())
    return folder


def test_log(run):
    versions = cli("log", run, "--json").json["versions"]
    assert [version["refs"] for version in versions] == [["C"], [], ["A"]]
    assert "(C) Rewrite units\n    Prompted by q7" in cli("log", run).out
    assert len(cli("log", run, "C~1", "--json").json["versions"]) == 2


def test_diff_pairs_scores_and_keeps_text_as_text(run):
    out = cli("diff", run, "C~1", "C").out
    assert out.startswith("retired drafts\nchanged units\n")
    assert "0.0% to 50.0% (+50.0 points) on 2 tasks" in out and "fixed 1: h1" in out
    assert "+10.0 points [+2.0, +18.0] on 40 dev tasks, exploratory" in out
    assert "+Convert \\x1b[2J [bold]last[/bold]." in out
    assert cli("diff", run, "C", "C~1", "--json").json["held_out"]["broken"] == ["h1"]
    assert "No held-out score" in cli("diff", run, "A", "C").out


def test_diff_of_two_folders(run, tmp_path):
    write_tree(tmp_path / "old", library_tree(V1))
    changes = cli("diff", tmp_path / "old", run / "library", "--json").json["changes"]
    assert changes == cli("diff", run, "C~1", "C", "--json").json["changes"]


def test_show_a_kept_a_retired_and_a_rejected_skill(run):
    out = cli("show", run, "units").out
    assert all(part in out for part in ("[bold]last", "Add two", "passed the gate", "fixed 1: q8"))
    assert "Convert first" in cli("show", run, "units", "--rev", "C~1").out
    assert "Prefer the final" in cli("show", run, "drafts", "--json").json["text"]
    assert "no effect" in cli("show", run, "idle").out


def test_revert(run):
    assert cli("revert", run, "C~1", "--json").json["ref"] == "C"
    assert load_library(run / "library") == V1
    assert cli("revert", run, "A").status == 0
    assert "already holds" in cli("revert", run, "A").out
    assert len(cli("log", run, "--json").json["versions"]) == 5
    with locked(run):
        assert "another skillratchet process" in cli("revert", run, "C~1").err


@pytest.mark.parametrize(
    ("options", "place"),
    [
        (["claude"], "project/.claude/skills"),
        (["codex", "--home"], "home/.agents/skills"),
        (["gemini"], "project/.gemini/skills"),
        (["anywhere"], "project/anywhere"),
    ],
)
def test_export(run, tmp_path, monkeypatch, options, place):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    assert "add       units" in cli("export", run, "C", "--dry-run", "--to", *options).out
    assert not (tmp_path / place).exists()
    assert cli("export", run, "C", "--to", *options).status == 0
    steps = cli("export", "protocol", "--json", "--to", *options).json["steps"]
    assert [step["skill"] for step in steps] == ["verify-attempts"]
    assert cli("export", "--rollback", "--to", *options).status == 0
    assert load_library(tmp_path / place) == V2


def test_mistakes_exit_2_with_the_way_out(run, tmp_path):
    for arguments, hint in (
        (["log", tmp_path / "nowhere"], "no library"),
        (["revert", tmp_path / "nowhere", "A"], "no library"),
        (["diff", run, "A", "Z"], "the refs are A, C"),
        (["diff", run, "A"], "name two"),
        (["show", run, "unit"], "there are: units"),
        (["export", run, "--to", tmp_path / "x"], "one of A, C"),
        (["export", run, "C", "--to", run / "lineages/C.json"], "is a file"),
    ):
        ran = cli(*arguments)
        assert ran.status == 2 and hint in ran.err


def test_log_and_diff_load_no_heavy_library(run):
    code = (
        "import sys; from skillratchet.cli import main;"
        "assert main(['log', sys.argv[1]]) == main(['diff', sys.argv[1], 'C~1', 'C']) == 0;"
        "sys.exit(sorted({'dspy', 'git', 'numpy', 'pydantic', 'rich'} & set(sys.modules)) or 0)"
    )
    done = subprocess.run([sys.executable, "-c", code, run], capture_output=True)
    assert done.returncode == 0, done.stderr
