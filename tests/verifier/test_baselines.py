"""The baselines, through `verify --method`."""

import re

import pytest

from dev_splits.save import write_tasks
from dev_splits.tasks import Rollout, Task
from harness.agents.job import Played
from harness.baselines.judged import Judged
from harness.case import blind
from harness.method import delivered
from skillratchet import verify
from skillratchet.methods import METHODS
from skills_library.library import Library
from tests.support.cli import cli
from tests.support.judge import pool, stated_worth
from tests.support.model_server import ModelServer, in_turn

CASE = blind(pool("worth 0.2", "worth 0.2", "worth 0.9", "worth 0.5", "worth 0.4"), 0)
LABELS = {attempt.answer: attempt.label for attempt in reversed(CASE.attempts)}
BEST = LABELS["worth 0.9"]


class Player:
    identity = "player"

    def __init__(self, reply, draft=None):
        self.reply, self.draft, self.jobs = reply, draft or {}, []

    def play(self, job):
        self.jobs.append(job)
        return Played(job.reply_type.model_validate(self.reply(job)), draft=self.draft)


def run(name, player, mode="select"):
    return Judged(name, player, mode)(CASE, Library())


def test_best_of_n_asks_again_until_each_distinct_rollout_has_a_grade():
    from harness.agents.tool_loop import ToolLoop

    grades = [
        {"rollout": label, "analysis": "", "score": round(10 * stated_worth(answer, ""))}
        for answer, label in LABELS.items()
    ]
    with ModelServer(in_turn({"grades": grades[1:]}, {"grades": grades})) as server:
        record = run("best-of-n", ToolLoop(server.model()))
    assert (record.base, len(server.requests)) == (BEST, 2)
    assert sorted(record.ranking.values()) == [2, 2, 4, 5, 9]


def test_the_knockout_takes_one_match_for_each_loser():
    def prefer(job):
        first, second = map(float, re.findall(r"worth ([\d.]+)", job.prompt))
        return {"analysis": "", "better": "first" if first > second else "second"}

    player = Player(prefer)
    assert (run("pairwise", player).base, len(player.jobs)) == (BEST, 3)


def test_a_drawn_final_shows_as_a_tie():
    record = run("pairwise", Player(lambda job: {"analysis": "", "better": "neither"}))
    leading = {CASE.attempt(label).answer for label, rank in record.ranking.items() if rank == 2}
    assert len(leading) == 2


def test_the_agentic_verifier_revises_only_when_asked():
    def reply(job):
        return {"reason": "Checked.", "best": BEST, "summary": "Raised."}

    player = Player(reply, draft={"answer.txt": b"worth 1"})
    assert delivered(CASE, run("agentic", player)) == {"answer.txt": b"worth 0.9"}
    assert delivered(CASE, run("agentic", player, "revise")) == {"answer.txt": b"worth 1"}
    selecting, choosing, _ = player.jobs
    assert selecting.files
    assert selecting.digest == choosing.digest


def test_aggregation_rewrites_only_the_pools_own_files():
    files = [{"name": "answer.txt", "text": "worth 1"}, {"name": "../notes.txt", "text": "x"}]
    player = Player(lambda job: {"analysis": "", "base": BEST, "files": files})
    record = run("aggregate", player, "revise")
    assert record.changes == {"answer.txt": b"worth 1"}
    assert "../notes.txt" in record.notes[0]
    assert "(given 2 times)" in player.jobs[0].prompt
    assert not player.jobs[0].files


def systems(key, *scored):
    rollouts = (Rollout(a, score=s, system=n) for n, (a, s) in zip("xyz", scored, strict=True))
    return Task(key, f"{key}?", rollouts=tuple(rollouts))


TASKS = [
    systems("a", ("1", 1), ("2", 0), ("2", 0)),
    systems("b", ("3", 1), ("4", 0), ("4", 0)),
    systems("c", ("5", 0), ("5", 0), ("6", 1)),
]


@pytest.mark.parametrize(
    ("method", "answers"), [("majority", "245"), ("best-system", "135"), ("oracle", "136")]
)
def test_verify_takes_the_free_methods(tmp_path, method, answers):
    folders = sorted(verify(TASKS, tmp_path, method=method).folders.values())
    assert "".join((f / "deliverables/answer.txt").read_text("utf-8") for f in folders) == answers


@pytest.mark.parametrize("method", [name for name, entry in METHODS.items() if entry.needs])
def test_a_paid_method_names_what_it_needs(tmp_path, method):
    write_tasks(TASKS, tmp_path / "tasks.jsonl")
    ran = cli("verify", tmp_path / "tasks.jsonl", "--out", tmp_path / "out", "--method", method)
    assert (ran.status, "--model" in ran.err) == (2, True)


@pytest.mark.parametrize("method", ["oracle", "best-system", "majority"])
def test_evolution_refuses_a_method_that_uses_no_skills(tmp_path, method):
    write_tasks([pool("1", "2", key=f"t{n}", right="1") for n in range(8)], tmp_path / "t.jsonl")
    ran = cli("study", tmp_path / "t.jsonl", "--out", tmp_path / "out", "--method", method)
    assert (ran.status, "uses no skills" in ran.err) == (2, True)
