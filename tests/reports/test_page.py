import base64
import gzip
import json
import shutil
import subprocess

import pytest
from lxml import html

from evolve.held_out import TaskResult, TaskResults
from evolve.intervals import Estimate
from evolve.scoreboard import EVAL_FILE, STUDY_FILE, Scoreboard
from evolve.stored import read_record, write_record
from reports.answer import answer
from reports.drawing import Axis
from reports.kinship import kinship
from reports.page import write_report
from reports.run import read_run
from reports.versions import hunks
from skillratchet import Task, study
from skills_library.diff import FileChange
from skills_library.library import Library
from skills_library.skill import Skill
from skills_library.store import LibraryStore
from tests.support.cli import cli
from tests.support.stored_run import around, write_comparison, write_study


@pytest.fixture
def folder(tmp_path):
    return write_study(tmp_path)


def text_of(path, section):
    page = html.fromstring(path.read_text(encoding="utf-8"))
    return " ".join(page.get_element_by_id(section).text_content().split())


def all_it_holds(path):
    """The file's text, and what its packed blocks unpack to."""
    page = path.read_text(encoding="utf-8")
    blocks = html.fromstring(page).xpath("//script[@type]/text()")
    return page, "".join(gzip.decompress(base64.b64decode(block)).decode() for block in blocks)


def change_board(folder, to=STUDY_FILE, **changes):
    board = read_record(folder / STUDY_FILE, Scoreboard)
    (folder / STUDY_FILE).unlink()
    updates = {name: change(getattr(board, name)) for name, change in changes.items()}
    write_record(folder / to, board.model_copy(update=updates))


def test_it_opens_with_the_gain_its_interval_and_the_cost(folder):
    opening = text_of(write_report(folder), "answer")
    assert opening.startswith("From nothing, evolving the skills helped. On top of library B, no ")
    for fact in (
        "raised the held-out score by 32.0 points (95% interval +17.4 to +46.6)",
        "It took 1,800 runs and 900 model calls for $12.50.",
        "Best one system70.0",
        "Synthetic tasks.",
        "3 errors",
        "2 looks",
        "Promising, not proven: D-promising.",
    ):
        assert fact in opening


@pytest.mark.parametrize(
    ("gain", "verdict", "wording"),
    [
        (around(0.02), "a gain is not proven", "+2.0 points, not proven"),
        (Estimate(value=0.02, low=0, high=0.04), "a gain is not proven", "not proven"),
        (around(-0.1), "evolving the skills hurt", "lowered the held-out score by 10.0"),
    ],
)
def test_only_an_interval_above_zero_reads_as_help(folder, gain, verdict, wording):
    change_board(folder, gains=lambda gains: gains | {"C-A": gain})
    said = answer(read_run(folder))
    assert said.verdict.startswith(f"From nothing, {verdict}.")
    assert wording in said.sentences[0]


def test_it_says_when_one_system_beats_every_library(folder):
    change_board(folder, baselines=lambda _: {"best one system": 0.99})
    assert "alone scores 99.0, above every library" in text_of(write_report(folder), "answer")


def test_an_evaluation_may_name_versions_with_hyphens(folder):
    change_board(
        folder,
        EVAL_FILE,
        arms=lambda arms: {"C": arms["A"], "C-promising": arms["C"]},
        gains=lambda gains: {"C-promising-C": gains["C-A"]},
    )
    assert text_of(write_report(folder), "answer").startswith("C-promising does better than C.")


def test_stories_versions_and_rejections(folder):
    page = write_report(folder)
    skills = text_of(page, "skills")
    for part in ("shown 6 failed tasks", "3 fixed, 1 broken", "0 restating, 1 sharpening, 1 new"):
        assert part in skills
    assert "+32.0 points on 50 tasks: 17 fixed, 1 broken" in text_of(page, "versions")
    assert "leak: it quotes" in text_of(page, "rejected")


def test_an_earlier_generation_comes_first_under_its_own_name(folder):
    for name in ("C.1", "C10", "C2"):
        shutil.copy(folder / "lineages/C.json", folder / f"lineages/{name}.json")
    assert [each.name for each in read_run(folder).lineages] == ["C.1", "C", "C2", "C10", "D"]


def test_a_missing_part_names_the_command_that_makes_it(folder, tmp_path_factory):
    (folder / STUDY_FILE).unlink()
    page = write_report(folder)
    assert "Held-out is not scored yet" in text_of(page, "answer")
    assert "skillratchet eval DIR" in text_of(page, "answer")
    assert "skillratchet compare" in text_of(page, "methods")
    page = write_report(write_comparison(tmp_path_factory.mktemp("compared"), dollars=None))
    assert text_of(page, "answer").startswith("veriharness does better than a single rollout.")
    assert "tokens for each task" in text_of(page, "methods")
    assert "skillratchet study" in text_of(page, "methods")


@pytest.mark.parametrize("part", ["library", "lineages", "scores", "records"])
def test_the_answer_survives_the_loss_of_any_other_part(folder, part):
    shutil.rmtree(folder / part)
    assert "by 32.0 points" in text_of(write_report(folder), "answer")


