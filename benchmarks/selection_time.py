"""The engine's own processor time per run, beside gepa's, on the same simulated agent.

python -m benchmarks.selection_time    (needs the gepa package, and the yardstick's folder)
"""

import argparse
import os
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from benchmarks.selection import add_yardstick_option, evolve_in, yardstick

SIZES = ((240, 8_000), (1_000, 16_000), (10_000, 160_000))  # tasks, runs


def microseconds(method: Callable[[Any, int, int], object], world: Any, budget: int) -> float:
    """The time of this process and its children, less that spent inside the simulated agent."""
    inside = 0.0

    def timed(call: Callable[..., object], *arguments: object) -> object:
        nonlocal inside
        began = time.thread_time()
        result = call(*arguments)
        inside += time.thread_time() - began
        return result

    world.run, world.propose = partial(timed, world.run), partial(timed, world.propose)
    before = sum(os.times()[:4])
    method(world, budget, 0)
    return float(1e6 * (sum(os.times()[:4]) - before - inside) / world.spent)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_yardstick_option(parser)
    folder = parser.parse_args().yardstick
    worlds, peers = yardstick(folder, "world"), yardstick(folder, "peers")
    methods = (evolve_in, peers.gepa(0.5, 3), peers.gepa(0.25, 8))
    for method in methods:  # imports are not per run
        method(worlds.World(worlds.Climate(), 0), 500, 0)
    print("| Tasks | Runs | skillratchet | gepa 50%/3 | gepa 25%/8 |")
    print("|---" * 5 + "|")
    for tasks, budget in SIZES:
        climate = worlds.Climate(dev_tasks=tasks)
        times = (microseconds(method, worlds.World(climate, 0), budget) for method in methods)
        print(f"| {tasks:,} | {budget:,} |", " | ".join(f"{t:.0f}" for t in times), "|", flush=True)


if __name__ == "__main__":
    main()
