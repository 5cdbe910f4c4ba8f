"""A report's charts."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from evolve.comparison.result import Comparison, Row
from evolve.intervals import Estimate
from evolve.scoreboard import Point, Scoreboard
from reports.answer import pairings
from reports.drawing import Axis, Chart, Shape, box, dot, label, line
from reports.run import Run
from reports.words import number, percent, points

_BAR_ROW, _GAIN_ROW, _PLOT, _LABEL = 43, 66, 250, 15  # heights in pixels
_POOLS = {"single": "Single rollout", "oracle": "Oracle: the best rollout of each pool"}


def libraries(board: Scoreboard) -> Chart:
    arms = [
        (name if arm.label == name else f"{name} · {arm.label}", arm.score, _colour(name))
        for name, arm in board.arms.items()
    ]
    pools = [(_POOLS.get(n, n.capitalize()), own, "pool") for n, own in board.baselines.items()]
    return _bars("Held-out score", [*arms, *pools])


def methods(comparison: Comparison) -> Chart:
    rows = comparison.methods.items()
    return _bars("Score by method", [(name, row.score, _role(row)) for name, row in rows])


def _bars(title: str, rows: Sequence[tuple[str, Estimate | float, str]]) -> Chart:
    """Each bar lies on a track from 0 to 100, with its interval as a whisker."""
    shapes = []
    for place, (name, score, colour) in enumerate(rows):
        top = _BAR_ROW * place
        value = score.value if isinstance(score, Estimate) else score
        shapes += [
            label("name", 0, top + 15, name),
            label("value end", 100, top + 15, percent(value)),
            box("track", 0, top + 22, 100, top + 33),
            box(f"bar {colour}", 0, top + 22, 100 * value, top + 33),
        ]
        if isinstance(score, Estimate):
            low, high = 100 * score.low, 100 * score.high
            shapes.append(line("whisker", low, top + 27.5, high, top + 27.5))
            shapes += [line("whisker", x, top + 23.5, x, top + 31.5) for x in (low, high)]
    return Chart(title, _BAR_ROW * len(rows), shapes)


def gains(board: Scoreboard) -> Chart:
    pairs = list(pairings(board).values())
    x = Axis.over([0, *(100 * end for p in pairs for end in (p.gain.low, p.gain.high))], 4, 96)
    bottom, shapes = _GAIN_ROW * len(pairs), []
    for place, pair in enumerate(pairs):
        top, gain, tone = _GAIN_ROW * place, pair.gain, pair.reading.replace(" ", "-")
        shapes += [
            label("name", 0, top + 15, f"{pair.new} against {pair.old}"),
            label(f"value end {tone}", 100, top + 15, f"{points(gain.value)}, {pair.reading}"),
            *(line("grid" if t else "zero", x(t), top + 23, x(t), top + 55) for t in x.ticks),
            line(f"range {tone}", x(100 * gain.low), top + 39, x(100 * gain.high), top + 39),
            dot(f"dot {tone}", x(100 * gain.value), top + 39),
        ]
    shapes += [
        label("tick middle", x(t), bottom + 6, number(t, "+g" if t else "g")) for t in x.ticks
    ]
    return Chart("Gain in points", bottom + 12, shapes)


def curves(run: Run, board: Scoreboard) -> Iterator[Chart]:
    """A chart for each fold. The second lineage is nudged aside, so that both intervals show."""
    rounds = (c.round for lineage in run.lineages for c in lineage.candidates)
    last = max([1, *rounds, *(p.round for curve in board.curves.values() for p in curve)])
    scores = [point.score for curve in board.curves.values() for point in curve]
    x = Axis.over([0, last], 8, 96)
    y = Axis.over([100 * end for score in scores for end in (score.low, score.high)], _PLOT, 34)
    for fold in dict.fromkeys(name[1:] for name in board.curves):
        own = {name: curve for name, curve in board.curves.items() if name[1:] == fold}
        shapes = _frame(x, y, {t: f"{t:g}" for t in x.ticks if t % 1 == 0}, "round")
        for place, (name, curve) in enumerate(own.items()):
            nudged = Axis(x.ticks, x.start + 0.7 * place, x.end + 0.7 * place)
            shapes += _curve(curve, last, nudged, y, _colour(name))
            legend = f"● {name}: {percent(curve[0].score.value)} → {percent(curve[-1].score.value)}"
            shapes.append(label(f"value {_colour(name)}{' end' * place}", 100 * place, 12, legend))
        of_fold = f", fold {fold or 1}" if board.setting.folds > 1 else ""
        yield Chart(f"Held-out score by round{of_fold}", _PLOT + 42, shapes)


def _curve(versions: Sequence[Point], last: int, x: Axis, y: Axis, colour: str) -> list[Shape]:
    """A round that made no version keeps the score of the one before."""
    held = [
        (x(round), y(100 * [v for v in versions if v.round <= round][-1].score.value))
        for round in range(last + 1)
    ]
    shapes = [line(f"curve {colour}", *start, *end) for start, end in pairwise(held)]
    for version in versions:
        shapes += _estimate(version.score, x(version.round), y, colour)
    return shapes


def _estimate(score: Estimate, across: float, y: Axis, colour: str) -> list[Shape]:
    return [
        line(f"thin {colour}", across, y(100 * score.low), across, y(100 * score.high)),
        dot(f"dot {colour}", across, y(100 * score.value)),
    ]


def score_against_cost(comparison: Comparison) -> Chart | None:
    """None where every method is free."""
    unit, totals = _costs(comparison.methods)
    if not any(totals.values()):
        return None
    rows = sorted(comparison.methods.items(), key=lambda item: -item[1].score.value)
    costs = {name: total / comparison.tasks for name, total in totals.items()}
    bottom = max(_PLOT, 2 * _LABEL * len(rows))
    x = Axis.over([0, *costs.values()], 10, 94)
    y = Axis.over([100 * end for _, r in rows for end in (r.score.low, r.score.high)], bottom, 12)
    shapes = _frame(x, y, {t: f"{t:,.10g}" for t in x.ticks}, f"{unit} for each task")
    taken: list[tuple[float, float]] = []
    for name, row in rows:
        across, down = x(costs[name]), y(100 * row.score.value)
        clear = max([down, *(own + _LABEL for at, own in taken if abs(at - across) < 30)])
        taken.append((across, clear))
        side, shift = ("end", -2) if across > 60 else ("", 2)
        shapes += [
            line("grid", across, down, across + shift, clear),
            *_estimate(row.score, across, y, _role(row)),
            label(f"name {side}", across + shift, clear + 4, name),
        ]
    return Chart("Score against cost", bottom + 42, shapes)


def _costs(rows: Mapping[str, Row]) -> tuple[str, dict[str, float]]:
    """In the best unit that is known for every method that calls a model."""
    spends = {name: row.spend for name, row in rows.items()}
    paid = [spend for spend in spends.values() if spend.calls]
    if all(spend.dollars for spend in paid):
        return "dollars", {name: spend.dollars or 0 for name, spend in spends.items()}
    if all(spend.input_tokens for spend in paid):
        return "tokens", {name: s.input_tokens + s.output_tokens for name, s in spends.items()}
    return "model calls", {name: spend.calls for name, spend in spends.items()}


def _frame(x: Axis, y: Axis, ticks: Mapping[float, str], unit: str) -> list[Shape]:
    return [
        *(line("grid", x.start, y(tick), 100, y(tick)) for tick in y.ticks),
        *(label("tick", 0, y(tick) + 4, f"{tick:g}") for tick in y.ticks),
        *(label("tick middle", x(tick), y.start + 19, text) for tick, text in ticks.items()),
        label("tick middle", 52, y.start + 37, unit),
    ]


def _colour(name: str) -> str:
    """A start is the pale form of the library that grows from it."""
    return f"arm-{name[0].lower()}" if name[0] in "ABCD" else "arm-c"


def _role(row: Row) -> str:
    return "pool" if row.hindsight else "arm-c"
