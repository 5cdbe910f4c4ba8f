"""Trials to figures, on the tasks that every method has a score for. Pure."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from statistics import fmean

from dev_splits.tasks import Task
from evolve.comparison.agreement import BANDS, agreement, band, is_tie
from evolve.comparison.result import Agreement, Row
from evolve.comparison.trials import Trials
from evolve.intervals import Estimate, mean_gain, mean_score
from evolve.pool_runner import labelled, score_of
from harness.models.meter import Spend
from harness.record import Claim


class Tables:
    """Claims are as the checks grouped them: SQL by its result, for one."""

    def __init__(
        self,
        tasks: Sequence[Task],
        groups: Mapping[str, str],
        held_out: Collection[str],
        trials: Mapping[str, Trials],
    ) -> None:
        self._tasks, self._groups = tasks, groups
        self._ids = [task.id for task in tasks]
        self._held_out = [key for key in self._ids if key in held_out]
        self._single, self._majority = (
            self._means(trials["single"]),
            self._means(trials["majority"]),
        )
        self._claims: dict[str, list[tuple[Claim, ...]]] = {
            key: [trial.record.claims for trial in trials["checks"][key] if trial.record]
            for key in self._ids
        }
        self._band = {key: band(claims[0]) for key, claims in self._claims.items()}

    @property
    def bands(self) -> dict[str, int]:
        counts = Counter(self._band.values())
        return {name: counts[name] for name in BANDS if counts[name]}

    def agreement(self, first_seed: int) -> Agreement:
        return agreement(
            (
                self._claims[task.id][0],
                {label: score_of(r) for label, r in labelled(task, first_seed).items()},
            )
            for task in self._tasks
        )

    def score(self, trials: Trials) -> float:
        return fmean(self._means(trials).values())

    def row(self, trials: Trials, hindsight: bool = False) -> Row:
        scores = self._means(trials)
        passes = list(zip(*(trials[key] for key in self._ids), strict=True))
        ties = [
            is_tie(trial.record.ranking, claims)
            for key in self._ids
            for trial, claims in zip(trials[key], self._claims[key], strict=True)
            if trial.record and trial.record.ranking
        ]
        in_band = {b: [key for key in self._ids if self._band[key] == b] for b in self.bands}
        return Row(
            score=self._score(scores, self._ids),
            by_seed=tuple(fmean(trial.score for trial in own) for own in passes),
            held_out=self._score(scores, self._held_out) if self._held_out else None,
            gain=self._gain(scores, self._single, self._ids),
            over_majority=self._gain(scores, self._majority, self._ids),
            tie_rate=fmean(ties) if ties else None,
            by_band={name: self._gain(scores, self._single, ids) for name, ids in in_band.items()},
            spend=_mean_spend([sum((trial.spend for trial in own), Spend()) for own in passes]),
            hindsight=hindsight,
        )

    def _means(self, trials: Trials) -> dict[str, float]:
        return {key: fmean(trial.score for trial in trials[key]) for key in self._ids}

    def _score(self, scores: Mapping[str, float], ids: Sequence[str]) -> Estimate:
        return mean_score([scores[key] for key in ids], [self._groups[key] for key in ids])

    def _gain(
        self, scores: Mapping[str, float], over: Mapping[str, float], ids: Sequence[str]
    ) -> Estimate:
        gains = [round(scores[key] - over[key], 12) for key in ids]
        return mean_gain(gains, [self._groups[key] for key in ids])


def _mean_spend(passes: Sequence[Spend]) -> Spend:
    counts = dict(sum(passes, Spend()))
    dollars = counts.pop("dollars")
    return Spend(
        dollars=dollars and dollars / len(passes),
        **{name: round(count / len(passes)) for name, count in counts.items()},
    )
