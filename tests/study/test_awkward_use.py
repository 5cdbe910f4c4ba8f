"""Ways of using a folder or the API that once gave a wrong result or a traceback."""

import json
from itertools import count
from pathlib import Path

import pytest

from dev_splits.split import split_tasks
from skillratchet import (
    BadInput,
    Outcome,
    Paused,
    Rollout,
    Skill,
    SkillratchetError,
    Task,
    evaluate,
    evolve,
    load_tasks,
    study,
)
from tests.support.cli import cli
from tests.support.toy import advise, chores, do_chore, pool_rows, write_rows

IDLE = [Skill("idle", "Does nothing.", "Be kind.")]


@pytest.fixture
def tasks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_rows(Path("tasks.jsonl"), pool_rows(40))


def test_after_folds_other_tasks_related_to_dev_are_left_out(tasks):
    study(write_rows(tasks, pool_rows()), "out", human="empty", folds=2)
    renamed = [row | {"id": f"new-{row['id']}"} for row in pool_rows(90)]
    board = evaluate("out", ["A", "C"], tasks=write_rows(Path("other.jsonl"), renamed))
    assert board.held_out_tasks == 40 + 10


def test_a_dev_task_under_a_held_out_id_is_not_scored(tasks):
    evolve(tasks, out="out")
    split, rows = (
        json.loads(Path("out/split.json").read_bytes()),
        {r["id"]: r for r in pool_rows(40)},
    )
    held, dev = split["held_out"][0], split["dev"][0]
    rows[held] = rows.pop(dev) | {"id": held}
    write_rows(tasks, rows.values())
    assert evaluate("out", "C~1").held_out_tasks == len(split["held_out"]) - 1


def test_naming_the_folders_own_tasks_still_counts_a_look(tasks):
    evolve(tasks, out="out")
    assert [evaluate("out", [rev], tasks=tasks).looks for rev in "AC"] == [1, 2]


def test_another_sets_grader_is_tried_before_it_grades_revisions(tasks):
    evolve(tasks, out="out")
    rows = [row | {"reference": "none of them"} for row in pool_rows(8, 100)]
    assert evaluate("out", tasks=write_rows(Path("other.jsonl"), rows)).setting.mode == "select"


def test_another_runners_scores_replace_none_of_the_folders(tasks):
    study(tasks, "out", human="empty", run=lambda *_: 0.25, propose=lambda _: None, max_runs=200)
    assert evaluate("out", ["A"]).arms["A"].score.value == 0.5
    [stored] = Path("out/scores").iterdir()
    assert set(json.loads(stored.read_bytes())["scores"].values()) == {0.25}


@pytest.mark.parametrize("guard", ["A C --max-drop 2", "A C --min-score 90", "C --max-drop 0"])
def test_a_guard_with_only_one_possible_result_is_refused(guard):
    ran = cli("eval", "out", *guard.split())
    assert ran.status == 2 and guard.split()[-2] in ran.err


def test_eval_names_what_it_lacks(tasks):
    assert cli("prune", "out", "protocol", "--tasks", tasks).status == 0
    assert "name the versions" in cli("eval", "out").err
    tasks.unlink()
    assert "If either has moved" in cli("eval", "out", "pruned").err


def test_a_studys_retries_on_held_out_stay_within_max_runs(tmp_path):
    held_out, calls = split_tasks(chores(), 0).held_out, count()

    def run(task, library):
        next(calls)
        return None if task.id in held_out[:10] else do_chore(task, library)

    def propose(package):
        next(calls)
        return advise(package)

    with pytest.raises(SkillratchetError, match="held-out"):
        study(chores(), tmp_path, human=IDLE, run=run, propose=propose, max_runs=140)
    assert next(calls) <= 140


def test_errors_that_max_runs_leaves_no_retry_for_pause_the_scoring(tmp_path):
    def flaky(task, library):
        return None if next(calls) % 3 == 0 else 1

    evolve(chores(8, 100), do_chore, advise, max_runs=40, out=tmp_path)
    calls, options = count(), {"tasks": chores(), "max_runs": 60}
    with pytest.raises(Paused, match="leaves no retry"):
        evaluate(tmp_path, ["A"], run=flaky, **options)
    assert next(calls) == 60
    assert evaluate(tmp_path, ["A"], run=do_chore, **options).left_out == 0


def test_too_few_runs_are_refused_with_the_number_to_give(tasks):
    ran = cli("study", tasks, "--out", "out", "--max-runs", 119, "--dry-run")
    assert ran.status == 3 and "at least 120" in ran.err


def test_a_dry_run_does_not_call_a_paid_proposer_free(tasks):
    ran = cli("evolve", tasks, "--out", "out", "--proposer", "inbox", "--dry-run")
    assert "comes on top" in ran.err


@pytest.mark.parametrize("side", ["dev", "held_out"])
def test_a_side_with_no_score_is_refused_before_any_run(tasks, side):
    ids, rows = getattr(split_tasks(load_tasks(tasks), 0), side), pool_rows(40)
    rows = [row | {"rollouts": []} if row["id"] in ids else row for row in rows]
    ran = cli("study", write_rows(tasks, rows), "--out", "out")
    assert ran.status == 2 and f"no {side.replace('_', '-')} task has a scored" in ran.err


def test_evolving_goes_on_after_exporting_to_the_folder_that_it_began_from(tasks):
    mine = Path(".claude/skills/mine/SKILL.md")
    mine.parent.mkdir(parents=True)
    mine.write_text("---\nname: mine\ndescription: Mine.\n---\nBe kind.\n", encoding="utf-8")
    command = ("evolve", tasks, "--out", "out", "--from", ".claude/skills", "--json")
    first = cli(*command).json
    assert len(first["skills"]) == 2 and cli("export", "out", "D", "--to", "claude").status == 0
    assert cli(*command).json == first
    mine.write_text("---\nname: mine\ndescription: Mine.\n---\nBe brief.\n", encoding="utf-8")
    assert "another library" in cli(*command).err


def test_a_new_runner_starts_afresh_after_new_tasks_too(tmp_path):
    for size in (60, 90):
        assert evolve(chores(size), do_chore, advise, max_runs=800, out=tmp_path).library
    again = evolve(chores(90), lambda *_: 0, advise, max_runs=800, out=tmp_path, runner_id="v2")
    assert not again.library


def test_an_option_given_as_a_list_resumes(tasks):
    first, again = (evolve(tasks, out="out", column=["id=id"]) for _ in range(2))
    assert first == again


@pytest.mark.parametrize(
    ("task", "cause"),
    [
        (Task(7, "x"), "strings"),
        (Task("a", "x", reference=4), "strings"),
        (Task("a", "x", workspace="."), "a Path"),
        (Task("a", "x", workspace=Path("nowhere")), "exists"),
        (Task("a", "x", rollouts=(Rollout("4", score=85),)), "from 0 to 1"),
    ],
)
def test_tasks_built_in_python_are_checked_like_those_in_files(task, cause):
    with pytest.raises(BadInput, match=cause):
        evolve([*chores(), task], do_chore, advise)


@pytest.mark.parametrize("result", [(0, None), (0, "cut \udcff"), Outcome(0, None)])
def test_odd_feedback_does_not_end_a_paid_study(tmp_path, result):
    board = study(chores(12), tmp_path, human="empty", run=lambda *_: result, propose=advise)
    assert board.errors == 0 and board.held_out_tasks == 3


def test_sampling_takes_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli("data", "sample", ".", "--run-cmd", "true").status == 2
