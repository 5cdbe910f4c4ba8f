"""Figures as a reader sees them. Scores are shown from 0 to 100, and gains in points."""

from evolve.intervals import Estimate
from harness.models.meter import Spend

MINUS = "\N{MINUS SIGN}"


def number(value: float, style: str) -> str:
    return format(value, style).replace("-", MINUS)


def percent(share: float) -> str:
    return number(100 * share, ".1f")


def points(gain: float) -> str:
    return number(100 * gain, "+z.1f")


def interval(gain: Estimate) -> str:
    return f"95% interval {points(gain.low)} to {points(gain.high)}"


def reading(gain: Estimate) -> str:
    return ("better" if gain.value > 0 else "worse") if gain.proven else "not proven"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def cost(spend: Spend) -> str:
    if not spend.calls:
        return "no model call"
    calls = counted(spend.calls, "model call")
    if spend.dollars is None:
        return f"{calls} at an unknown price"
    return f"{calls} for " + (
        "under $0.01" if 0 < spend.dollars < 0.01 else f"${spend.dollars:,.2f}"
    )
