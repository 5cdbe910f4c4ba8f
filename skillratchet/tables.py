"""Results in the terminal."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from evolve.intervals import Estimate
from evolve.scoreboard import Scoreboard
from harness.models.meter import Spend
from skillratchet.terminal import note, show, show_json, show_table

if TYPE_CHECKING:
    from skillratchet.evolving import Evolved
    from skillratchet.verifying import Verified


def show_scoreboard(board: Scoreboard, as_json: bool) -> None:
    if as_json:
        show_json(board.summary())
        return
    setting = board.setting
    show(f"Data: {setting.data}")
    show(f"Runner: {setting.runner}" + (f"; mode {setting.mode}" if setting.mode else ""))
    if setting.proposer:
        show(f"Candidates: {setting.proposer}")
    show()
    arms = [
        (name, arm.label, arm.skills, f"{100 * arm.score.value:.1f}", _interval(arm.score, ""))
        for name, arm in board.arms.items()
    ]
    pools = [("", name, "", f"{100 * score:.1f}", "") for name, score in board.baselines.items()]
    show_table(("", "Library", "Skills", "Score", "95% interval"), [*arms, *pools])
    if board.gains:
        show()
        gains = [
            (name, f"{100 * gain.value:+.1f}", _interval(gain, "+"), _reading(gain))
            for name, gain in board.gains.items()
        ]
        show_table(("Gain", "Points", "95% interval", ""), gains)
    show()
    show(
        f"{board.held_out_tasks:,} held-out tasks in {board.held_out_groups:,} groups, "
        f"{board.left_out} left out for errors; look {board.looks} at held-out. "
        f"{board.runs:,} runs, {board.errors} errors."
    )
    for name in board.promising:
        show(f"{name}-promising is promising, not proven; `eval` and `export` take it.")
    _show_spend(board.spend)


def show_evolved(result: "Evolved", as_json: bool) -> None:
    lineage = result.lineage
    skills = [skill.name for skill in result.library]
    if as_json:
        head = {"commit": lineage.versions[-1].commit, "skills": skills}
        show_json(head | lineage.model_dump(mode="json", exclude={"candidates"}))
        return
    rows = [(v.commit[:8], v.round, f"{v.runs:,}", v.summary) for v in lineage.versions]
    show_table(("Version", "Round", "Runs", "Change"), rows)
    show(f"\n{lineage.name}: {len(skills)} skills, {lineage.runs:,} runs, {lineage.errors} errors.")
    if result.promising is not None:
        show(f"{lineage.name}-promising, with {len(result.promising)}, is promising, not proven.")


def show_verified(done: "Verified", out: Path, as_json: bool) -> None:
    records = {task: delivery.record for task, delivery in sorted(done.deliveries.items())}
    for skill, error in {s: e for r in records.values() for s, e in r.check_errors.items()}.items():
        note(f"The check of {skill} failed on some tasks: {error}")
    if as_json:
        tasks = {
            task: {"folder": str(done.folders[task]), "base": r.base, "revised": sorted(r.changes)}
            for task, r in records.items()
        }
        spend = {stage: each.model_dump() for stage, each in done.spend.items()}
        about = {"method": done.method, "mode": done.mode}
        show_json(about | {"tasks": tasks, "errors": done.errors, "spend": spend})
        return
    revised = sum(bool(record.changes) for record in records.values())
    unresolved = sum(bool(record.unresolved) for record in records.values())
    show(
        f"Verified {len(records):,} tasks into {out / 'verified'}: {done.method}; mode {done.mode}."
    )
    show(f"{revised:,} were revised, and {unresolved:,} have unresolved claims.")
    _show_spend(done.spend)


def _show_spend(spend: Mapping[str, Spend]) -> None:
    if not spend:
        return
    rows = [
        (
            stage,
            *(f"{n:,}" for n in (s.calls, s.input_tokens, s.cached_tokens, s.output_tokens)),
            "unknown" if s.dollars is None else f"{s.dollars:.2f}",
        )
        for stage, s in {**spend, "all": sum(spend.values(), Spend())}.items()
    ]
    show()
    show_table(("Stage", "Calls", "Tokens in", "of them cached", "Tokens out", "Dollars"), rows)


def _interval(estimate: Estimate, sign: str) -> str:
    return f"{100 * estimate.low:{sign}.1f} to {100 * estimate.high:{sign}.1f}"


def _reading(gain: Estimate) -> str:
    return ("better" if gain.value > 0 else "worse") if gain.proven else "not proven"
