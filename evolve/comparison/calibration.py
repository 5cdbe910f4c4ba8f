"""A rollout's expected score, from what a record says of it. Pure."""

from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from evolve.comparison.result import Bin, Calibration
from harness.record import Record

RIDGE = 1.0
BINS = 10

Features = dict[str, float]
Example = tuple[Features, float]


def features(record: Record, label: str) -> Features:
    """Each lies between -1 and 1, so that one penalty suits them all."""
    claims, ranks = record.claims, record.ranking
    shares = [len(claim.camps[claim.values[label]]) / len(claim.values) for claim in claims]
    base = record.base
    like_base = [claim.values[label] == claim.values[base] for claim in claims] if base else []
    verdicts = {finding.verdict for finding in record.findings if finding.rollout == label}
    contradicted = {v.supported for v in record.verdicts if label in v.contradicted}
    judged = [
        score
        for bout in record.bouts
        for side, score in zip((bout.first, bout.second), bout.scores, strict=True)
        if side == label or ranks[side] == ranks[label]  # or its twin, which stood in for it
    ]
    spread = max(ranks.values(), default=0) - min(ranks.values(), default=0)
    return {
        "share of the pool that agrees": fmean(shares or [0]),
        "agreement with the base": fmean(like_base or [label == base]),
        "rank": (ranks[label] - fmean(ranks.values())) / spread if spread else 0,
        "judge's score": fmean(judged or [0.5]) - 0.5,
        "a check supports it": "supports" in verdicts,
        "a check doubts it": "doubts" in verdicts,
        "a check refutes it": "refutes" in verdicts,
        "contradicted, with evidence": True in contradicted,
        "contradicted, without evidence": False in contradicted,
        "upheld, with evidence": not contradicted and _found(record, "upheld"),
        "a claim was overturned": _found(record, "overturned"),
        "a claim is unresolved": bool(record.unresolved),
    }


def _found(record: Record, outcome: str) -> bool:
    return any(verdict.outcome == outcome and verdict.supported for verdict in record.verdicts)


def predict(intercept: float, weights: Mapping[str, float], seen: Features) -> float:
    return float(expit(intercept + sum(weights[name] * seen[name] for name in weights)))


def calibrate(method: str, dev: Sequence[Example], held_out: Sequence[Example]) -> Calibration:
    intercept, weights = _fit(dev)
    predicted = np.array([predict(intercept, weights, seen) for seen, _ in held_out])
    observed = np.array([score for _, score in held_out])
    places = np.minimum((predicted * BINS).astype(int), BINS - 1)
    bins = [
        Bin(rollouts=own.sum(), predicted=predicted[own].mean(), observed=observed[own].mean())
        for own in (places == place for place in np.unique(places))
    ]
    gaps = sum(each.rollouts * abs(each.predicted - each.observed) for each in bins)
    return Calibration(
        method=method,
        dev_rollouts=len(dev),
        held_out_rollouts=len(held_out),
        intercept=intercept,
        weights=weights,
        brier=np.mean((predicted - observed) ** 2),
        brier_of_constant=np.mean((fmean(score for _, score in dev) - observed) ** 2),
        calibration_error=gaps / len(held_out),
        bins=tuple(bins),
    )


def _fit(examples: Sequence[Example]) -> tuple[float, dict[str, float]]:
    """Ridge logistic regression, on scores that may lie between 0 and 1."""
    names = [name for name in examples[0][0] if len({seen[name] for seen, _ in examples}) > 1]
    table = np.array([[1.0, *(seen[name] for name in names)] for seen, _ in examples])
    scores = np.array([score for _, score in examples])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = table @ weights
        misfit = np.sum(np.logaddexp(0, odds) - scores * odds) + RIDGE * weights @ weights / 2
        return misfit, table.T @ (expit(odds) - scores) + RIDGE * weights

    intercept, *weights = minimize(loss, np.zeros(table.shape[1]), jac=True).x.tolist()
    return intercept, dict(zip(names, weights, strict=True))
