"""A stand-in for a coding agent: it adds up amounts.csv, or answers a proposal job."""

import json
import sys
from pathlib import Path

SKILL = {"name": "skip-void", "description": "For ledgers.", "body": "Leave void rows out."}

sys.stdin.read()
if Path("reply.schema.json").exists():
    print(json.dumps({"candidates": [{"rationale": "Void rows were counted.", "put": [SKILL]}]}))
else:
    skills = "".join(path.read_text("utf-8") for path in Path(".agents/skills").glob("*/SKILL.md"))
    rows = [line.split(",") for line in Path("amounts.csv").read_text("utf-8").splitlines()]
    print(sum(int(amount) for amount, state in rows if state != "void" or "void" not in skills))
    Path("amounts.csv").unlink()
