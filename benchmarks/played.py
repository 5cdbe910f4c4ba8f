"""The protocol, played through the inbox by a capable model, against the majority.

python -m benchmarks.played pick TATQA SPIDER SPREADSHEETS --out FOLDER
python -m benchmarks.played score TASKS --out DIR    # exits 3 until every job has its reply
"""

import json
import random
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from cyclopts import App

from dev_splits.save import write_tasks
from dev_splits.split import clusters, split_tasks
from evolve.graders.select import choose_grader
from evolve.intervals import mean_gain
from evolve.pool_runner import labelled, score_of, scored_pools
from harness.case import blind
from harness.method import delivered
from harness.record import Record
from skillratchet import Paused, Task, load_tasks, verify

app = App()
PER_SET, WORKBOOKS = 20, 10


@app.command
def pick(tatqa: Path, spider: Path, spreadsheets: Path, *, out: Path, seed: int = 0) -> None:
    """Draw disputed pools, blind to scores: a pilot, and as many more from other groups."""
    rng = random.Random(seed)
    pilot: list[Task] = []
    further: list[Task] = []
    for path in (tatqa, spider):
        tasks = load_tasks(path)
        for drawn, side in zip(
            (pilot, further), split_tasks(tasks, seed).sides(tasks), strict=True
        ):
            sample = rng.sample(side, 6 * PER_SET)
            records = _checked(sample, "starter")
            disputed = [t for t in sample if any(claim.entropy for claim in records[t.id].claims)]
            drawn += disputed[:PER_SET]
    write_tasks(pilot, out / "pilot.jsonl")
    write_tasks(further, out / "further.jsonl")
    write_tasks(rng.sample(load_tasks(spreadsheets), WORKBOOKS), out / "workbooks.jsonl")


@app.command
def score(tasks: Path, *, out: Path) -> None:
    """Print the scores of select and revise, with their gains over two votes."""
    pools = scored_pools(load_tasks(tasks))
    try:
        played = verify(pools, out, agent="inbox")
    except Paused as pause:
        print(pause, file=sys.stderr)
        sys.exit(pause.exit_status)
    records = {task: delivery.record for task, delivery in played.deliveries.items()}
    votes = {"majority": _checked(pools, "empty"), "checks": _checked(pools, "starter")}
    scores = {name: [_base(task, own[task.id]) for task in pools] for name, own in votes.items()}
    scores["select"] = [_base(task, records[task.id]) for task in pools]
    scores["revise"] = [_revised(task, records[task.id]) for task in pools]
    scores["oracle"] = [max(map(score_of, task.rollouts)) for task in pools]
    groups = list(clusters(pools).values())
    gains = {
        f"{method}-{vote}": mean_gain(
            [a - b for a, b in zip(scores[method], scores[vote], strict=True)], groups
        ).model_dump()
        for method in ("select", "revise")
        for vote in votes
    }
    verdicts = [verdict for record in records.values() for verdict in record.verdicts]
    result = {
        "label": "model-played",
        "tasks": len(pools),
        "groups": len(set(groups)),
        "scores": {name: sum(own) / len(own) for name, own in scores.items()},
        "gains": gains,
        "revised": sum(bool(record.changes) for record in records.values()),
        "verdicts": len(verdicts),
        "unsupported": sum(not verdict.supported for verdict in verdicts),
        "by_task": {t.id: {n: own[i] for n, own in scores.items()} for i, t in enumerate(pools)},
    }
    print(json.dumps(result, indent=1))


def _checked(tasks: list[Task], library: str) -> dict[str, Record]:
    with TemporaryDirectory() as scratch:
        done = verify(tasks, scratch, library=library, mode="select")
    return {task: delivery.record for task, delivery in done.deliveries.items()}


def _base(task: Task, record: Record) -> float:
    base = record.adjudication.base if record.adjudication else record.base
    return score_of(labelled(task, 0)[base or ""])


def _revised(task: Task, record: Record) -> float:
    grader = choose_grader(task)
    if not record.changes or grader is None:
        return _base(task, record)
    return grader(task, delivered(blind(task, 0), record)).score


if __name__ == "__main__":
    app()
