"""A worker's side: an engine of its own, and copies of the task files that it has needed."""

import io
import pickle
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dev_splits.files import InputPath, staged_folder, write_tree
from dev_splits.janitor import temporary_folder
from skillratchet.cluster.desk import DriversCache, DriversMeter, Line, Pass
from skillratchet.engine import Engine
from skillratchet.settings import Settings


@dataclass(frozen=True)
class Offer:
    """Stands for one of the driver's folders, or for one file under its name."""

    key: str
    file_name: str


StandIn = Offer | Callable[[Engine], object]


class _Station:
    """What this process keeps between the runs of one driver."""

    def __init__(self, admission: Pass, settings: Settings) -> None:
        self._line = Line(admission)
        self._copies: dict[Offer, Path] = {}
        self.open = ExitStack()
        self._folder = self.open.enter_context(temporary_folder())
        cache, meter = DriversCache(self._line), DriversMeter(self._line, settings.max_cost)
        self._engine = self.open.enter_context(Engine(settings, cache, self._folder, meter))

    def unpack(self, parcel: bytes) -> Any:
        unpickler = _Unpickler(io.BytesIO(parcel))
        unpickler.station = self
        return unpickler.load()

    def own(self, stand_in: StandIn) -> object:
        if not isinstance(stand_in, Offer):
            return stand_in(self._engine)
        if stand_in not in self._copies:
            with staged_folder(folder := self._folder / stand_in.key) as staging:
                write_tree(staging, self._line.files(stand_in.key))
            self._copies[stand_in] = InputPath(folder / stand_in.file_name)
        return self._copies[stand_in]


class _Unpickler(pickle.Unpickler):
    station: _Station

    def persistent_load(self, stand_in: StandIn) -> object:
        return self.station.own(stand_in)


_stations: dict[Pass, _Station] = {}


def run(admission: Pass, settings: Settings, work: bytes, item: bytes) -> object:
    if admission not in _stations:
        while _stations:
            _stations.popitem()[1].open.close()
        _stations[admission] = _Station(admission, settings)
    station = _stations[admission]
    return station.unpack(work)(station.unpack(item))
