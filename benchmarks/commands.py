"""Every command and API call on generated tasks and on ten times as many, and the quick starts.

python -m benchmarks.commands [TASKS]    (by default 2,000, and so 20,000)
"""

import os
import shlex
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

from tests.support.judge import scored
from tests.support.model_server import ModelServer, Seen
from tests.support.protocol import report, ruling, verdict

SEED, REPEATS = 2027, 15
PRELUDE = "from pathlib import Path; from skillratchet import Skill, load_tasks; "
GENERATE = """
import csv, json, shutil
from dev_splits.example.generate import write_example
lines = write_example(Path(), {seed}, {count}).read_text("utf-8").splitlines()
rows = list(map(json.loads, lines))
Path("tenth.jsonl").write_text("\\n".join(lines[: {count} // 10]), "utf-8")
with open("tasks.csv", "w", encoding="utf-8", newline="") as file:
    table = csv.writer(file)
    table.writerow(["id", "task", "answer", "score"])
    for t in rows:
        table.writerows([t["id"], t["task"], r["answer"], r["score"]] for r in t["rollouts"])
shared = (json.dumps(row | dict(workspace="shared")) for row in rows)
Path("shared.jsonl").write_text("\\n".join(shared), "utf-8")
for row in rows[:40:4]:
    shutil.copytree(row["workspace"], Path("shared", row["id"]))
"""
FUNCTIONS = """
from skillratchet import evolve
run = lambda task, library: float(any(s.body == task.text[:9] for s in library))
propose = lambda p: Skill(f"s{p.round}-{p.number}", "Advice.", p.failures[0].task.text[:9])
"""
SKILL = "---\nname: blank\ndescription: Finds blank answers.\n---\nRefute a blank answer.\n"
CHECK = """
import json, os, sys
for label in sorted(os.listdir(f"{sys.argv[1]}/rollouts")):
    if not os.path.getsize(f"{sys.argv[1]}/rollouts/{label}/deliverables/answer.txt"):
        print(json.dumps({"rollout": label, "verdict": "refutes", "evidence": "blank"}))
"""


class Taken(NamedTuple):
    clock: float
    processor: float  # of the process and all that it started
    megabytes: float


def python(arguments: Sequence[str], folder: Path) -> Taken:
    with TemporaryFile("w+", encoding="utf-8") as log:
        began = time.perf_counter()
        process = subprocess.Popen([sys.executable, *arguments], cwd=folder, stdout=log, stderr=log)
        _, process.returncode, used = os.wait4(process.pid, 0)
        log.seek(0)
        assert process.returncode == 0, (arguments, log.read()[-2000:])
    megabytes = used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Taken(time.perf_counter() - began, used.ru_utime + used.ru_stime, megabytes)


def command(line: str) -> list[str]:
    return ["-m", "skillratchet", *shlex.split(line)]


def steps(count: int, url: str) -> dict[str, list[str]]:
    """In order. Commands are thin, so only the calls that no command makes stand apart."""
    model, runs = f"--model openai/m --api-base {url}", f"--max-runs {3 * count}"
    lines = {
        "data import": "data import tasks.csv --out imported.jsonl",
        "data check": "data check tasks.jsonl",
        "study --dry-run, one shared workspace": "study shared.jsonl --out dry --dry-run",
        "study": "study tasks.jsonl --out out --human human",
        "study, resumed": "study tasks.jsonl --out out --human human",
        "log": "log out",
        "diff": "diff out A D",
        "show": "show out blank",
        "export": "export out D --to library.zip",
        "report": "report out",
        "eval": "eval out A C",
        "verify, findings cached": "verify tasks.jsonl --out out --library human",
        "compare, findings cached": "compare tasks.jsonl --out out --library human --seeds 1",
        "prune": f"prune out D {runs}",
        "revert": "revert out B --on D",
        "evolve": f"evolve tasks.jsonl --out one {runs}",
        "data sample, a tenth": "data sample tenth.jsonl --out n.jsonl --rollouts 1 --run-cmd cat",
        "verify --model, a tenth": f"verify tenth.jsonl --out judged --library empty {model}",
        "progress, a tenth": f"progress tenth.jsonl --out judged --points 1 --repeats 1 {model}",
    }
    calls = {
        "load_tasks()": "load_tasks(Path('tasks.jsonl'))",
        "evolve(run=, propose=)": FUNCTIONS
        + f"evolve('tasks.jsonl', run, propose, max_runs={3 * count})",
    }
    return {name: command(line) for name, line in lines.items()} | {
        name: ["-c", PRELUDE + code] for name, code in calls.items()
    }


def scripted_model(seen: Seen) -> object:
    if "Steps so far" in seen.text:
        return scored(progress=0.5)
    if "Your role: adjudicator" in seen.system:
        return ruling()
    return report(verdict(outcome="unresolved", value=None))


def timings(folder: Path, count: int) -> Iterator[tuple[str, Taken]]:
    (folder / "human/blank/scripts").mkdir(parents=True)
    (folder / "human/blank/SKILL.md").write_text(SKILL, encoding="utf-8")
    (folder / "human/blank/scripts/check.py").write_text(CHECK, encoding="utf-8")
    python(["-c", PRELUDE + GENERATE.format(seed=SEED, count=count)], folder)
    with ModelServer(scripted_model) as server:
        for name, arguments in steps(count, server.url).items():
            yield name, python(arguments, folder)
            server.requests.clear()


def show_starts(folder: Path) -> None:
    """Medians, with the commands taking turns so that a busy machine slows them alike."""
    quick = {line: command(line) for line in ("--help", "log out", "diff out A D")}
    starts = {"import cyclopts": ["-c", "import cyclopts"], **quick}
    print("| Start | skillratchet.toml | Clock, ms | Processor, ms | Times Python's |")
    print("|---" * 5 + "|")
    for configured in ("no", "yes"):
        if configured == "yes":
            (folder / "skillratchet.toml").write_text("max_runs = 900", encoding="utf-8")
        rounds = [[python(each, folder) for each in starts.values()] for _ in range(REPEATS)]
        medians = [Taken(*map(median, zip(*own, strict=True))) for own in zip(*rounds, strict=True)]
        for name, (clock, processor, _) in zip(starts, medians, strict=True):
            ratio = processor / medians[0].processor
            print(f"| {name} | {configured} | {clock * 1e3:.0f} | {processor * 1e3:.0f} |", end="")
            print(f" {ratio:.1f} |", flush=True)


def main(count: int) -> None:
    with TemporaryDirectory() as small, TemporaryDirectory() as large:
        print(f"| Call | {count:,} tasks: clock, processor (s) | {10 * count:,} | Ratio | MB |")
        print("|---" * 5 + "|")
        both = zip(timings(Path(small), count), timings(Path(large), 10 * count), strict=True)
        for (name, few), (_, many) in both:
            cells = (f"{each.clock:.1f}, {each.processor:.1f} |" for each in (few, many))
            ratio = many.processor / few.processor
            print(f"| {name} |", *cells, f"{ratio:.1f} | {many.megabytes:.0f} |", flush=True)
        print()
        for line in ("doctor", "demo"):
            taken = python(command(line), Path(small))
            print(f"{line}: {taken.clock:.1f} s, {taken.processor:.1f} s of processor\n")
        show_starts(Path(large))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2000)
