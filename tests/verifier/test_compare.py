"""`compare` and `progress`, as a user runs them."""

import json
from dataclasses import replace

import pytest

from dev_splits.save import write_tasks
from dev_splits.tasks import Rollout, Task
from evolve.comparison.agreement import band
from harness.record import Claim
from skillratchet import Skill, compare, study
from tests.support.cli import cli
from tests.support.judge import judge, pool, scored
from tests.support.model_server import ModelServer, Say

SHAPES = [("yes", "yes", "yes"), ("yes", "yes", "no"), ("yes", "no", "no"), ("no", "no", "no")]
TASKS = [pool(*SHAPES[n % 4], key=f"t{n}", right="yes") for n in range(24)]
KNOWS = judge(lambda text, criterion: 0.9 if "\nyes\n" in text else 0.1)


def saved(tmp_path, tasks=TASKS):
    write_tasks(tasks, tmp_path / "tasks.jsonl")
    return tmp_path / "tasks.jsonl", "--out", tmp_path / "out"


def paid(server):
    return {"model": "openai/scripted", "api_base": server.url, "price": "1,1", "workers": 4}


def flags(server):
    return "--model", "openai/scripted", "--api-base", server.url


def rewards(out):
    return [json.loads(line) for line in (out / "rewards.jsonl").read_text("utf-8").splitlines()]


def test_with_no_model_the_figures_are_those_worked_by_hand(tmp_path):
    result = cli("compare", *saved(tmp_path), "--library", "empty", "--json").json
    methods = result["methods"]
    scores = {name: row["score"] for name, row in methods.items()}
    half = dict.fromkeys(("single", "majority", "checks", "checks+revise"), 0.5)
    assert scores == pytest.approx(half | {"oracle": 0.75})
    assert methods["oracle"]["gain"] == pytest.approx(0.25)
    assert methods["oracle"]["by_band"]["middle"]["value"] == pytest.approx(0.5)
    assert (methods["majority"]["tie_rate"], result["seeds"]) == (0, [0, 1, 2])
    assert result["bands"] == {"consensus": 12, "middle": 12}
    assert result["agreement"] == {
        "consensus": 12,
        "disputed": 12,
        "consensus_wrong": 0.5,
        "dispute_holds_right": 1,
        "commonest_right": 0.5,
    }
    curve = result["pool_sizes"]["oracle"]
    assert curve["1"] < curve["2"] < curve["3"] == 0.75
    shown = cli("compare", *saved(tmp_path), "--library", "empty").out
    assert "oracle (sees scores)" in shown
    assert "with no LLM" in shown


@pytest.mark.parametrize(
    ("values", "name"),
    [("aaaaaaaa", "consensus"), ("aaaaaaab", "low"), ("aabbccdd", "middle"), ("abcdefgh", "high")],
)
def test_bands_are_thirds_of_the_greatest_entropy(values, name):
    assert band([Claim(name="answer", values={f"r{n}": v for n, v in enumerate(values)})]) == name


def test_too_few_tasks_are_compared_without_calibration(tmp_path):
    result = compare([pool("1", "2", right="1")], tmp_path, library="empty")
    assert (result.methods["majority"].tie_rate, result.calibration) == (1, None)
    assert "No score was calibrated" in result.notes[0]


def test_each_row_shows_its_own_cost_though_calls_are_shared(tmp_path):
    with ModelServer(KNOWS) as server:
        options = {"only": ["llm-verifier"], "sweep": {"criteria": [1, 3]}} | paid(server)
        result = compare(TASKS, tmp_path, **options)
        assert compare(TASKS, tmp_path, **options) == result
    row, swept = result.methods["llm-verifier"], result.sweeps["criteria"]
    assert row.score.value == 0.75
    assert row.spend.calls == len(server.requests) == 12 * 3 * 2
    assert (swept[1].spend.calls, swept[3].spend.calls) == (12 * 2, 12 * 3 * 2)
    assert row.spend.dollars == pytest.approx(
        (row.spend.input_tokens + row.spend.output_tokens) / 1e6
    )


def test_every_method_runs_and_a_revision_costs_its_selection_too(tmp_path):
    ruling = {"verdicts": [], "reason": "", "base": "r01", "rebuild": False, "plan": []}
    reply = ruling | {"unresolved": [], "analysis": "", "summary": "", "better": "first"}
    reply |= {"best": "r01", "files": [{"name": "answer.txt", "text": "yes"}]}

    def script(seen):
        if "Your role: grader" in seen.system:
            labels = [label for label in ("r01", "r02", "r03") if f"# {label}" in seen.text]
            return {"grades": [{"rollout": label, "analysis": "", "score": 5} for label in labels]}
        return reply if "Your role" in seen.system else KNOWS(seen)

    with ModelServer(script) as server:
        methods = compare(TASKS[:4], tmp_path, library="empty", **paid(server)).methods
    calls = {name: row.spend.calls for name, row in methods.items() if row.spend.calls}
    assert calls == {
        "best-of-n": 2,
        "pairwise": 2,
        "llm-verifier": 12,
        "agentic": 4,
        "agentic+revise": 8,
        "aggregate": 4,
        "veriharness": 10,
        "veriharness+revise": 10,
    }
    assert (methods["aggregate"].score.value, methods["best-of-n"].tie_rate) == (1, 0.5)


