"""Studies on the public pools, with candidates written by a model or mined without one.

    python -m benchmarks.studies written TATQA SPIDER --out DIR   # replays the stored candidates
    python -m benchmarks.studies mined TASKS --out DIR            # five split seeds

With --inbox, `written` asks for new candidates instead, and exits 3 until all jobs are answered.
"""

import json
import sys
from pathlib import Path
from statistics import fmean
from typing import Any

from cyclopts import App

from benchmarks.ungated import ungated_library, write_ungated
from evolve.lineage import Lineage
from evolve.stored import read_record
from skillratchet import Paused, evaluate, study
from skillratchet.bars import bars

RESULTS = Path(__file__).parents[1] / "reports" / "results"
SEED = 2027
OPTIONS: dict[str, dict[str, Any]] = {
    "tatqa": {"packages": 2},
    "spider": {"packages": 1, "folds": 3, "mode": "select"},
}

app = App()


@app.command
def written(
    tatqa: Path, spider: Path, *, out: Path, only: str | None = None, inbox: bool = False
) -> None:
    """Write OUT/NAME.json for each set: the study, the gate's claims, baselines and transfer."""
    sets = {"tatqa": tatqa, "spider": spider}
    for name, other in (("tatqa", "spider"), ("spider", "tatqa")):
        if only not in (None, name):
            continue
        folder = out / name
        proposer = "inbox" if inbox else f"replay:{RESULTS / f'{name}-candidates.jsonl'}"
        with bars() as progress:
            board = study(
                sets[name], folder, seed=SEED, proposer=proposer, progress=progress, **OPTIONS[name]
            )
        result = {"study": board.summary(), "lineages": _lineages(folder)}
        if name == "tatqa":
            ungated = ungated_library(RESULTS / "tatqa-ungated.json", out / "ungated")
            result["ungated"] = evaluate(folder, [str(ungated), "A", "C", "D"]).summary()
            text = json.dumps(result["ungated"]).replace(str(ungated), "ungated")
            result["ungated"] = json.loads(text)
        result["transfer"] = evaluate(folder, ["A", "B", "C", "D"], tasks=sets[other]).summary()
        (out / f"{name}.json").write_text(f"{json.dumps(result, indent=1)}\n", encoding="utf-8")


@app.command
def ungated(tatqa: Path, *, out: Path) -> None:
    """Ask an agent, through the inbox, for checks written from all of dev."""
    write_ungated(tatqa, SEED, out, RESULTS / "tatqa-ungated.json")


@app.command
def mined(tasks: Path, *, out: Path, seeds: int = 5) -> None:
    """Print each seed's held-out scores, and their means."""
    rows = []
    for seed in range(seeds):
        board = study(tasks, out / str(seed), seed=seed)
        rows.append({name: arm.score.value for name, arm in board.arms.items()} | board.baselines)
        print(json.dumps({"seed": seed} | rows[-1]), flush=True)
    print(json.dumps({"seed": "mean"} | {name: fmean(r[name] for r in rows) for name in rows[0]}))


def _lineages(folder: Path) -> dict[str, Any]:
    """What each lineage's gate claimed, beside what its own held-out tasks showed."""
    summaries = {}
    for path in sorted((folder / "lineages").glob("*.json")):
        lineage = read_record(path, Lineage)
        start, end = lineage.versions[0].commit, lineage.versions[-1].commit
        proven = [v for v in lineage.versions if v.evidence and v.evidence.confirmatory]
        named = {"final": end, "gated": proven[0].commit if proven else None}
        versions = {k: v for k, v in (named | {"promising": lineage.promising}).items() if v}
        board = evaluate(folder, [start, *versions.values()])
        summaries[lineage.name] = {
            "candidates": len(lineage.candidates),
            "kept": sum(candidate.status == "kept" for candidate in lineage.candidates),
            "runs": lineage.runs,
            "claimed": proven[0].evidence.effect.model_dump() if proven else None,
            "held_out_tasks": board.held_out_tasks,
            "held_out": {
                kind: board.gains[f"{commit}-{start}"].model_dump()
                for kind, commit in versions.items()
                if commit != start
            },
            "stopped": lineage.stopped,
        }
    return summaries


if __name__ == "__main__":
    try:
        app()
    except Paused as pause:
        print(pause, file=sys.stderr)
        sys.exit(pause.exit_status)
