"""The driver's cache, meter and task files, served to workers while their runs go on."""

import os
import secrets
import socket
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Connection, answer_challenge, deliver_challenge
from pathlib import Path
from socketserver import BaseRequestHandler, ThreadingTCPServer
from typing import Any

from dev_splits.errors import SkillratchetError
from dev_splits.files import Tree, read_tree
from harness.cache import Cache
from harness.models.meter import Bill, Meter, Spend
from harness.tab import charge

_SILENT_SECONDS = 10  # before, and between, the probes of a worker that may have vanished


@dataclass(frozen=True)
class Pass:
    """Where a desk is, and the secret that both ends prove they know before anything is read."""

    address: tuple[str, int]
    key: bytes


class Desk(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = socket.SOMAXCONN

    def __init__(self, host: str, cache: Cache, meter: Meter) -> None:
        super().__init__((host, 0), _Visit)
        self.cache, self.meter = cache, meter
        self.offered: dict[str, Path] = {}  # the only files that it hands out
        self.admission = Pass((host, self.server_address[1]), secrets.token_bytes(32))
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def server_close(self) -> None:
        self.shutdown()
        super().server_close()


class _Visit(BaseRequestHandler):
    """One thread of one worker. If it is lost in a call, that call stays charged at its worst."""

    server: Desk

    def setup(self) -> None:
        self._reservation = ExitStack()
        self.request.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        if sys.platform == "linux":
            for option in (socket.TCP_KEEPIDLE, socket.TCP_KEEPINTVL):
                self.request.setsockopt(socket.IPPROTO_TCP, option, _SILENT_SECONDS)

    def handle(self) -> None:
        with (
            suppress(EOFError, OSError, AuthenticationError, SkillratchetError),
            Connection(os.dup(self.request.fileno())) as worker,
            self._reservation,
        ):
            deliver_challenge(worker, self.server.admission.key)
            answer_challenge(worker, self.server.admission.key)
            while True:
                question, arguments = worker.recv()
                try:
                    answer = question(self, *arguments)
                except Exception as error:
                    answer = error
                worker.send(answer)

    def rows(self, statement: str, *values: str) -> list[Any]:
        return self.server.cache.rows(statement, *values)

    def files(self, key: str) -> Tree:
        return read_tree(self.server.offered[key])

    def reserve(self, stage: str, worst: float) -> None:
        self._bill = self._reservation.enter_context(self.server.meter.reserve(stage, worst))

    def settle(self, spend: Spend | None) -> None:
        self._bill.spend = spend
        self._reservation.close()


class Line(threading.local):
    """A worker's way to the desk, with a connection for each thread."""

    def __init__(self, admission: Pass) -> None:
        self._admission = admission
        self._desk: Connection | None = None

    def ask(self, question: Callable[..., object], *arguments: object) -> Any:
        try:
            self._desk = self._desk or Client(self._admission.address, authkey=self._admission.key)
            self._desk.send((question, arguments))
            answer = self._desk.recv()
        except (EOFError, OSError) as error:
            host, port = self._admission.address
            raise SkillratchetError(
                f"a worker cannot reach this process at {host}, port {port}: {error!r}"
            ) from None
        if isinstance(answer, Exception):
            raise answer
        return answer

    def files(self, key: str) -> Tree:
        tree: Tree = self.ask(_Visit.files, key)
        return tree


class DriversCache(Cache):
    def __init__(self, line: Line) -> None:
        self._line = line

    def rows(self, statement: str, *values: str) -> list[Any]:
        return list(self._line.ask(_Visit.rows, statement, *values))


class DriversMeter(Meter):
    def __init__(self, line: Line, max_cost: float | None) -> None:
        super().__init__(DriversCache(line), max_cost)
        self._line = line

    @contextmanager
    def reserve(self, stage: str, worst: float) -> Iterator[Bill]:
        self._line.ask(_Visit.reserve, stage, worst)
        bill = Bill()
        try:
            yield bill
        finally:
            self._line.ask(_Visit.settle, bill.spend)
            if bill.spend and bill.spend.calls:
                charge(bill.spend)