@pytest.mark.parametrize(
    "failure", [Say(status=400, error="too long", code="context_length_exceeded"), "No letter."]
)
def test_a_task_with_an_error_is_left_out_for_every_method(tmp_path, failure):
    with ModelServer(
        lambda seen: failure if "Question t1?" in seen.text else KNOWS(seen)
    ) as server:
        result = compare(TASKS, tmp_path, only=["llm-verifier"], library="empty", **paid(server))
    assert (result.tasks, result.left_out, bool(result.errors)) == (23, 1, True)
    assert result.methods["llm-verifier"].score.value == result.methods["oracle"].score.value
    assert result.methods["oracle"].score.value == pytest.approx(17 / 23)


def test_rewards_rest_on_dev_scores_alone_and_reach_unscored_rollouts(tmp_path):
    unscored = Task("new", "New?", rollouts=(Rollout("no"), Rollout("yes"), Rollout("yes")))
    tasks = [*(replace(task, reference=None) for task in TASKS), unscored]
    first = compare(tasks, tmp_path / "a", library="empty", seeds=1).calibration
    held_out = json.loads((tmp_path / "a/split.json").read_text("utf-8"))["held_out"]
    changed = [
        replace(task, rollouts=tuple(replace(r, score=r.score and 0.0) for r in task.rollouts))
        if task.id in held_out
        else task
        for task in tasks
    ]
    second = compare(changed, tmp_path / "b", library="empty", seeds=1).calibration
    assert rewards(tmp_path / "a") == rewards(tmp_path / "b")
    assert first.brier != second.brier
    assert sum(each.rollouts for each in first.bins) == first.held_out_rollouts
    line = rewards(tmp_path / "a")[-1]
    values = line["record"]["claims"][0]["values"]
    assert [values[rollout["label"]] for rollout in line["rollouts"]] == ["no", "yes", "yes"]


def test_an_informative_record_gives_better_rewards_than_a_constant(tmp_path):
    tasks = [pool("yes", "no", "maybe", key=f"t{n}", right="yes") for n in range(12)]
    with ModelServer(KNOWS) as server:
        fit = compare(tasks, tmp_path, only=["llm-verifier"], criteria=("Right?",), **paid(server))
    assert fit.calibration.method == "llm-verifier"
    assert fit.calibration.brier < fit.calibration.brier_of_constant / 2


def test_a_dry_run_or_a_small_budget_calls_nothing(tmp_path):
    with ModelServer(KNOWS) as server:
        command = ("compare", *saved(tmp_path), *flags(server))
        estimates = cli(*command, "--dry-run", "--json").json["estimates"]
        assert cli(*command, "--max-runs", 5).status == 3
    assert estimates["pairwise"]["calls"] == 12
    assert estimates["llm-verifier"]["dollars"] is None
    assert not server.requests


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--only", "judge"), "not one of"),
        (("--only", "pairwise"), "--model"),
        (("--sweep", "repeats=1,2"), "llm-verifier"),
        (("--sweep", "pool=two"), "whole numbers"),
        (("--sweep", "size=2"), "not one of"),
        (("--seeds", "0"), "at least 1"),
    ],
)
def test_bad_options_name_their_cause(tmp_path, options, cause):
    ran = cli("compare", *saved(tmp_path), *options)
    assert (ran.status, cause in ran.err) == (2, True)


def test_a_study_evolves_the_verifiers_criteria(tmp_path):
    """The judge leans to the wrong answer until a criterion names the right one."""
    useful = Skill("assent", "Prefer agreement.", "An answer that assents is the sound one.")

    def worth(text, criterion):
        right = "\nyes\n" in text
        return float(right) if useful.body in criterion else 0.55 - 0.1 * right

    tasks = [pool("yes", "no", key=f"t{n}", right="yes") for n in range(60)]
    with ModelServer(judge(worth)) as server:
        options = {"method": "llm-verifier", "criteria": ("Right?",), "repeats": 1} | paid(server)
        board = study(tasks, tmp_path, human="empty", propose=lambda _: [useful], **options)
    assert (board.arms["A"].score.value, board.arms["C"].score.value) == (0, 1)


def test_progress_keeps_what_finished_and_resumes(tmp_path):
    tasks = [Task(key, f"Do {key}.", rollouts=(Rollout(trajectory="did\ndid"),)) for key in "ab"]

    def script(seen):
        return scored(progress=seen.text.count("did\n") / 2)

    with ModelServer(lambda seen: "?" if "Do b." in seen.text else script(seen)) as server:
        command = ("progress", *saved(tmp_path, tasks), *flags(server), "--repeats", 1)
        failed = cli(*command)
        assert (failed.status, "task 'b'" in failed.err) == (1, True)
        assert len((tmp_path / "out/progress.jsonl").read_text("utf-8").splitlines()) == 1
        server.script, server.requests = script, []
        trails = cli(*command, "--json").json["rollouts"]
    assert len(server.requests) == 2
    assert [point["score"] for point in trails[1]["checkpoints"]] == pytest.approx([0.5, 1])


def test_the_terminal_bench_figures_are_reproduced(shared, tmp_path):
    trials = shared / "data/terminal-bench-2.0/trials"
    methods = compare(trials, tmp_path, library="empty", seeds=1).methods
    assert [round(100 * methods[m].score.value, 1) for m in ("single", "oracle")] == [83.1, 92.1]
