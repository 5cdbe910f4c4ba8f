"""TAT-QA: questions on a table and its text, each attempted by five systems."""

import json
import re
from pathlib import Path
from typing import Any

from dev_splits.files import Tree, digest
from dev_splits.formats.messages import as_text
from dev_splits.tasks import Rollout, Task

SOURCE = (
    "TAT-QA dev (Zhu et al. 2021, CC BY 4.0), with model outputs published by "
    "Program of Thoughts (Chen et al., MIT)."
)
SYSTEMS = {
    "tatqa": "program-codex",
    "tatqa_cot": "reasoning-codex",
    "tatqa_direct": "direct-codex",
    "tatqa_cot_gpt3": "reasoning-gpt3",
    "tatqa_direct_gpt3": "direct-gpt3",
}
SCALES = ("thousand", "million", "billion", "percent")


def tatqa_tasks(files: Tree, _scratch: Path) -> list[Task]:
    """Every line holds the gold answer, which goes to `reference` and nowhere else."""
    attempts: dict[str, dict[str, Any]] = {}
    for name, content in files.items():
        system = SYSTEMS[re.sub(r"_s0_.*", "", Path(name).name)]
        for line in map(json.loads, content.splitlines()):
            attempts.setdefault(line["question_id"], {})[system] = line
    return [_task(key, lines) for key, lines in attempts.items()]


def _task(key: str, lines: dict[str, Any]) -> Task:
    question = next(iter(lines.values()))
    rollouts = tuple(
        Rollout(
            answer=_answer(line["pred_answer"], line["pred_scale"]),
            trajectory="\n".join(line["generated"]),
            system=system,
        )
        for system, line in lines.items()
    )
    return Task(
        id=key,
        text=question["question"],
        group=f"table-{digest(question['table'])[:8]}",
        files={"table.txt": question["table"], "text.md": question["text"]},
        reference=_answer(question["answer"], question["scale"]),
        grader="spans",
        rollouts=rollouts,
        source=SOURCE,
    )


def _answer(value: object, scale: str) -> str:
    if isinstance(value, list):
        return "; ".join(map(as_text, value))
    return f"{as_text(value)} {scale}" if scale in SCALES else as_text(value)
