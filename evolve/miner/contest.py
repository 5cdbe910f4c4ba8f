"""The vote on one pool, and what one more rule would do to it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import get_args

import numpy as np

from evolve.miner.rule import Factor, Move, Rule
from evolve.miner.specimen import Floats, Integers, Specimen
from harness.claims import ANSWER
from harness.record import Claim, Finding
from harness.vote import STRENGTH, Ballot, vote

WEIGHTS = (0.5, 1, 2, 3, 5)
VOTES = tuple(Move(verdict, weight) for weight in WEIGHTS for verdict in ("doubts", "supports"))
FIXES = tuple(Move("refutes", 1, factor) for factor in get_args(Factor))
MOVES = VOTES + FIXES
SOFTNESS = 0.08  # ranks this close count as nearly tied, so that a lucky tie earns no credit
_PUSHES = np.array([STRENGTH[move.verdict] * move.weight for move in VOTES])


@dataclass(frozen=True)
class Contest:
    specimen: Specimen
    claims: tuple[Claim, ...]
    findings: tuple[Finding, ...]
    weights: Mapping[str, float]
    revising: bool
    _changes: dict[tuple[Rule, float], float] = field(default_factory=dict)

    def change(self, rule: Rule, weight: float) -> float:
        """What one more skill would add to the score."""
        if not self.specimen.marks(rule) or (self._is_level and not rule.factor):
            return 0.0
        if (rule, weight) not in self._changes:
            self._changes[rule, weight] = self.given(rule, weight).score - self.score
        return self._changes[rule, weight]

    def given(self, rule: Rule, weight: float) -> "Contest":
        """The same vote with one more skill in the library."""
        skill = f"new rule {len(self.findings)}"
        if not (found := self.specimen.findings(rule, skill)):
            return self
        weights = {**self.weights, skill: weight}
        findings = (*self.findings, *found)
        return Contest(self.specimen, self.claims, findings, weights, self.revising)

    @cached_property
    def ballot(self) -> Ballot:
        labels = self.specimen.labels
        return vote(labels, self.claims, self.findings, self.weights, revising=self.revising)

    @cached_property
    def score(self) -> float:
        """Of what the vote delivers. NaN where that is unscored."""
        if fix := self.ballot.fixes.get(ANSWER):
            return self.specimen.worth(fix)
        return float(self.specimen.scores[self._base])

    def gains(self) -> tuple[Integers, Integers, Floats]:
        """Traits, moves and about how much each such pair would change the score, if at all."""
        table = np.hstack([self._vote_gains(), self._fix_gains()])
        traits, moves = np.nonzero(table)
        return traits, moves, table[traits, moves]

    @cached_property
    def _is_level(self) -> bool:
        """Whether the score is the same whichever rollout wins."""
        return len(set(self.specimen.scores)) == 1 and all(f.fix is None for f in self.findings)

    @cached_property
    def _base(self) -> int:
        return self.specimen.labels.index(self.ballot.base or "")

    def _vote_gains(self) -> Floats:
        specimen, scores = self.specimen, self._scores()
        if np.all(scores == scores[0]):
            return np.zeros((len(specimen.traits), len(VOTES)))
        ranks = np.array([self.ballot.ranking[label] for label in specimen.labels])
        shifts = (specimen.holds @ self._spread())[:, None, :] * _PUSHES[:, None]
        return np.round(_expected(ranks + shifts, scores) - _expected(ranks, scores), 3)

    def _fix_gains(self) -> Floats:
        changes = np.zeros(len(FIXES))
        if self.revising and not self.ballot.fixes:
            for number, factor in enumerate(get_args(Factor)):
                if fix := self.specimen.scaled(self.specimen.labels[self._base], factor):
                    changes[number] = self.specimen.worth(fix) - self.score
        return np.where(self.specimen.holds[:, [self._base]], np.nan_to_num(changes), 0.0)

    def _scores(self) -> Floats:
        """Each rollout's score as it would be delivered. Unscored ones are taken to be wrong."""
        scores = np.nan_to_num(self.specimen.scores)
        for finding in self.findings if self.revising else ():
            if finding.fix and finding.verdict == "refutes" and finding.claim == ANSWER:
                rollout = self.specimen.labels.index(finding.rollout)
                scores[rollout] = self.specimen.worth(finding.fix)
        return scores

    def _spread(self) -> Floats:
        """How a verdict on one rollout's answer is shared among all who gave the same."""
        labels = self.specimen.labels
        for claim in self.claims:
            if claim.name == ANSWER:
                values = [claim.values[label] for label in labels]
                camps = np.array([values.index(value) for value in values])
                together = camps[:, None] == camps
                return np.asarray(together / together.sum(axis=0) / len(self.claims))
        return np.eye(len(labels))


def _expected(ranks: Floats, scores: Floats) -> Floats:
    """The score of the top rank on the last axis, shared among those nearly tied with it."""
    chances = np.exp((ranks - ranks.max(axis=-1, keepdims=True)) / SOFTNESS)
    return np.asarray(chances @ scores / chances.sum(axis=-1))
