"""The seam for running a batch of independent work, and its local form."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from itertools import islice
from typing import Protocol, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class Executor(Protocol):
    def map(
        self, work: Callable[[Item], Result], items: Sequence[Item]
    ) -> Iterator[tuple[int, Result]]:
        """Yield each item's index and result as it finishes, in any order.

        After an exception no more work starts. What was in flight is yielded, then it is raised.
        """


@dataclass(frozen=True)
class Threads:
    """Runs work in this process. One worker means the calling thread itself."""

    workers: int = 1

    def map(
        self, work: Callable[[Item], Result], items: Sequence[Item]
    ) -> Iterator[tuple[int, Result]]:
        if self.workers == 1:
            yield from enumerate(map(work, items))
            return
        queued = enumerate(items)
        running: dict[Future[Result], int] = {}
        stop: BaseException | None = None
        with ThreadPoolExecutor(self.workers) as pool:
            while True:
                if stop is None:
                    for index, item in islice(queued, self.workers - len(running)):
                        running[pool.submit(work, item)] = index
                if not running:
                    break
                try:
                    finished = wait(running, return_when=FIRST_COMPLETED).done
                except KeyboardInterrupt as interrupt:  # runs in flight are paid for: keep them
                    if isinstance(stop, KeyboardInterrupt):
                        raise
                    stop = interrupt
                    continue
                for future in finished:
                    index = running.pop(future)
                    if error := future.exception():
                        stop = stop or error
                    else:
                        yield index, future.result()
        if stop:
            raise stop
