"""Harbor jobs, Terminal-Bench trials and the ATIF trajectories in both."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from dev_splits.errors import BadInput
from dev_splits.files import digest, inside
from dev_splits.formats.messages import call_line, spoken
from dev_splits.formats.rows import Layout, Row, pick_score, warn_skipped
from dev_splits.reading import expecting, read_json

RESULT = "result.json"
CONTINUATION = "continued_trajectory_ref"

Json = dict[str, Any]


def read_job(results: Iterable[Path], layout: Layout) -> list[Row]:
    """A row for each trial. One that never ran is left out, since an error is not a score."""
    rows, unrun = [], []
    wordings: dict[str, str] = {}  # agents wrap a task in different prompts; the first serves
    for path in results:
        result = read_json(path)
        with expecting("a Harbor trial", path):
            if "task_name" not in result:  # the job's own summary
                continue
            fields = _trial(path.parent, result, layout)
            if fields.get("task"):
                fields["task"] = wordings.setdefault(fields["id"], fields["task"])
        if "trajectory" in fields:
            rows.append(Row(str(path), fields))
        else:
            unrun.append(path.parent.name)
    warn_skipped("left out trials that have no trajectory", unrun)
    return rows


def _trial(folder: Path, result: Json, layout: Layout) -> Json:
    stages = [Path("steps", step["step_name"]) for step in result.get("step_results") or ()]
    logs = [inside(folder, stage / "agent/trajectory.json") for stage in stages or [Path()]]
    parts = [part for log in logs if log.exists() for part in _continued(log, read_json(log))]
    rewards = (result.get("verifier_result") or {}).get("rewards") or {}
    failure = result.get("exception_info") or {}
    return (_trajectory_fields(parts) if parts else {}) | {
        "id": result["task_name"],
        "name": result.get("trial_name"),
        "score": pick_score(rewards, layout, usual="reward"),
        "feedback": failure.get("exception_type"),
    }


def trial_row(path: Path, trial: Json) -> Row:
    """A Terminal-Bench trial: one file with the task's name, the reward and the trajectory."""
    with expecting("a Terminal-Bench trial", path):
        named = {"id": trial["task_name"], "name": trial.get("trial_name")}
        fields = _trajectory_fields([trial["trajectory"]]) | named
        return Row(str(path), fields | {"score": trial.get("reward")})


def trajectory_row(path: Path, trajectory: Json) -> Row:
    """ATIF names no task and no reward, so equal requests form an unscored pool."""
    with expecting("an ATIF trajectory", path):
        fields = _trajectory_fields(_continued(path, trajectory))
        return Row(str(path), fields | {"id": digest(fields["task"])[:12], "name": path.stem})


def _continued(path: Path, trajectory: Json) -> list[Json]:
    parts = {path.resolve(): trajectory}
    while name := trajectory.get(CONTINUATION):
        following = inside(path.parent, name)
        if following in parts:
            raise BadInput(f"the trajectory {name!r} continues itself")
        parts[following] = trajectory = read_json(following)
    return list(parts.values())


def _trajectory_fields(parts: list[Json]) -> Json:
    steps = [step for part in parts for step in part["steps"] if not step.get("is_copied_context")]
    asked = (spoken(step.get("message")) for step in steps if step["source"] == "user")
    replies = [spoken(step.get("message")) for step in steps if step["source"] == "agent"]
    agent = parts[0].get("agent") or {}
    return {
        "task": next(asked, None),
        "answer": replies[-1] or None if replies else None,
        "trajectory": "\n\n".join(map(_step, steps)),
        "system": " ".join(filter(None, [agent.get("name"), agent.get("model_name")])),
    }


def _step(step: Json) -> str:
    lines = [f"[{step['source']}]", step.get("reasoning_content"), spoken(step.get("message"))]
    for call in step.get("tool_calls") or ():
        lines.append(call_line(call.get("function_name") or call["tool_name"], call["arguments"]))
    for result in (step.get("observation") or {}).get("results") or ():
        lines.append(f"[result] {spoken(result.get('content'))}")
    return "\n".join(filter(None, lines))
