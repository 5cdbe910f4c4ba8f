"""Writing small task files."""

import json


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value), encoding="utf-8")
    return path


def write_lines(path, *records):
    """Text is written as it is, so that a test can break a line."""
    lines = (record if isinstance(record, str) else json.dumps(record) for record in records)
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def scores(tasks):
    return {task.id: [rollout.score for rollout in task.rollouts] for task in tasks}
