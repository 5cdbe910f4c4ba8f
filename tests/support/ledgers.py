"""A table of tasks with input files, and the command of an agent that attempts them."""

import shlex
import sys
from pathlib import Path

AGENT = shlex.join([sys.executable, "-S", str(Path(__file__).with_name("stand_in_agent.py"))])


def write_ledgers(folder, count=32):
    """Two ledgers in three have a void row, which the stand-in counts unless a skill warns it."""
    lines = ["id,task,workspace,reference"]
    for n in range(count):
        inputs = folder / "inputs" / str(n)
        inputs.mkdir(parents=True, exist_ok=True)
        (inputs / "amounts.csv").write_text(
            f"{10 + n},paid\n{7 * (n % 3)},void\n", encoding="utf-8"
        )
        lines.append(f"l{n},Add up ledger {n}.,inputs/{n},{10 + n}")
    (folder / "tasks.csv").write_text("\n".join([*lines, ""]), encoding="utf-8")
    return folder / "tasks.csv"
