"""How divided a pool is, and what its agreement says about being right. Pure."""

import math
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

from evolve.comparison.result import Agreement
from harness.record import Claim

BANDS = ("consensus", "low", "middle", "high", "no claims")


def band(claims: Sequence[Claim]) -> str:
    """By the claims' mean entropy, in thirds of the most that a pool of this size can have."""
    if not claims:
        return "no claims"
    entropy = fmean(claim.entropy for claim in claims)
    if not entropy:
        return "consensus"
    return BANDS[math.ceil(round(3 * entropy / math.log2(len(claims[0].values)), 9)) or 1]


def camps(claims: Sequence[Claim], labels: Iterable[str]) -> list[list[str]]:
    """The rollouts that agree on every claim. With no claims, each stands alone."""
    found: dict[object, list[str]] = {}
    for label in labels:
        found.setdefault(tuple(c.values[label] for c in claims) or label, []).append(label)
    return list(found.values())


def is_tie(ranking: Mapping[str, float], claims: Sequence[Claim]) -> bool:
    """Whether order alone decided between rollouts that differ."""
    top = max(ranking.values())
    return len(camps(claims, (label for label, rank in ranking.items() if rank == top))) > 1


def agreement(pools: Iterable[tuple[Sequence[Claim], Mapping[str, float]]]) -> Agreement:
    """Scores are of whole rollouts, so a rollout's claims count together as one answer."""
    wrong, held, commonest = [], [], []
    for claims, scores in pools:
        if not claims or len(scores) < 2:
            continue
        sides = camps(claims, scores)
        right = [fmean(scores[label] == 1 for label in side) for side in sides]
        if len(sides) == 1:
            wrong.append(1 - right[0])
            continue
        most = max(map(len, sides))
        held.append(any(right))
        commonest.append(fmean(r for r, s in zip(right, sides, strict=True) if len(s) == most))
    return Agreement(
        consensus=len(wrong),
        disputed=len(held),
        consensus_wrong=fmean(wrong) if wrong else None,
        dispute_holds_right=fmean(held) if held else None,
        commonest_right=fmean(commonest) if commonest else None,
    )
