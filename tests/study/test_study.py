"""`study`, `evolve` and `eval` on pools, with no model."""

import json
import shutil

import pytest

from skillratchet.lock import locked
from skills_library.store import LibraryStore
from tests.support.cli import cli
from tests.support.toy import pool_rows, write_rows


def commits(document):
    return {name: arm["commit"] for name, arm in document["arms"].items()}


def split_of(out):
    return json.loads((out / "split.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    tasks = write_rows(folder / "tasks.jsonl", pool_rows())
    return folder, cli("study", tasks, "--out", folder / "out", "--json").json


@pytest.fixture
def done(first, tmp_path):
    """A copy of the finished study: its task file and its folder."""
    shutil.copytree(first[0], tmp_path, dirs_exist_ok=True)
    return tmp_path / "tasks.jsonl", tmp_path / "out"


def test_a_study_gives_four_scores_a_history_and_a_report(first):
    folder, result = first
    assert result["held_out_tasks"] == 20 and result["looks"] == 1
    assert {name: arm["score"] for name, arm in result["arms"].items()} == pytest.approx(
        {"A": 0.5, "B": 0.5, "C": 1, "D": 1}
    )
    assert list(result["gains"]) == ["C-A", "B-A", "D-B", "C-B"]
    assert result["gains"]["C-A"]["ci"][0] > 0
    assert result["arms"]["B"]["label"] == "starter (model-written)"
    assert result["setting"]["runner"] == "checks only, no LLM"
    assert LibraryStore(folder / "out" / "library").refs().items() >= commits(result).items()
    assert (folder / "out" / "report.html").is_file()


def test_the_same_seed_gives_the_same_libraries_with_any_workers(first, tmp_path):
    folder, result = first
    again = cli("study", folder / "tasks.jsonl", "--out", tmp_path, "--workers", 5, "--json").json
    assert again == result


def test_held_out_scores_change_no_library(first, tmp_path):
    folder, result = first
    rows, held_out = pool_rows(), split_of(folder / "out")["held_out"]
    for row in rows:
        for rollout in row["rollouts"] if row["id"] in held_out else ():
            rollout["score"] = 1 - rollout["score"]
    flipped = cli(
        "study", write_rows(tmp_path / "t.jsonl", rows), "--out", tmp_path / "out", "--json"
    ).json
    assert commits(flipped) == commits(result)
    assert flipped["arms"]["C"]["score"] == 0


def test_resuming_a_finished_study_is_no_new_look(first, done):
    tasks, out = done
    assert cli("study", tasks, "--out", out, "--json").json == first[1]
    table = cli("study", tasks, "--out", out).out
    assert "not proven" in table and "best one system" in table


def test_a_change_of_settings_or_data_is_noticed(done):
    tasks, out = done
    changed = cli("study", tasks, "--out", out, "--risk", 0.5)
    assert changed.status == 2 and "--risk 0.1, not 0.5" in changed.err
    assert "another library" in cli("study", tasks, "--out", out, "--human", "empty").err
    write_rows(tasks, [row | {"task": f"{row['task']}!"} for row in pool_rows()])
    assert "dev tasks have changed" in cli("study", tasks, "--out", out).err


def test_new_tasks_never_turn_dev_into_held_out(done):
    tasks, out = done
    before = split_of(out)
    result = cli("study", write_rows(tasks, pool_rows(120)), "--out", out, "--json").json
    assert set(before["dev"]) < set(split_of(out)["dev"])
    assert result["arms"]["C"]["score"] == 1 and result["held_out_tasks"] == 30


def test_eval_counts_its_look_and_fails_a_regression(done):
    _, out = done
    result = cli("eval", out, "A", "C", "--max-drop", 0, "--json").json
    assert result["gains"]["C-A"]["gain"] == 0.5 and result["looks"] == 2
    worse = cli("eval", out, "C", "starter", "--max-drop", 0.1)
    assert worse.status == 1 and "regression" in worse.err
    assert cli("eval", out, "A", "--min-score", 0.9).status == 1
    assert cli("eval", out, "nowhere").status == 2


def test_folds_hold_every_task_out_once(done, tmp_path):
    tasks, _ = done
    out = tmp_path / "folds"
    result = cli("study", tasks, "--out", out, "--folds", 2, "--human", "empty", "--json").json
    assert result["held_out_tasks"] == 80 and result["arms"]["C"]["score"] == 1
    assert cli("eval", out, "A", "C2", "--json").json["held_out_tasks"] == 40
    assert "no task is held out" in cli("eval", out, "C", "C2").err


def test_evolve_stores_nothing_of_held_out(done, tmp_path):
    tasks, _ = done
    out = tmp_path / "one"
    assert cli("evolve", tasks, "--out", out, "--json").json["skills"]
    stored = json.loads((out / "tasks.json").read_text(encoding="utf-8"))["tasks"]
    assert sorted(stored) == split_of(out)["dev"] and not (out / "scores").exists()


def test_without_references_the_mode_is_select_and_says_so(tmp_path):
    rows = [{k: v for k, v in row.items() if k != "reference"} for row in pool_rows(40)]
    ran = cli("study", write_rows(tmp_path / "t.jsonl", rows), "--out", tmp_path / "out", "--json")
    assert ran.json["setting"]["mode"] == "select" and "could not be graded" in ran.err


def test_a_dead_grader_stops_before_spending(done, tmp_path):
    ran = cli("study", done[0], "--out", tmp_path / "new", "--grader", "command:false")
    assert ran.status == 1 and "the grader fails" in ran.err
    assert not (tmp_path / "new" / "library").exists()


def test_a_second_process_is_turned_away(done):
    tasks, out = done
    with locked(out):
        ran = cli("study", tasks, "--out", out)
    assert ran.status == 1 and "another skillratchet process" in ran.err


def test_a_users_own_folder_is_not_written_over(done, tmp_path):
    (tmp_path / "mine" / "library").mkdir(parents=True)
    assert cli("study", done[0], "--out", tmp_path / "mine").status == 2
    assert [path.name for path in (tmp_path / "mine").iterdir()] == ["library"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [('{"id": "a", "task": "x"}\n{oops', "line 2"), ('{"id": "a", "task": "x"}', "too few tasks")],
)
def test_bad_input_exits_2_and_makes_no_folder(tmp_path, text, cause):
    (tmp_path / "t.jsonl").write_text(text, encoding="utf-8")
    ran = cli("study", tmp_path / "t.jsonl", "--out", tmp_path / "out")
    assert ran.status == 2 and cause in ran.err and not (tmp_path / "out").exists()


def test_options_can_stand_in_the_config_file(done, tmp_path, monkeypatch):
    tasks, out = done
    monkeypatch.chdir(tmp_path)
    (tmp_path / "skillratchet.toml").write_text("seed = 3\nmax_runs = 9000", encoding="utf-8")
    assert "--seed 0, not 3" in cli("study", tasks, "--out", out).err
    assert cli("study", tasks, "--out", out, "--seed", 0).status == cli("log", out).status == 0
    (tmp_path / "skillratchet.toml").write_text("max_cots = 5", encoding="utf-8")
    assert "unknown option 'max-cots'" in cli("study", tasks, "--out", out).err
