"""The Python API with a user's own functions."""

import json

import pytest

from skillratchet import (
    BadInput,
    Outcome,
    Paused,
    Skill,
    SkillratchetError,
    evaluate,
    evolve,
    study,
)
from skills_library.store import LibraryStore
from tests.support.skills import git
from tests.support.toy import advise, chores, do_chore


def counted(function):
    def wrapper(*arguments):
        wrapper.calls += 1
        return function(*arguments)

    wrapper.calls = 0
    return wrapper


def test_the_contracts_example_grows_a_library_within_its_budget(tmp_path):
    run, propose = counted(do_chore), counted(advise)
    result = evolve(chores(), run=run, propose=propose, max_runs=2000, seed=0, out=tmp_path)
    assert [skill.body for skill in result.library] == ["Mind the dates.", "Mind the units."]
    assert run.calls + propose.calls == result.runs <= 2000
    assert (tmp_path / "library" / "mind-dates" / "SKILL.md").is_file()


def test_results_are_reused_only_in_one_folder_under_one_runner_id(tmp_path):
    def calls(out, **options):
        run = counted(do_chore)
        evolve(chores(), run, advise, max_runs=600, out=tmp_path / out, **options)
        return run.calls

    first = calls("one")
    assert (calls("one"), calls("two")) == (0, first)
    assert calls("one", runner_id="v2") > 0
    assert any(ref.startswith("C-before-") for ref in LibraryStore(tmp_path / "one/library").refs())


@pytest.mark.parametrize("wrap", [bool, lambda s: (s, "why"), lambda s: Outcome(s, "why")])
def test_a_run_may_give_a_score_in_several_forms(wrap):
    result = evolve(chores(), lambda *run: wrap(do_chore(*run)), advise, max_runs=800)
    assert len(result.library) == 2


@pytest.mark.parametrize("score", [85, -1, "1"])
def test_a_score_off_the_scale_is_refused(score):
    with pytest.raises(BadInput, match="from 0 to 1"):
        evolve(chores(), lambda *_: score, advise, max_runs=800)


@pytest.mark.parametrize("score", [None, float("nan")])
def test_no_score_is_an_error_and_never_a_zero(score):
    with pytest.raises(SkillratchetError, match="no score"):
        evolve(chores(), lambda *_: score, advise, max_runs=800)


def test_bad_tasks_leave_no_folder(tmp_path):
    with pytest.raises(BadInput, match="duplicate task id 't0'"):
        evolve([*chores(), *chores(1)], do_chore, advise, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_the_loop_never_meets_a_held_out_task(tmp_path):
    events = []

    def run(task, library):
        events.append(task.id)
        return do_chore(task, library)

    def propose(package):
        events.extend([*(task.id for task in package.open_tasks), "proposed"])
        return advise(package)

    board = study(chores(120), tmp_path, human="empty", run=run, propose=propose, max_runs=3000)
    held_out = set(json.loads((tmp_path / "split.json").read_text(encoding="utf-8"))["held_out"])
    first_look = next(place for place, event in enumerate(events) if event in held_out)
    assert set(events[first_look:]) == held_out
    assert board.arms["C"].score.value == 1 and board.gains["C-A"].proven
    assert board.runs <= 3000


def test_a_task_in_error_is_left_out_of_every_arm(tmp_path):
    def run(task, library):
        if task.id in broken and not library:
            raise ConnectionError("outage")
        return do_chore(task, library)

    broken, idle = set(), [Skill("idle", "Does nothing.", "Be kind.")]
    with pytest.raises(Paused, match="reserved first"):
        study(chores(120), tmp_path, human=idle, run=run, propose=advise, max_runs=50)
    held_out = json.loads((tmp_path / "split.json").read_text(encoding="utf-8"))["held_out"]
    broken.update(held_out[:2])
    board = study(chores(120), tmp_path, human=idle, run=run, propose=advise, max_runs=3000)
    assert (board.left_out, board.held_out_tasks) == (2, len(held_out) - 2)
    assert board.errors and board.gains["B-A"].value == 0


def test_a_lineage_goes_on_with_new_tasks_and_the_users_commits(tmp_path):
    only_dates = [task for task in chores() if "units" not in task.text]
    evolve(only_dates, do_chore, advise, max_runs=800, out=tmp_path)
    mine = tmp_path / "library" / "mine" / "SKILL.md"
    mine.parent.mkdir()
    mine.write_text("---\nname: mine\ndescription: Mine.\n---\nBe kind.\n", encoding="utf-8")
    git(tmp_path / "library", "add", ".")
    git(tmp_path / "library", "commit", "-m", "Add mine")

    result = evolve([*only_dates, *chores(90, 100)], do_chore, advise, max_runs=2000, out=tmp_path)
    assert [skill.name for skill in result.library] == ["mind-dates", "mind-units", "mine"]
    subjects = [commit.subject for commit in LibraryStore(tmp_path / "library").history("C")]
    assert "Add mine" in subjects and (tmp_path / "lineages" / "C.1.json").exists()


def test_scoring_on_another_set_leaves_out_what_dev_held(tmp_path):
    evolve(chores(), do_chore, advise, max_runs=800, out=tmp_path)
    board = evaluate(tmp_path, ["A", "C"], tasks=chores(90), run=do_chore)
    assert board.held_out_tasks == 30
    assert board.gains["C-A"].value == pytest.approx(2 / 3)
