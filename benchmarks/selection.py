"""True gains of the default selection on a simulated agent, beside its peers'. No model runs.

python -m benchmarks.selection [--seeds 100] [--only typical@4000 ...] [--rerun-peers]

The world and the peers are read from --yardstick. Peers' gains come from its peers.txt.
"""

import argparse
import importlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

import skillratchet
from skillratchet import Skill, Task

BARREN = ("barren", "barren-exact", "barren-quirky")
FERTILE = ("small", "noisy", "crowded", "weak-proposer", "strong-proposer")
CASES = (
    *(f"typical@{budget}" for budget in (500, 2000, 4000, 8000)),
    *(f"{climate}@{budget}" for budget in (2000, 8000) for climate in BARREN),
    *(f"{climate}@{budget}" for budget in (4000, 8000) for climate in FERTILE),
)
COLUMNS = ("Climate", "Runs", "Gain", "With promising", "Changed", "Skills", "Useful", "Covered")
PEERS = ("greedy", "1se", "gepa")
PEER_BUDGETS = (500, 2000, 8000)


def yardstick(folder: Path, module: str) -> ModuleType:
    if not (folder / f"{module}.py").is_file():
        sys.exit(f"{folder} holds no {module}.py; name the yardstick's folder with --yardstick")
    sys.dont_write_bytecode = True
    sys.path.append(str(folder))
    return importlib.import_module(module)


def add_yardstick_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--yardstick", type=Path, default=Path("../shared/yardstick"))


def evolve_in(world: Any, budget: int, seed: int) -> Any:
    """The public API with its defaults. It sees ids, scores and opaque texts, as the peers do."""

    def propose(package: Any) -> list[Skill]:
        text = world.propose([failure.task.id for failure in package.failures])
        return [Skill(name=f"skill-{text[6:-1]}", description="A simulated skill.", body=text)]

    return skillratchet.evolve(
        [Task(id=task, text=task) for task in world.tasks],
        run=lambda task, library: world.run(task.id, bodies(library)),
        propose=propose,
        max_runs=budget,
        seed=seed,
        workers=1,
    )


def bodies(library: Any) -> list[str]:
    return [skill.body.strip() for skill in library]


def lineages(worlds: ModuleType, climate: str, budget: int, seeds: range) -> Iterator[list[float]]:
    for seed in seeds:
        world = worlds.World(worlds.CLIMATES[climate], seed)
        result = evolve_in(world, budget, seed)
        assert world.spent <= budget
        kept, start = bodies(result.library), world.true_score([])
        best = kept if result.promising is None else bodies(result.promising)
        gains = (100 * (world.true_score(library) - start) for library in (kept, best))
        useful = sum(world.kind(text) == "useful" for text in kept)
        yield [*gains, bool(kept), len(kept), useful, covered(world, result)]


def covered(world: Any, result: Any) -> int:
    """How many kept skills have their true effect, beside the others, within their interval."""
    kept, count = set(bodies(result.library)), 0
    for candidate in (c for c in result.lineage.candidates if c.status == "kept"):
        truth = world.true_score(kept) - world.true_score(kept - set(bodies(candidate.edit.put)))
        count += candidate.evidence.effect.low <= truth <= candidate.evidence.effect.high
    return count


def peer_gains(options: argparse.Namespace, climate: str, budget: int) -> dict[str, float]:
    """At the least budget that they are listed for and that is no smaller than ours."""
    budget = min(listed for listed in PEER_BUDGETS if listed >= budget)
    if options.rerun_peers:
        peers, seeds = yardstick(options.yardstick, "peers"), range(options.seeds)
        return {
            name: peers.measure(method, peers.CLIMATES[climate], budget, seeds)["gain"]
            for name, method in peers.methods().items()
        }
    text = (options.yardstick / "peers.txt").read_text(encoding="utf-8")
    rows = re.findall(rf"^{climate} +{budget} (\S+) +gain +(\S+)", text, re.MULTILINE)
    return {name: float(gain) for name, gain in rows}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_yardstick_option(parser)
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--only", nargs="+", default=CASES, metavar="CLIMATE@RUNS")
    parser.add_argument("--rerun-peers", action="store_true")
    options = parser.parse_args()
    worlds = yardstick(options.yardstick, "world")
    print("|", " | ".join(COLUMNS), "| Best peer | Targeted |")
    print("|---" * (len(COLUMNS) + 2) + "|")
    for case in options.only:
        climate, budget = case.partition("@")[0], int(case.partition("@")[2])
        rows = np.array(list(lineages(worlds, climate, budget, range(options.seeds))))
        gain, best, changed, skills, useful, within = rows.mean(axis=0)
        error = rows[:, 0].std() / len(rows) ** 0.5
        peers = peer_gains(options, climate, budget)
        peer = max(gain for name, gain in peers.items() if name.startswith(PEERS))
        print(
            f"| {climate} | {budget:,} | {gain:.1f} ± {error:.1f} | {best:.1f} | {changed:.0%} "
            f"| {skills:.1f} | {useful / (skills or 1):.0%} | {within / (skills or 1):.0%} "
            f"| {peer:.1f} | {peers['targeted']:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
