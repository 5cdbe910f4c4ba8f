"""A lock for each key, so that identical work in flight at once is done once."""

import threading
from weakref import WeakValueDictionary


class KeyedLock:
    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._locks: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()

    def __call__(self, key: str) -> threading.Lock:
        with self._guard:
            return self._locks.setdefault(key, threading.Lock())
