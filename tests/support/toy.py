"""Small task sets whose faults are known, and functions and scripts that mend them."""

import json
import random

from skillratchet import Skill, Task

KINDS = ("dates", "units", "plain")

UNSURE_CHECK = """\
import json, pathlib, sys
for rollout in sorted(pathlib.Path(sys.argv[1], "rollouts").iterdir()):
    if "guess" in (rollout / "trajectory" / "trajectory.txt").read_text():
        print(json.dumps({"rollout": rollout.name, "verdict": "refutes", "evidence": "guessed"}))
"""


def chores(count=60, first=0):
    """Tasks that the toy agent passes if they are plain, or if a skill names their kind."""
    return [Task(f"t{n}", f"Chore {n} about {KINDS[n % 3]}") for n in range(first, first + count)]


def do_chore(task, library):
    kind = task.text.split()[-1]
    return float(kind == "plain" or any(kind in skill.body for skill in library))


def advise(package):
    kinds = sorted({failure.task.text.split()[-1] for failure in package.failures})
    return [Skill(f"mind-{kind}", f"On {kind}.", f"Mind the {kind}.") for kind in kinds]


def pool_rows(count=80, first=0):
    """Pools of five. In every other one, a majority that guessed outvotes the right answer."""
    rows = []
    for n in range(first, first + count):
        right, wrong = random.Random(n).sample(range(1001, 9999), 2)
        guessers = 3 if n % 2 else 1
        rollouts = [
            {
                "answer": str(wrong),
                "trajectory": "I guess that is it.",
                "score": 0,
                "system": "hasty",
            }
            if place < guessers
            else {
                "answer": str(right),
                "trajectory": "I read the file.",
                "score": 1,
                "system": "calm",
            }
            for place in range(5)
        ]
        notes = {"notes.md": f"Either {min(right, wrong)} or {max(right, wrong)}."}
        task = {"id": f"q{n}", "task": f"What is total {n}?", "group": f"g{n // 2}", "files": notes}
        rows.append(task | {"reference": str(right), "rollouts": rollouts})
    return rows


def write_rows(path, rows):
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows), encoding="utf-8")
    return path


def candidate(name="distrust-guesses", script=UNSURE_CHECK, body="Doubt a rollout that guessed."):
    """One candidate, as a model would write it."""
    files = [{"path": "scripts/check.py", "text": script}] if script else []
    skill = {"name": name, "description": "Finds guesses.", "body": body, "files": files}
    return {"rationale": "Guesses win votes.", "put": [skill]}


def proposing(*candidates):
    return f"<candidates>{json.dumps(candidates)}</candidates>"
