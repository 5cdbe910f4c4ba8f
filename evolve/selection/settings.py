"""What a user may set for one lineage."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from dev_splits.files import digest
from skills_library.library import Library


@dataclass(frozen=True)
class LoopSettings:
    max_runs: int | None = None  # calls of the runner and of the proposer together
    seed: int = 0
    risk: float = 0.1
    gate: Literal["ratchet", "greedy"] = "ratchet"
    max_skills: int = 40
    max_tokens: int = 30_000
    opened: frozenset[str] = frozenset()  # former dev tasks, whose groups can no longer testify

    def rng(self) -> np.random.Generator:
        return np.random.default_rng(int(digest(self.seed), 16))

    def budget(self, tasks: int, deterministic: bool) -> int:
        """The runs to plan for. Deterministic runners are taken to be cheap."""
        if self.max_runs is not None:
            return self.max_runs
        return max(1_000, 24 * tasks) if deterministic else min(4_000, max(600, 16 * tasks))

    def room(self, start: Library) -> tuple[int, int]:
        """The skills and the tokens that a library may gain."""
        return max(0, self.max_skills - len(start)), max(0, self.max_tokens - start.tokens)
