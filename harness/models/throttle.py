"""A limit on requests in flight that follows the provider's rate limit."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Throttle:
    """Halves on a rate limit, and regains one place for each round of successes."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._limit = float(most)
        self._busy = 0
        self._cuts = 0
        self._changed = threading.Condition()

    @property
    def limit(self) -> int:
        return int(self._limit)

    @contextmanager
    def place(self) -> Iterator[int]:
        """Wait for a free place. Yields the ticket that `slow_down` takes."""
        with self._changed:
            self._changed.wait_for(lambda: self._busy < self.limit)
            self._busy += 1
            ticket = self._cuts
        try:
            yield ticket
        finally:
            with self._changed:
                self._busy -= 1
                self._changed.notify(self.limit - self._busy)

    def slow_down(self, ticket: int) -> None:
        """Requests sent together are refused together, which counts as one refusal."""
        with self._changed:
            if ticket == self._cuts:
                self._cuts += 1
                self._limit = max(min(self._limit, self._busy) / 2, 1)

    def speed_up(self) -> None:
        with self._changed:
            self._limit = min(self._limit + 1 / self._limit, self._most)
