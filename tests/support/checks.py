"""Small cases and skills for tests of checks and the vote."""

from textwrap import dedent

from dev_splits.files import write_tree
from harness.case import Attempt, Case
from skills_library.skill import Skill

PRELUDE = """\
import json, os, sys
from pathlib import Path
task = Path(sys.argv[1])
def say(rollout="r01", **fields): print(json.dumps({"rollout": rollout} | fields))
"""


def check(code, name="probe", files=None, **metadata):
    """A skill whose script has `task` and `say` at hand."""
    script = {"scripts/check.py": (PRELUDE + dedent(code)).encode()}
    return Skill(name, "A check.", "Text.", script | (files or {}), metadata)


def pool(*answers, trajectory="", files=None, workspace=None):
    attempts = [Attempt(f"r{n:02d}", a, None, trajectory) for n, a in enumerate(answers, 1)]
    return Case("How much?", workspace, files or {}, tuple(attempts))


def file_pool(folder, *trees, workspace=None):
    attempts = []
    for number, tree in enumerate(trees, 1):
        label = f"r{number:02d}"
        files = {k: v.encode() if isinstance(v, str) else v for k, v in tree.items()}
        write_tree(folder / label, files)
        attempts.append(Attempt(label, deliverables=folder / label))
    return Case("Deliver it.", workspace, {}, tuple(attempts))
