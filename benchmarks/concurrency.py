"""How busy the protocol keeps 64 request slots, against a scripted server with fixed latency.

python -m benchmarks.concurrency [--latency SECONDS ...] [--cases N]
"""

import argparse
import multiprocessing
import os
import tempfile
import time
from multiprocessing.connection import Connection
from pathlib import Path

from evolve.executor import Threads
from harness.agents.cached import CachedAgent
from harness.agents.tool_loop import ToolLoop
from harness.cache import Cache
from harness.checks import CheckRunner
from harness.models.model import Model
from harness.protocol.veriharness import VeriHarness
from skills_library.library import Library
from tests.support.model_server import ModelServer, Say, Seen
from tests.support.protocol import pool, report, ruling, skill, step, verdict

SLOTS = 64


def script(seen: Seen) -> object:
    """Seven requests a case: two for each investigator, one to adjudicate and two to revise."""
    if "Your role: adjudicator" in seen.system:
        return ruling(plan=[step("Write 12.", "R1")])
    if "Your role: reviser" in seen.system:
        write = Say.call("write", path="out/answer.txt", text="12")
        return {"summary": "Done."} if seen.step else write
    read = Say.call("read", path="workspace/data.txt")
    return report(verdict(("t1", "total: 12"))) if seen.step else read


def serve(latency: float, parent: Connection) -> None:
    with ModelServer(script, latency) as server:
        parent.send(server.settings(concurrency=SLOTS))
        parent.recv()
        parent.send((len(server.requests), server.peak))


def measure(latency: float, count: int, folder: Path) -> str:
    """Busy is the time that requests spent in the fixed latency, over all the slots' time."""
    context = multiprocessing.get_context("spawn")
    here, there = context.Pipe()
    server = context.Process(target=serve, args=(latency, there), daemon=True)
    server.start()
    cases = [pool("11", "13", "11", "14", "11", text=f"Total of ledger {n}?") for n in range(count)]
    library = Library(skill(f"advice-{n}", body="Look twice. " * 40) for n in range(5))
    cache = Cache(folder / "cache.sqlite")
    agent = CachedAgent(ToolLoop(Model(here.recv(), cache)), cache)
    with CheckRunner(cache) as checks:
        method = VeriHarness(agent, checks)
        start, cpu = time.perf_counter(), time.process_time()
        done = list(Threads(SLOTS).map(lambda case: method(case, library), cases))
        seconds, cpu = time.perf_counter() - start, time.process_time() - cpu
    cache.close()
    here.send("finished")
    requests, peak = here.recv()
    server.join()
    assert all(record.changes == {"answer.txt": b"12"} for _, record in done)
    busy = requests * latency / (SLOTS * seconds)
    return (
        f"| {latency} s | {count} | {requests} | {peak} | {seconds:.1f} s | {busy:.1%} "
        f"| {1000 * cpu / requests:.1f} ms | {os.getloadavg()[0]:.1f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--latency", type=float, nargs="+", default=[1.0, 0.5, 0.25])
    parser.add_argument("--cases", type=int, default=640)
    options = parser.parse_args()
    print("| Latency | Cases | Requests | Most in flight | Time | Busy | CPU a request | Load |")
    print("|---" * 8 + "|")
    for latency in options.latency:
        with tempfile.TemporaryDirectory() as folder:
            print(measure(latency, options.cases, Path(folder)), flush=True)


if __name__ == "__main__":
    main()
