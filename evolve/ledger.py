"""Batches of paid work: cached as each piece finishes, retried, and counted against a budget."""

import json
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TypeVar

from dev_splits.disk import stopping_if_full
from dev_splits.errors import Overrun, Paused, SkillratchetError, Waiting
from dev_splits.files import digest
from dev_splits.tasks import Task
from evolve.executor import Executor
from evolve.progress import Progress
from evolve.runner import Outcome, Runner
from harness.cache import Cache
from skills_library.library import Library

ATTEMPTS = 3
TOLERATED = 0.2  # the share of a batch that may fail every attempt
OUTAGE = 20  # this many errors in a row stop a batch at once

Item = TypeVar("Item")


class Request(NamedTuple):
    task: Task
    library: Library
    repeat: int = 0


@dataclass(frozen=True)
class _Fault:
    message: str


class Ledger:
    """Counts each distinct request once, cached or not, so a replay spends as the original did."""

    def __init__(
        self,
        runner: Runner,
        cache: Cache,
        executor: Executor,
        progress: Progress,
        *,
        journal: str | None = None,
        ceiling: int = sys.maxsize,
    ) -> None:
        """Under a `journal`, a finished batch's gaps are noted, and a replay meets the same ones.

        `ceiling` is the user's limit today, which a replayed `budget` may exceed.
        """
        self.runs = self.errors = 0
        self.budget = sys.maxsize  # requests beyond it get no result
        self.last_error = ""
        self._runner, self._cache = runner, cache
        self._executor, self._progress = executor, progress
        self._journal, self._ceiling = journal, ceiling
        self._identity = digest(runner.identity)
        self._counted: set[str] = set()

    @property
    def left(self) -> int:
        return self.budget - self.runs

    def run(
        self, requests: Sequence[Request], stage: str, *, suspects: int = 0
    ) -> list[Outcome | None]:
        """An outcome for each request, or None where every attempt ended in an error.

        The first `suspects` may fail through their own library's fault without stopping the run.
        """
        keys = [
            digest(self._identity, task.digest, library.digest, repeat)
            for task, library, repeat in requests
        ]
        work = partial(_run, self._runner)
        texts = self.settle("outcome", keys, requests, work, stage, suspects=suspects)
        return [None if text is None else _outcome(text) for text in texts]

    def settle(
        self,
        kind: str,
        keys: Sequence[str],
        items: Sequence[Item],
        work: Callable[[Item], str],
        stage: str,
        *,
        suspects: int = 0,
    ) -> list[str | None]:
        """The text that `work` gives for each item, from the cache where its key is known."""
        batch = digest(self._journal, self.runs, keys)
        wanted = dict(zip(keys, items, strict=True))
        new = [key for key in wanted if key not in self._counted]
        for key in new[self.left :]:
            del wanted[key]
        self.runs += min(len(new), self.left)
        texts = {key: text for key in wanted if (text := self._cache.get(kind, key)) is not None}
        if noted := self._journal and self._cache.get("gaps", batch):
            errors, retries, gaps, self.last_error = json.loads(noted)
            texts = {key: texts[key] for key in texts.keys() - gaps}
        else:
            missing = {key: item for key, item in wanted.items() if key not in texts}
            excused = set(keys[:suspects])
            failures, retries = self._fetch(kind, missing, work, texts, stage, excused)
            errors, gaps = failures.total(), [key for key in missing if key not in texts]
            hopeless = {key for key in gaps if failures[key] == ATTEMPTS} - excused
            self._tolerate(len(hopeless), len(wanted.keys() - excused), stage)
            if errors and self._journal:
                note = json.dumps([errors, retries, gaps, self.last_error])
                self._cache.put("gaps", batch, note)
        self.errors += errors
        self.runs += retries
        self._counted.update(texts)
        return [texts.get(key) for key in keys]

    def _fetch(
        self,
        kind: str,
        missing: dict[str, Item],
        work: Callable[[Item], str],
        texts: dict[str, str],
        stage: str,
        excused: set[str],
    ) -> tuple[Counter[str], int]:
        """Do the missing work into `texts`, and count each key's errors, and the retries."""
        if missing and self.runs > self._ceiling:
            raise Paused(f"the round under way needs a budget of {self.budget:,} runs to finish")
        failures: Counter[str] = Counter()
        retries = streak = 0
        waiting: Waiting | None = None
        keys = list(missing)
        for attempt in range(ATTEMPTS):
            if attempt:
                keys = [key for key in keys if key not in texts][: self.left - retries]
                retries += len(keys)
            if not keys:
                break
            self._progress.begin(stage, len(keys))
            items = [missing[key] for key in keys]
            for index, result in self._executor.map(partial(_attempt, work), items):
                self._progress.advance()
                if isinstance(result, str):
                    self._cache.put(kind, keys[index], result)
                    texts[keys[index]], streak = result, 0
                elif isinstance(result, Waiting):
                    waiting = result
                else:
                    self.last_error = result.message
                    failures[keys[index]] += 1
                    streak += not attempt and keys[index] not in excused
                    if streak == OUTAGE:
                        raise self._stop(f"{OUTAGE} calls in a row", stage)
            if waiting:
                raise waiting
        return failures, retries

    def _tolerate(self, failed: int, total: int, stage: str) -> None:
        if failed and (failed == total or failed > max(2, TOLERATED * total)):
            raise self._stop(f"{failed} of {total} calls", stage)

    def _stop(self, calls: str, stage: str) -> SkillratchetError:
        return SkillratchetError(
            f"{calls} failed ({stage}), the last with {self.last_error}\n"
            "Finished work is kept: fix the cause, and run the same command again."
        )


def has_runs(cache: Cache) -> bool:
    return cache.has("outcome")


def _attempt(work: Callable[[Item], str], item: Item) -> str | Waiting | _Fault:
    try:
        with stopping_if_full():
            return work(item)
    except Waiting as waiting:
        return waiting
    except SkillratchetError:
        raise
    except Exception as error:  # a user's callable may raise anything
        return _Fault(f"{type(error).__name__}: {error}")


def _run(runner: Runner, request: Request) -> str:
    try:
        outcome = runner(*request)
    except Overrun as overrun:
        outcome = Outcome(0.0, str(overrun), cause="the run passed a limit on time or context")
    return json.dumps([getattr(outcome, name) for name in Outcome.__match_args__])


def _outcome(text: str) -> Outcome:
    score, feedback, cause, fired, *rest = json.loads(text)
    return Outcome(score, feedback, cause, None if fired is None else tuple(fired), *rest)
