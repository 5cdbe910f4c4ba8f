"""The opening of a report: did it help, by how much, how sure is that, and at what cost."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

from evolve.comparison.result import Comparison
from evolve.intervals import Estimate
from evolve.scoreboard import Scoreboard
from harness.models.meter import Spend
from reports.run import Run
from reports.words import cost, counted, interval, percent, points, reading

# The questions of a study are fixed, so that its best-looking gain cannot become the headline.
_QUESTIONS = {"C-A": "From nothing", "D-B": "On top of library B"}
_VERDICTS = {
    "better": "evolving the skills helped",
    "worse": "evolving the skills hurt",
    "not proven": "a gain is not proven",
    "unchanged": "no change passed the gate",
}


@dataclass(frozen=True)
class Answer:
    verdict: str
    sentences: list[str]


@dataclass(frozen=True)
class Pairing:
    new: str
    old: str
    gain: Estimate
    reading: str  # better, worse, not proven, or unchanged where the two are one library


def pairings(board: Scoreboard) -> dict[str, Pairing]:
    """The board's gains. A name may hold hyphens, so keys are matched and never split."""
    found = {}
    for new, old in permutations(board.arms, 2):
        if gain := board.gains.get(key := f"{new}-{old}"):
            same = board.arms[new].libraries == board.arms[old].libraries
            found[key] = Pairing(new, old, gain, "unchanged" if same else reading(gain))
    return {key: found[key] for key in board.gains}


def answer(run: Run) -> Answer:
    if run.study:
        return _of_study(run.study)
    if run.evaluation:
        return _of_evaluation(run, run.evaluation)
    if run.comparison and not run.lineages:
        return _of_comparison(run.comparison)
    return _of_evolution(run)


def _of_study(board: Scoreboard) -> Answer:
    asked = {opening: pairings(board)[key] for key, opening in _QUESTIONS.items()}
    verdicts = {opening: _VERDICTS[pair.reading] for opening, pair in asked.items()}
    if len(alike := set(verdicts.values())) == 1:
        verdict = f"{alike.pop().capitalize()}."
    else:
        verdict = " ".join(f"{opening}, {own}." for opening, own in verdicts.items())
    sentences, subject, score = [], "evolved skills", "the held-out score"
    for opening, pair in asked.items():
        if pair.reading == "unchanged":
            stays = percent(board.arms[pair.old].score.value)
            sentences.append(f"{opening}, the library stayed as it was, scoring {stays}.")
        else:
            sentences.append(f"{opening}, {subject} {_moved(pair.gain, score)}.")
            subject, score = "they", "it"
    took = _took(board.runs, list(board.spend.values()))
    return Answer(verdict, [*sentences, *_outdone(board), took])


def _of_evaluation(run: Run, board: Scoreboard) -> Answer:
    runs = board.runs + sum(lineage.runs for lineage in run.lineages)
    closing = [*_outdone(board), _took(runs, list(board.spend.values()))]
    pairs = list(pairings(board).values())
    if not pairs:
        [(name, arm)] = board.arms.items()
        low, high = percent(arm.score.low), percent(arm.score.high)
        sure = f"The 95% interval is {low} to {high}, and no other version was scored beside it."
        return Answer(f"{name} scores {percent(arm.score.value)} on held-out.", [sure, *closing])
    last = pairs[-1]
    verdict = {
        "not proven": f"A gain of {last.new} over {last.old} is not proven.",
        "unchanged": f"{last.new} is the same library as {last.old}.",
    }.get(last.reading, f"{last.new} does {last.reading} than {last.old}.")
    sentences = [f"Against {pair.old}, {pair.new} {_moved(pair.gain)}." for pair in pairs]
    return Answer(verdict, [*sentences, *closing])


def _of_evolution(run: Run) -> Answer:
    kept = sum(c.status == "kept" for lineage in run.lineages for c in lineage.candidates)
    tried = sum(len(lineage.candidates) for lineage in run.lineages)
    return Answer(
        f"Evolution kept {counted(kept, 'change')}. Held-out is not scored yet.",
        [
            f"With {counted(tried, 'candidate')} tried, a gain on unseen tasks is not proven.",
            _took(sum(lineage.runs for lineage in run.lineages), list(run.spend.values())),
        ],
    )


def _of_comparison(comparison: Comparison) -> Answer:
    rivals = {
        name: row
        for name, row in comparison.methods.items()
        if name != "single" and not row.hindsight
    }
    name, best = max(rivals.items(), key=lambda rival: rival[1].score.value)
    return Answer(
        f"{name} does better than a single rollout."
        if reading(best.gain) == "better"
        else "A gain over a single rollout is not proven.",
        [
            f"The highest of {counted(len(rivals), 'method')} is {name}. Against a single "
            f"rollout it {_moved(best.gain, 'the score')}.",
            f"A pass over {counted(comparison.tasks, 'task')} takes {cost(best.spend)}.",
        ],
    )


def _moved(gain: Estimate, score: str = "the held-out score") -> str:
    if not gain.proven:
        return f"moved {score} by {points(gain.value)} points, not proven ({interval(gain)})"
    verb = "raised" if gain.value > 0 else "lowered"
    return f"{verb} {score} by {percent(abs(gain.value))} points ({interval(gain)})"


def _outdone(board: Scoreboard) -> list[str]:
    system = board.baselines.get("best one system", 0)
    if system <= max(arm.score.value for arm in board.arms.values()):
        return []
    return [f"The best one system alone scores {percent(system)}, above every library."]


def _took(runs: int, stages: Sequence[Spend]) -> str:
    """A user's own function may call a model that we never see."""
    spend = sum(stages, Spend())
    paid = f" and {cost(spend)}" if spend.calls else ", with no model cost recorded"
    return f"It took {counted(runs, 'run')}{paid}."
