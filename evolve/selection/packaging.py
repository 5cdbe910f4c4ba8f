"""Which failures each request for candidates shows."""

from collections.abc import Mapping, Sequence

import numpy as np

from evolve.package import Failure

SHOWN = 4


def group_failures(
    failures: Sequence[Failure],
    promise: Mapping[str, float],
    group: Mapping[str, str],
    count: int,
    rng: np.random.Generator,
) -> list[tuple[Failure, ...]]:
    """Handfuls of winnable failures, each of one cause, drawn by their tasks' promise.

    No handful holds over half of them: the rest must tell learning from memory.
    """
    winnable = [failure for failure in failures if failure.outcome.winnable]
    if not winnable:
        return []
    size = min(SHOWN, max(1, len(winnable) // 2))
    weights = np.log([promise[failure.task.id] + 1e-9 for failure in winnable])
    causes = np.array([failure.outcome.cause for failure in winnable])
    groups = np.array([group[failure.task.id] for failure in winnable])
    handfuls = []
    for _ in range(count):
        draws = weights + rng.gumbel(size=len(winnable))
        first = draws.argmax()
        alike = np.flatnonzero(causes == causes[first])
        order = np.lexsort((-draws[alike], groups[alike] != groups[first]))
        handfuls.append(tuple(winnable[index] for index in alike[order[:size]]))
    return handfuls
