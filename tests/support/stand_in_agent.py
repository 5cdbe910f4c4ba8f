"""A stand-in for a coding agent: it adds up amounts.csv, or answers a proposal job."""

import json
import sys
from pathlib import Path

SKILL = {"name": "skip-void", "description": "For ledgers.", "body": "Leave void rows out."}


def answer():
    if Path("reply.schema.json").exists():
        return json.dumps({"candidates": [{"rationale": "Void rows counted.", "put": [SKILL]}]})
    skills = "".join(path.read_text("utf-8") for path in Path(".claude/skills").glob("*/SKILL.md"))
    rows = [line.split(",") for line in Path("amounts.csv").read_text("utf-8").splitlines()]
    Path("amounts.csv").unlink()
    return str(sum(int(amount) for amount, state in rows if state not in skills))


sys.stdin.read()
if "stream-json" in sys.argv:
    event = {"type": "result", "subtype": "success", "result": answer(), "total_cost_usd": 0.15}
    print(json.dumps(event))
else:
    print(answer())
