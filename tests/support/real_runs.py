"""The command as a process of its own, with tasks and a scripted model for it to work on."""

import json
import os
import random
import re
import subprocess
import sys
import time

import pytest

from dev_splits.files import write_tree
from tests.support.protocol import report, ruling, verdict

COMMAND = (sys.executable, "-m", "skillratchet")
ADVICE = "Prefer whoever read the ledger 📒."
CHECK = """\
import json, pathlib, sys
task = pathlib.Path(sys.argv[1])
total = (task / "workspace" / "账本.txt").read_text().split()[-1]
for rollout in sorted((task / "rollouts").iterdir()):
    if (rollout / "deliverables" / "answer.txt").read_text() != total:
        print(json.dumps({"rollout": rollout.name, "verdict": "refutes", "evidence": "不符 ❌"}))
"""


def write_pools(folder, count):
    """Pools of three, with inputs on disk. In every other one, two guessers outvote the reader."""
    lines = []
    for n in range(count):
        right, wrong = map(str, random.Random(n).sample(range(1001, 9999), 2))
        write_tree(folder, {f"输入/{n}/账本.txt": f"总额 {right}".encode()})
        write_tree(folder, {f"输出/{n}/answer.txt": right.encode()})
        reader = {"deliverables": f"输出/{n}", "trajectory": "I read it. 已读 📒", "score": 1}
        guesser = {"answer": wrong, "trajectory": "I guess. 猜测 🎲", "score": 0}
        task = {"id": f"题{n}", "task": f"第 {n} 号总额是多少 🙂", "workspace": f"输入/{n}"}
        pool = [reader, guesser, guesser if n % 2 else reader]
        lines.append(json.dumps(task | {"reference": right, "rollouts": pool}, ensure_ascii=False))
    write_tree(folder, {"tasks.jsonl": "\n".join(lines).encode()})
    return folder / "tasks.jsonl"


def write_library(folder):
    """One check, which can only work where the task's files are."""
    text = "---\nname: ledger\ndescription: 核对账本\n---\nCompare with the ledger 📒.\n"
    write_tree(folder / "ledger", {"SKILL.md": text.encode(), "scripts/check.py": CHECK.encode()})
    return folder


def verifier(seen):
    """A model that proposes one skill, and sides with the guessers until it is given that."""
    if "<candidates>" in seen.text:
        files = [{"path": "scripts/check.py", "text": CHECK}]
        skill = {"name": "ledger", "description": "核对账本", "body": ADVICE, "files": files}
        return f"<candidates>{json.dumps([{'rationale': '猜测', 'put': [skill]}])}</candidates>"
    if "Your role: adjudicator" not in seen.system:
        return report(verdict(outcome="unresolved", value=None))
    mark = "I read it" if ADVICE in seen.text else "I guess"
    return ruling(re.search(rf"## (r\d+)[^#]*{mark}", seen.text)[1])


def with_model(server):
    return ("--model", "openai/m", "--api-base", server.url, "--mode", "select", "--price", "1,2")


def start(*arguments, within=(), cwd=None, **environment):
    """`within` is a command that runs ours, such as `mounted` gives."""
    return subprocess.Popen(
        [*within, *COMMAND, *map(str, arguments)],
        env=os.environ | {name: str(value) for name, value in environment.items()},
        cwd=cwd,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        start_new_session=True,
    )


def result(process):
    out, err = process.communicate(timeout=600)
    assert process.returncode == 0, err
    return json.loads(out)


def mounted(*mount, then=":"):
    """A prefix for a command that alone sees this mount. `then` is a script to run after it."""
    prefix = ("unshare", "--map-root-user", "--mount", "sh", "-c")
    mounting = f"mount {' '.join(map(str, mount))}"
    if sys.platform != "linux" or subprocess.run([*prefix, mounting], check=False).returncode:
        pytest.skip("needs a mount namespace")
    return (*prefix, f'{mounting} && "$@"; status=$?; {then}; exit $status', "sh")


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it did not happen"
        time.sleep(0.01)


def processes_naming(folder):
    listing = subprocess.run(["ps", "axww", "-o", "args"], capture_output=True, check=True).stdout
    return [line for line in listing.splitlines() if os.fsencode(folder) in line]


def assert_sound(library):
    if (library / ".git").exists():
        fsck = subprocess.run(["git", "fsck", "--strict"], cwd=library, capture_output=True)
        assert fsck.returncode == 0, fsck.stderr
