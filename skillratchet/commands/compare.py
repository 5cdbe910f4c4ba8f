"""`compare` and `progress`."""

from collections.abc import Mapping
from pathlib import Path

from dev_splits.errors import BadInput
from evolve.comparison.result import Calibration, Comparison, Row
from evolve.intervals import Estimate
from harness.models.meter import Spend
from harness.verifier.method import SAMPLED
from skillratchet.bars import bars
from skillratchet.comparing import Lineup, forecast_comparison, run_comparison
from skillratchet.dry_run import DryRunFlag
from skillratchet.settings import DEFAULTS, Settings, pairs
from skillratchet.terminal import JsonFlag, note, show, show_json, show_table
from skillratchet.tracking import follow

_SPEND = ("calls", "tokens in", "out", "cost")


def compare(
    tasks: Path,
    /,
    *,
    out: Path,
    library: str | None = None,
    only: tuple[str, ...] = (),
    seeds: int | None = None,
    sweep: tuple[str, ...] = (),
    dry_run: DryRunFlag = False,
    as_json: JsonFlag = False,
    settings: Settings = DEFAULTS,
) -> None:
    """Score every available method on the same pools.

    Args:
        tasks: Tasks with scored rollouts, or with references to grade them by.
        out: The folder for compare.json, rewards.jsonl and the cache.
        library: Skills for the methods that use them. By default starter, and none as criteria.
        only: Of the methods that cost money, run only this. Repeat as needed.
        seeds: How many passes to make. By default 3, or 1 if a method costs money.
        sweep: KNOB=N,N,... for granularity, repeats, criteria or pool. Repeat as needed.
    """
    lineup = Lineup(library, only, seeds, _sweeps(sweep))
    if dry_run:
        return _show_forecast(forecast_comparison(tasks, out, lineup, settings), as_json)
    with bars() as shown:
        result = run_comparison(tasks, out, lineup, settings, shown)
    if as_json:
        for text in result.notes:
            note(text)
        return show_json(result.summary())
    return _show(result, out)


def progress(
    tasks: Path,
    /,
    *,
    out: Path,
    only: tuple[str, ...] = (),
    points: int = 8,
    as_json: JsonFlag = False,
    settings: Settings = DEFAULTS,
) -> None:
    """Score the steps along each trajectory, from 0 (nothing achieved) to 1 (done).

    Args:
        tasks: Tasks whose rollouts have trajectories.
        out: The folder for progress.jsonl and the cache.
        only: The id of a task to score, in place of all. Repeat as needed.
        points: The most steps to score in one trajectory, evenly spaced.
    """
    with bars() as shown:
        trails = follow(tasks, out, only, points, settings, shown)
    if any(point.sampled for trail in trails for point in trail.checkpoints):
        note(SAMPLED)
    if as_json:
        return show_json({"rollouts": [trail.model_dump() for trail in trails]})
    rows = [
        (t.task, t.rollout, "  ".join(f"{c.step}: {c.score:.2f}" for c in t.checkpoints))
        for t in trails
    ]
    return show_table(("task", "rollout", "step: score"), rows)


def _sweeps(items: tuple[str, ...]) -> dict[str, list[int]]:
    named = pairs("sweep", items)
    try:
        return {knob: [int(value) for value in text.split(",")] for knob, text in named.items()}
    except ValueError:
        raise BadInput("--sweep takes whole numbers, such as repeats=1,2,4") from None


def _show_forecast(costs: Mapping[str, Spend], as_json: bool) -> None:
    if as_json:
        show_json({"estimates": {name: cost.model_dump() for name, cost in costs.items()}})
    elif costs:
        show_table(("estimate", *_SPEND), [(name, *_spend(cost)) for name, cost in costs.items()])
    else:
        show("No method here calls a model, so nothing would be spent.")


def _show(result: Comparison, out: Path) -> None:
    show(f"{result.tasks:,} tasks in {result.groups:,} groups; seeds {list(result.seeds)}.")
    show(f"{result.data} Library: {result.library}. Verified {result.player or 'with no LLM'}.\n")
    _show_rows("method", result.methods)
    for knob, rows in result.sweeps.items():
        _show_rows(knob, {str(value): row for value, row in rows.items()})
    show_table(
        ("gain by entropy", *(f"{name} ({count:,})" for name, count in result.bands.items())),
        [
            (name, *(f"{100 * row.by_band[band].value:+z.1f}" for band in result.bands))
            for name, row in result.methods.items()
            if name != "single"
        ],
    )
    show()
    curves = result.pool_sizes
    show_table(
        ("pool size", *map(str, curves["oracle"])),
        [(name, *map(_percent, curve.values())) for name, curve in curves.items()],
    )
    show()
    agreement = result.agreement
    if agreement.consensus:
        show(f"Of {agreement.consensus:,} consensuses, {agreement.consensus_wrong:.1%} are wrong.")
    if agreement.disputed:
        show(
            f"Of {agreement.disputed:,} disputes, {agreement.dispute_holds_right:.1%} hold the "
            f"right answer, and the commonest is right in {agreement.commonest_right:.1%}."
        )
    if result.calibration:
        _show_calibration(result.calibration)
    if result.errors or result.left_out:
        show(f"{result.errors} runs failed; {result.left_out} tasks are left out for all methods.")
    for text in result.notes:
        show(text)
    rewards = ", rewards.jsonl" if result.calibration else ""
    show(f"Written to {out}: report.html, compare.json{rewards}")


def _show_rows(title: str, rows: Mapping[str, Row]) -> None:
    header = (title, "score", "held-out", "gain over single [95%]", "over majority", "ties %")
    show_table(
        (*header, *_SPEND),
        [
            (
                f"{name} (sees scores)" if row.hindsight else name,
                _percent(row.score.value),
                _percent(row.held_out.value if row.held_out else None),
                _gain(row.gain),
                _gain(row.over_majority),
                _percent(row.tie_rate),
                *_spend(row.spend),
            )
            for name, row in rows.items()
        ],
    )
    show()


def _show_calibration(fit: Calibration) -> None:
    show(
        f"\nRewards from {fit.method}, fitted on {fit.dev_rollouts:,} dev rollouts. On held-out: "
        f"Brier {fit.brier:.3f} (a constant has {fit.brier_of_constant:.3f}), "
        f"calibration error {fit.calibration_error:.3f}."
    )
    rows = [(_percent(b.predicted), _percent(b.observed), b.rollouts) for b in fit.bins]
    show_table(("predicted", "observed", "rollouts"), rows)
    show()


def _spend(spend: Spend) -> tuple[str, ...]:
    cost = "unknown" if spend.dollars is None else f"${spend.dollars:,.2f}"
    return (*(f"{n:,}" for n in (spend.calls, spend.input_tokens, spend.output_tokens)), cost)


def _percent(share: float | None) -> str:
    return "" if share is None else f"{100 * share:.1f}"


def _gain(gain: Estimate) -> str:
    return f"{100 * gain.value:+z.1f} [{100 * gain.low:+z.1f}, {100 * gain.high:+z.1f}]"
