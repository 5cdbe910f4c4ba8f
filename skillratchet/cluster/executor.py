"""The driver's side: each run is a Ray task, packed without what belongs to this machine."""

# mypy: allow-untyped-calls

import io
import logging
import pickle
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

import ray
from ray.cloudpickle import CloudPickler
from ray.exceptions import RayError, RayTaskError

from dev_splits.errors import SkillratchetError
from dev_splits.files import digest, path_digest
from dev_splits.tasks import Task
from evolve.executor import Executor, Item, Result, Threads
from evolve.ledger import Request
from evolve.pool_runner import PoolRunner
from skillratchet.cluster import worker
from skillratchet.cluster.desk import Desk
from skillratchet.engine import Engine

LOSSES = 5  # how many times one run may lose its worker
WAITING_CPUS = 0.25  # what a run reserves if it mostly waits for a model or an agent


class OnCluster:
    def __init__(self, engine: Engine, desk: Desk) -> None:
        self._engine, self._desk = engine, desk
        waits = engine.player or engine.settings.run_cmd
        cpus = int(ray.cluster_resources().get("CPU", 1))
        self._threads = Threads(engine.workers if waits else engine.settings.workers or cpus)
        options = ray.remote(num_cpus=WAITING_CPUS if waits else 1, max_retries=LOSSES)
        self._remote = options(worker.run)

    def map(
        self, work: Callable[[Item], Result], items: Sequence[Item]
    ) -> Iterator[tuple[int, Result]]:
        """Runs travel. Proposals stay here: they are few, and read all the dev tasks."""
        if not all(isinstance(item, Request | Task) for item in items):
            return self._threads.map(work, items)
        parts = self._engine.parts()
        parcel = ray.put(_pack(work, lambda value: parts.get(id(value))))
        return self._threads.map(lambda item: self._run(parcel, item), items)

    def _run(self, work: Any, item: object) -> Any:
        packed = _pack(item, self._offer)
        try:
            return ray.get(
                self._remote.remote(self._desk.admission, self._engine.settings, work, packed)
            )
        except RayTaskError as error:
            if isinstance(error.cause, SkillratchetError):
                raise error.cause from None
            raise SkillratchetError(f"a worker failed: {error}") from None
        except RayError as error:
            raise SkillratchetError(
                f"the Ray cluster failed: {error}\n"
                "Finished work is kept: fix the cause, and run the same command again."
            ) from None

    def _offer(self, value: object) -> worker.Offer | None:
        if not isinstance(value, Path):
            return None
        file_name = value.name if value.is_file() else ""
        key = digest(path_digest(value), file_name)
        self._desk.offered[key] = value
        return worker.Offer(key, file_name)


def _pack(value: object, stand_in: Callable[[object], worker.StandIn | None]) -> bytes:
    parcel = io.BytesIO()
    pickler = _Pickler(parcel)
    pickler.stand_in = stand_in
    try:
        pickler.dump(value)
    except (TypeError, pickle.PicklingError) as error:
        raise SkillratchetError(f"the work cannot be sent to a Ray worker: {error}") from None
    return parcel.getvalue()


class _Pickler(CloudPickler):
    stand_in: Callable[[object], worker.StandIn | None]

    def persistent_id(self, value: object) -> worker.StandIn | None:
        return self.stand_in(value)

    def reducer_override(self, value: object) -> Any:
        if isinstance(value, PoolRunner):  # the pools that it remembers hold this machine's paths
            return object.__new__, (PoolRunner,), vars(value) | {"_pools": {}}
        return super().reducer_override(value)


@contextmanager
def on_cluster(engine: Engine) -> Iterator[Executor]:
    """Joins a running cluster. It starts none, since a new one calls out to cloud providers."""
    with ExitStack() as stack:
        if not ray.is_initialized():
            stack.enter_context(redirect_stdout(sys.stderr))  # where Ray reports a lost node
            try:
                ray.init("auto", log_to_driver=False, logging_level=logging.ERROR)
            except ConnectionError:
                raise SkillratchetError(
                    "no Ray cluster was found: run this on one of its nodes, or set RAY_ADDRESS"
                ) from None
            stack.callback(ray.shutdown)
        desk = Desk(ray.util.get_node_ip_address(), engine.cache, engine.meter)
        yield OnCluster(engine, stack.enter_context(desk))
