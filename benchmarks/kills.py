"""Studies killed at random moments and resumed, against undisturbed ones. The model is scripted.

python -m benchmarks.kills [KILLS]    (by default 50 with the model, and 50 with checks only)
"""

import json
import random
import signal
import sys
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from subprocess import Popen, TimeoutExpired
from tempfile import TemporaryDirectory

from skills_library.store import LibraryStore
from tests.support import real_runs
from tests.support.model_server import ModelServer

WORKERS = 2
IN_FLIGHT = 2 * WORKERS  # a task's two investigators work at once


@dataclass
class Tally:
    kills: int = 0
    studies: int = 0
    calls: int = 0  # in one undisturbed study
    repeated: int = 0  # over all the killed ones


class Studies:
    def __init__(self, folder: Path, server: ModelServer, with_model: bool) -> None:
        self.folder, self.server, self.temporary = folder, server, folder / "tmp"
        self.temporary.mkdir()
        tasks = real_runs.write_pools(folder / "data", 40 if with_model else 120)
        human = real_runs.write_library(folder / "human")
        player = (*real_runs.with_model(server), "--max-runs", 440) if with_model else ()
        self.command = ("study", tasks, "--human", human, "--workers", WORKERS, *player, "--json")

    def start(self, name: str) -> Popen[str]:
        """Returns once the folder exists, since a kill during imports would test nothing."""
        out = self.folder / name
        process = real_runs.start(*self.command, "--out", out, TMPDIR=self.temporary)
        real_runs.until(lambda: out.exists() or process.poll() is not None)
        return process

    def ending(self, name: str, process: Popen[str]) -> tuple[object, ...]:
        """All that must be equal: scores, counts of runs, every branch, and the files there."""
        out, board = self.folder / name, real_runs.result(process)
        assert board["arms"]["C"]["score"] > board["arms"]["A"]["score"], "nothing was learned"
        real_runs.assert_sound(out / "library")
        files = {path.relative_to(out) for path in out.rglob("*") if ".git" not in path.parts}
        return board | {"spend": None}, LibraryStore(out / "library").refs(), files

    def calls(self) -> Counter[str]:
        """Those since the last look."""
        seen, self.server.requests = self.server.requests, []
        return Counter(json.dumps(request.body, sort_keys=True) for request in seen)

    def await_tidiness(self) -> None:
        real_runs.until(lambda: not real_runs.processes_naming(self.temporary), seconds=30)
        assert not list(self.temporary.iterdir())


def kill_studies(folder: Path, kills: int, with_model: bool, seed: int = 0) -> Tally:
    """Raises AssertionError at the first difference. Resumed runs are killed too."""
    with ModelServer(real_runs.verifier) as server:
        studies, draw = Studies(folder, server, with_model), random.Random(seed)
        process, began = studies.start("undisturbed"), time.monotonic()
        process.wait()
        seconds = time.monotonic() - began
        expected, needed = studies.ending("undisturbed", process), studies.calls()
        tally = Tally(calls=needed.total())
        while tally.kills < kills:
            name, before = f"killed-{tally.studies}", tally.kills
            process = studies.start(name)
            while tally.kills < kills and _killed(process, draw.uniform(0, seconds)):
                tally.kills += 1
                real_runs.assert_sound(folder / name / "library")
                process = studies.start(name)
            assert studies.ending(name, process) == expected
            made = studies.calls()
            assert made.keys() == needed.keys()
            repeated = (made - needed).total()
            assert repeated <= IN_FLIGHT * (tally.kills - before)
            tally.repeated += repeated
            tally.studies += 1
        studies.await_tidiness()
    return tally


def _killed(process: Popen[str], after: float) -> bool:
    with suppress(TimeoutExpired):
        process.wait(after)
    process.kill()
    if process.wait() != -signal.SIGKILL:
        return False
    process.communicate()
    return True


def main(kills: int) -> None:
    print("| Verifier | Kills | Studies, all equal | Calls in a study | Calls repeated in all |")
    print("|---" * 5 + "|")
    for name, with_model in (("VeriHarness, scripted model", True), ("Checks only", False)):
        with TemporaryDirectory() as folder:
            tally = kill_studies(Path(folder), kills, with_model)
        print(f"| {name} |", *(f"{count} |" for count in vars(tally).values()), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 50)
