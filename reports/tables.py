"""A report's tables as data frames. An interval is two columns, shown beside its estimate."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

from evolve.comparison.result import Comparison, Row
from evolve.intervals import Estimate
from evolve.lineage import Evidence
from evolve.scoreboard import Scoreboard
from harness.models.meter import Spend
from reports.answer import pairings
from reports.run import Run
from reports.stories import rejections, stories
from reports.words import number

Cells = dict[str, Any]
_GAIN, _DOLLARS = "+z.1f", ",.2f"


class Cell(NamedTuple):
    text: str
    interval: str
    numeric: bool


@dataclass(frozen=True)
class Table:
    title: str
    frame: pd.DataFrame
    styles: Mapping[str, str] = field(default_factory=dict)  # format specifications, by column

    @classmethod
    def of(cls, title: str, rows: Iterable[Cells], styles: Mapping[str, str] = {}) -> "Table":
        frame = pd.DataFrame(list(rows), dtype=object).dropna(axis="columns", how="all")
        return cls(title, frame, styles)

    @property
    def columns(self) -> dict[str, bool]:
        """Those that are shown, and whether each holds numbers."""
        bounds = {f"{name} {end}" for name in self.frame for end in ("low", "high")}
        return {
            name: not isinstance(self.frame[name].dropna().iloc[0], str)
            for name in self.frame.columns
            if name not in bounds
        }

    def rows(self) -> Iterator[list[Cell]]:
        columns = self.columns
        for row in self.frame.to_dict("records"):
            cells = []
            for name, numeric in columns.items():
                keys = (name, f"{name} low", f"{name} high")
                text, low, high = (self._text(name, row.get(key)) for key in keys)
                cells.append(Cell(text, "" if low == high else f"{low} to {high}", numeric))
            yield cells

    def as_json(self) -> str:
        return self.frame.to_json(orient="split", index=False)

    def _text(self, column: str, value: Any) -> str:
        if isinstance(value, str):
            return value
        usual = "," if isinstance(value, int) else ".1f"
        return "" if pd.isna(value) else number(value, self.styles.get(column, usual))


def libraries(board: Scoreboard) -> Table:
    arms = [
        {"Library": name, "What it is": arm.label, **_estimate("Score", arm.score)}
        | {"Skills": arm.skills, "Tokens": arm.tokens}
        for name, arm in board.arms.items()
    ]
    pools = [{"What it is": name, "Score": _points(own)} for name, own in board.baselines.items()]
    return Table.of("Libraries on held-out", [*arms, *pools])


def gains(board: Scoreboard) -> Table:
    rows = (
        {"Library": p.new, "Against": p.old, **_estimate("Gain", p.gain), "Reading": p.reading}
        for p in pairings(board).values()
    )
    return Table.of("Gains on held-out", rows, {"Gain": _GAIN})


def curves(board: Scoreboard) -> Table:
    rows = (
        {"Lineage": name, "Version": point.commit[:8], "Round": point.round, "Runs": point.runs}
        | _estimate("Score", point.score)
        for name, curve in board.curves.items()
        for point in curve
    )
    return Table.of("Versions on held-out", rows)


def skills(run: Run) -> Table:
    rows = (
        {"Lineage": lineage.name, "Skill": story.name, "Status": story.status}
        | ({"Beside B": story.kin.kind, "Nearest in B": story.kin.nearest} if story.kin else {})
        | _evidence(story.evidence)
        for lineage in run.lineages
        for story in stories(run, lineage)
    )
    return Table.of("Evolved skills", rows, {"Effect on dev": _GAIN})


def rejected(run: Run) -> Table:
    rows = (
        {"Lineage": name, "Round": candidate.round, "Skills": ", ".join(candidate.edit.names)}
        | {"Cause": cause, "Reason": candidate.reason, **_evidence(candidate.evidence)}
        for cause, candidates in rejections(run).items()
        for name, candidate in candidates
    )
    return Table.of("Rejected candidates", rows, {"Effect on dev": _GAIN})


def methods(title: str, heading: str, rows: Mapping[Any, Row]) -> Table:
    paid = any(row.spend.calls for row in rows.values())
    cells = (
        {heading: f"{name} (sees scores)" if row.hindsight else str(name)}
        | _estimate("Score", row.score)
        | {"Held-out": _points(row.held_out.value if row.held_out else None)}
        | _estimate("Over single", row.gain)
        | _estimate("Over majority", row.over_majority)
        | {"Ties %": _points(row.tie_rate)}
        | (_spend(row.spend) if paid else {})
        for name, row in rows.items()
    )
    styles = {"Over single": _GAIN, "Over majority": _GAIN, "Dollars": _DOLLARS}
    return Table.of(title, cells, styles)


def bands(comparison: Comparison) -> Table:
    titles = {band: f"{band.capitalize()} ({n:,})" for band, n in comparison.bands.items()}
    rows = (
        {"Method": name} | {title: _points(row.by_band[b].value) for b, title in titles.items()}
        for name, row in comparison.methods.items()
        if name != "single"
    )
    styles = dict.fromkeys(titles.values(), _GAIN)
    return Table.of("Gain over single, by how much the pool disagrees", rows, styles)


def pool_sizes(comparison: Comparison) -> Table:
    rows = (
        {"Method": name} | {f"Pool of {size}": _points(score) for size, score in curve.items()}
        for name, curve in comparison.pool_sizes.items()
    )
    return Table.of("Score by pool size", rows)


def spending(stages: Mapping[str, Spend]) -> Table:
    totalled = {**stages, "all": sum(stages.values(), Spend())}
    rows = ({"Stage": stage, **_spend(spend)} for stage, spend in totalled.items())
    return Table.of("Model calls", rows, {"Dollars": _DOLLARS})


def _points(share: float | None) -> float | None:
    return None if share is None else round(100 * share, 1)


def _estimate(column: str, estimate: Estimate) -> Cells:
    names = (column, f"{column} low", f"{column} high")
    return dict(
        zip(names, map(_points, (estimate.value, estimate.low, estimate.high)), strict=True)
    )


def _evidence(evidence: Evidence | None) -> Cells:
    if evidence is None:
        return {}
    return _estimate("Effect on dev", evidence.effect) | {
        "Evidence": "confirmatory" if evidence.confirmatory else "exploratory",
        "Tasks": evidence.tasks,
        "Fixed": len(evidence.fixed),
        "Broken": len(evidence.broken),
    }


def _spend(spend: Spend) -> Cells:
    return {
        "Calls": spend.calls,
        "Tokens in": spend.input_tokens,
        "Tokens out": spend.output_tokens,
        "Dollars": "unknown" if spend.dollars is None else spend.dollars,
    }
