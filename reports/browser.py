"""The task browser's data, compressed: an index of all tasks, and details that open on demand."""

import base64
import gzip
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from evolve.held_out import TaskResult
from reports.answer import pairings
from reports.run import Run
from reports.versions import flips

BLOCK_TASKS = 100  # opening a task unpacks one block of details
MAX_DETAIL_BYTES = 12_000_000  # further blocks are left out
_BULK: Any = {
    "record": {"changes": True, "stages": {"__all__": {"calls": {"__all__": {"output"}}}}}
}


class Browser:
    """The tasks on which libraries differ come first, so they are the last to lose details."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._scores = {
            arm: {task: result.score for task, result in results.items()}
            for arm, results in run.results.items()
        }
        self.tasks = sorted(run.cards, key=self._dullness)
        self._held_out = [task for task in self.tasks if task in run.held_out]
        self._place = {task: place for place, task in enumerate(self.tasks)}

    def places(self, tasks: Iterable[str]) -> list[int]:
        """The numbers by which the page knows these tasks."""
        return [self._place[task] for task in tasks if task in self._place]

    def index(self) -> str:
        cards = ((task, self._run.cards[task]) for task in self.tasks)
        return _packed(
            {
                "arms": list(self._scores),
                "heldOutTasks": len(self._held_out),
                "blockTasks": BLOCK_TASKS,
                "rows": [[t, c.group, c.text, c.reference, self._scores_of(t)] for t, c in cards],
                "views": [[label, self.places(tasks)] for label, tasks in self._views()],
                "skills": [[name, self.places(tasks)] for name, tasks in self._used_on()],
            }
        )

    def blocks(self) -> Iterator[str]:
        """Only held-out tasks have details."""
        tasks, room = self._held_out, MAX_DETAIL_BYTES
        for start in range(0, len(tasks), BLOCK_TASKS):
            block = _packed([self._details(task) for task in tasks[start : start + BLOCK_TASKS]])
            room -= len(block)
            if room < 0:
                return
            yield block

    def _scores_of(self, task: str) -> list[float | None]:
        return [scores.get(task) for scores in self._scores.values()]

    def _dullness(self, task: str) -> tuple[bool, bool, bool]:
        scores = set(self._scores_of(task))
        return task not in self._run.held_out, len(scores) == 1, scores == {1}

    def _views(self) -> Iterator[tuple[str, Iterable[str]]]:
        if not self._run.board:
            return
        yield "Held-out", self._held_out
        yield "Dev", self.tasks[len(self._held_out) :]
        for pair in pairings(self._run.board).values():
            if flipped := flips(self._scores[pair.old], self._scores[pair.new]):
                yield f"Fixed by {pair.new}, against {pair.old}", flipped.fixed
                yield f"Broken by {pair.new}, against {pair.old}", flipped.broken
        unsolved = (task for task in self._held_out if 1 not in self._scores_of(task))
        yield "Solved by no library", unsolved

    def _used_on(self) -> list[tuple[str, list[str]]]:
        used: dict[str, dict[str, None]] = defaultdict(dict)
        for results in self._run.results.values():
            for task, result in results.items():
                for skill in result.record.skills_used if result.record else ():
                    used[skill][task] = None
        return [(skill, list(used[skill])) for skill in sorted(used)]

    def _details(self, task: str) -> dict[str, Any]:
        rollouts = self._run.cards[task].rollouts
        return {
            "rollouts": {label: rollout.model_dump() for label, rollout in rollouts.items()},
            "results": [_shown(own.get(task)) for own in self._run.results.values()],
        }


def _shown(result: TaskResult | None) -> dict[str, Any] | None:
    """Tool output is left out: verdicts quote the part that matters."""
    return result.model_dump(mode="json", exclude=_BULK) if result else None


def _packed(document: object) -> str:
    text = json.dumps(document, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=6, mtime=0)).decode()
