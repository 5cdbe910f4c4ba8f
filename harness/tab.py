"""What a piece of work would cost on its own, whether or not the cache paid for it."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from harness.models.meter import Spend

_open: ContextVar[tuple[list["Spend"], ...]] = ContextVar("tabs", default=())


@contextmanager
def tab() -> Iterator[list["Spend"]]:
    """Collects every charge made within, also by threads that were given a copy of the context."""
    charges: list[Spend] = []
    token = _open.set((*_open.get(), charges))
    try:
        yield charges
    finally:
        _open.reset(token)


def charge(spend: "Spend") -> None:
    for charges in _open.get():
        charges.append(spend)
