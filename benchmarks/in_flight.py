"""How busy 64 requests in flight stay, against a loopback server with fixed latency.

python -m benchmarks.in_flight
"""

import json
import multiprocessing
import time
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import BaseModel

from evolve.executor import Threads
from harness.agents.cached import CachedAgent
from harness.agents.job import Job
from harness.agents.tool_loop import ToolLoop
from harness.cache import Cache
from harness.models.meter import Meter
from harness.models.model import Model
from harness.models.prices import Price
from harness.models.settings import ModelSettings
from tests.support.model_server import ModelServer, Say, Seen

IN_FLIGHT = 64
LATENCY = 0.5
JOBS = 10 * IN_FLIGHT
READS = 3
TEXT = "Revenue rose to 120 million in the year.\n" * 100


class Found(BaseModel):
    found: str


def script(seen: Seen) -> Say:
    if seen.step < READS:
        return Say.call("read", path="report.txt")
    return Say(json.dumps({"found": "120"}))


def serve(pipe: Connection) -> None:
    with ModelServer(script, LATENCY) as server:
        pipe.send(server.url)
        pipe.recv()


def main() -> None:
    pipe, servers_end = multiprocessing.Pipe()
    multiprocessing.Process(target=serve, args=(servers_end,), daemon=True).start()
    settings = ModelSettings("openai/scripted", pipe.recv(), price=Price(3, 15))
    files = {"report.txt": TEXT.encode()}
    jobs = [Job("resolve", TEXT, f"Task {n}\n{TEXT}", Found, files) for n in range(JOBS)]
    with TemporaryDirectory() as folder:
        cache = Cache(Path(folder) / "cache.sqlite")
        meter = Meter(cache, max_cost=1000)
        agent = CachedAgent(ToolLoop(Model(settings, cache, meter)), cache)
        started, cpu = time.perf_counter(), time.process_time()
        list(Threads(IN_FLIGHT).map(agent.play, jobs))
        seconds, cpu = time.perf_counter() - started, time.process_time() - cpu
    calls = meter.total().calls
    print(
        f"{calls} calls in {seconds:.1f} s: {calls * LATENCY / (IN_FLIGHT * seconds):.1%} busy, "
        f"{1000 * cpu / calls:.1f} ms of CPU a call"
    )


if __name__ == "__main__":
    main()
