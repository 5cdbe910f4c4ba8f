"""The weighted vote over claims and findings. Pure.

A value's standing is the share of the pool that holds it, plus each skill's mean verdict on its
holders times the skill's weight. A rollout's rank is the mean standing of its values.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from dev_splits.errors import BadInput
from harness.claims import meant
from harness.record import Claim, Finding
from harness.values import canonical, reconciled
from skills_library.skill import Skill

STRENGTH = {"supports": 0.25, "doubts": -0.25, "refutes": -1.0}

Values = Mapping[str, str | None]  # by rollout


class Ballot(NamedTuple):
    base: str | None
    ranking: dict[str, float]
    fixes: dict[str, str]  # what to change in the base, by claim
    unresolved: tuple[str, ...]  # with both readings


def skill_weight(skill: Skill) -> float:
    text = skill.metadata.get("weight", "1")
    try:
        weight = float(text)
    except ValueError:
        weight = math.nan
    if not 0 <= weight < math.inf:
        raise BadInput(f"the weight of the skill {skill.name} is {text!r}: use a number from 0 up")
    return weight


def vote(
    labels: Sequence[str],
    claims: Sequence[Claim],
    findings: Iterable[Finding],
    weights: Mapping[str, float],
    *,
    revising: bool = False,
) -> Ballot:
    """Name a base. When `revising`, a refuted value with one agreed fix counts as that fix."""
    if not labels:
        return Ballot(None, {}, {}, ())
    values = {claim.name: claim.values for claim in claims}
    verdicts: dict[str, list[Finding]] = {name: [] for name in values}
    for finding in findings:
        if finding.verdict and weights.get(finding.skill, 1):
            name = finding.claim if finding.claim in values else meant(finding.claim, values)
            verdicts.setdefault(name, []).append(finding)
    delivering = {label for held in values.values() for label in labels if held[label] is not None}
    contests = {
        name: _Contest(values.get(name), labels, found, weights, revising)
        for name, found in verdicts.items()
    }
    ranking = dict.fromkeys(labels, 0.0)
    own = dict.fromkeys(labels, 0.0)
    for name, contest in contests.items():
        scale = 1 / len(values) if name in values else 1
        for label, standing in contest.standings(delivering).items():
            ranking[label] += scale * standing
            own[label] += contest.own[label] - (label in contest.fixes)
    ranking = {label: round(rank, 9) for label, rank in ranking.items()}
    # Within a camp, prefer a rollout that needs no fix and was itself judged best.
    base = max(labels, key=lambda label: (label in delivering, ranking[label], own[label]))
    fixes = {name: c.fixes[base] for name, c in contests.items() if base in c.fixes}
    doubts = (f"{name}: {d}" for name, c in contests.items() if (d := c.doubt(base)))
    return Ballot(base, ranking, fixes, tuple(doubts))


class _Contest:
    """The vote on one claim. Where the pool is not aligned on it, each rollout stands alone."""

    def __init__(
        self,
        values: Values | None,
        labels: Sequence[str],
        findings: list[Finding],
        weights: Mapping[str, float],
        revising: bool,
    ) -> None:
        self._aligned = values is not None
        self._values: Values = values or {label: label for label in labels}
        self._findings = findings
        self._refutations = [finding for finding in findings if finding.verdict == "refutes"]
        self._standing: dict[str | None, float] = {}
        self.fixes = self._agreed_fixes() if revising and self._refutations else {}
        self._held = self._values
        if self.fixes and self._aligned:
            fixed = {label: canonical(fix) for label, fix in self.fixes.items()}
            self._held = reconciled({**self._values, **fixed})
        harshest: dict[tuple[str, str], float] = {}  # a skill has one say on a rollout
        for finding in findings:
            key, strength = (finding.skill, finding.rollout), STRENGTH[finding.verdict or ""]
            if strength < harshest.get(key, 1):
                harshest[key] = strength
        self.own = dict.fromkeys(labels, 0.0)
        for (skill, label), strength in harshest.items():
            if label not in self.fixes:
                self.own[label] += weights.get(skill, 1) * strength

    def _agreed_fixes(self) -> dict[str, str]:
        """By rollout. Fixes conflict if they differ, or if their skill also supports the value."""
        values = self._values
        backed = {(f.skill, values[f.rollout]) for f in self._findings if f.verdict == "supports"}
        offers: dict[str | None, dict[str, str]] = {}
        contested = set()
        for finding in self._refutations:
            if finding.fix is not None:
                value = values[finding.rollout]
                offers.setdefault(value, {}).setdefault(canonical(finding.fix), finding.fix)
                if (finding.skill, value) in backed:
                    contested.add(value)
        return {
            label: next(iter(offers[value].values()))
            for label, value in values.items()
            if len(offers.get(value, ())) == 1 and value not in contested
        }

    def standings(self, voters: set[str]) -> dict[str, float]:
        camps: dict[str | None, list[str]] = {}
        for label in self.own:
            camps.setdefault(self._held[label], []).append(label)
        for value, camp in camps.items():
            votes = len(voters.intersection(camp)) if self._aligned else 0
            verdict = sum(self.own[label] for label in camp) / len(camp)
            self._standing[value] = round(votes / len(self.own) + verdict, 9)
        return {label: self._standing[value] for value, camp in camps.items() for label in camp}

    def doubt(self, base: str) -> str | None:
        """Why the base's value is not settled: it stands refuted, or another is level with it."""
        value = self._held[base]
        against = [f for f in self._refutations if self._values[f.rollout] == self._values[base]]
        if against and base not in self.fixes:
            readings = (
                f"{f.skill} refutes it" + ("" if f.fix is None else f" in favour of {f.fix!r}")
                for f in against
            )
            return "; ".join(
                [f"kept {value!r}" if self._aligned else "kept", *dict.fromkeys(readings)]
            )
        level = [v for v, standing in self._standing.items() if standing >= self._standing[value]]
        if self._aligned and len(level) > 1:
            others = ", ".join(repr(other) for other in level if other != value)
            return f"kept {value!r}, which stands no higher than {others}"
        return None