def test_the_copy_for_sharing_holds_no_text_from_tasks(tmp_path):
    folder = write_comparison(write_study(tmp_path, mark="Canary"), mark="Canary")
    whole = write_report(folder)
    ran = cli("report", folder, "--share", "--json")
    shared = folder / "report-shared.html"
    assert ran.json == {"report": str(shared)}
    assert all("Canary" in text for text in all_it_holds(whole))
    for text in all_it_holds(shared):
        assert "canary" not in text.lower()
        assert "doubt-drafts" not in text  # an evolved name can hold a task's words
    assert "17 fixed, 1 broken" in text_of(shared, "versions")
    assert "changed read-units" in text_of(shared, "versions")
    assert "Leak" in text_of(shared, "rejected")


def test_a_real_study_in_folds_is_reported_and_shared(tmp_path):
    tasks = [Task(id=f"canary-{n}", text=f"Canary question {n}?") for n in range(80)]

    def run(task, library):
        return float("count-twice" in library), f"Canary feedback on {task.id}"

    def propose(package):
        quoted = package.failures[0].task.text
        return [
            Skill("count-twice", "Use for sums.", "Add again."),
            Skill("canary", "Use.", quoted),
        ]

    board = study(tasks, tmp_path, human="empty", folds=2, run=run, propose=propose, max_runs=2400)
    assert board.gains["C-A"].value == 1
    assert "Lineage C2" in text_of(tmp_path / "report.html", "skills")
    assert "pooled over 2 folds" in text_of(tmp_path / "report.html", "answer")
    assert "canary" not in "".join(all_it_holds(write_report(tmp_path, share=True))).lower()


def test_with_folds_an_arm_takes_each_task_from_the_library_that_held_it_out(folder):
    def two_folds(arms):
        return {"C": arms["C"].model_copy(update={"libraries": ("grown", "empty")})}

    change_board(folder, arms=two_folds)
    records = {"grown": {"t1": 1}, "empty": {"t1": 0, "t2": 0}}
    for digest, scores in records.items():
        results = {task: TaskResult(score=score) for task, score in scores.items()}
        write_record(folder / "records" / f"{digest}.json", TaskResults(results=results))
    lineages = {"C": {"dev": ["t0", "t2"]}, "C2": {"dev": ["t0", "t1"]}}
    manifest = json.dumps({"format": 1, "lineages": lineages})
    (folder / "run.json").write_text(manifest, encoding="utf-8")
    run = read_run(folder)
    assert {task: own.score for task, own in run.results["C"].items()} == {"t1": 1, "t2": 0}
    assert "t3" in run.held_out  # though every run of it failed
    assert "t0" not in run.held_out


def test_a_users_broken_commit_is_shown_and_makes_the_score_stale(folder):
    library = folder / "library"
    LibraryStore(library).check_out("C")
    (library / "doubt-drafts" / "SKILL.md").write_text("---\nname: [\n---\n", encoding="utf-8")
    user = ["-c", "user.name=U", "-c", "user.email=u@example.invalid"]
    subprocess.run(["git", *user, "commit", "-qam", "Mine"], cwd=library, check=True)
    page = write_report(folder)
    assert "C has changed since it was scored" in text_of(page, "answer")
    assert "holds no valid library" in text_of(page, "versions")


def test_the_same_folder_gives_the_same_file(folder):
    first = write_report(folder).read_bytes()
    assert cli("report", folder).out.strip() == str(folder / "report.html")
    assert (folder / "report.html").read_bytes() == first


def test_bad_folders_are_refused_and_the_old_report_stays(folder):
    missing = cli("report", folder / "nowhere")
    assert (missing.status, "holds no result" in missing.err) == (2, True)
    before = write_report(folder).read_bytes()
    (folder / "tasks.json").write_text("{", encoding="utf-8")
    damaged = cli("report", folder)
    assert (damaged.status, "tasks.json is damaged" in damaged.err) == (2, True)
    assert (folder / "report.html").read_bytes() == before


UNITS = "Read the unit line and footnotes of the table, and confirm currency and scale."


@pytest.mark.parametrize(
    ("skill", "kind"),
    [
        (Skill("units", "", "Confirm scale and currency from the table's footnotes."), "restating"),
        (Skill("units", "", UNITS, {"scripts/check.py": b""}), "sharpening"),
        (
            Skill("units", "", "Where a footnote says thousands, multiply: scale matters."),
            "sharpening",
        ),
        (Skill("read-units", "", "Something else entirely."), "sharpening"),
        (Skill("joins", "", "Count the rows before and after a join."), "new"),
        (Skill("a", "", ""), "new"),
    ],
)
def test_kinship(skill, kind):
    human = Library([Skill("read-units", "", UNITS), Skill("slides", "", "Render every slide.")])
    assert kinship(skill, human).kind == kind


def test_a_diff_pairs_changed_lines_side_by_side():
    [hunk] = hunks(FileChange("SKILL.md", b"same\nold\n", b"same\nnew\nmore\n"))
    assert hunk == [
        ((1, "same"), (1, "same"), False),
        ((2, "old"), (2, "new"), True),
        (None, (3, "more"), True),
    ]


@pytest.mark.parametrize("values", [[0, 0], [100], [-7.5, 31], [0, 0.00042], [0, 3e6]])
def test_an_axis_takes_in_its_values(values):
    axis = Axis.over(values, 0, 100)
    assert 2 <= len(axis.ticks) <= 7
    assert all(0 <= axis(value) <= 100 for value in values)
