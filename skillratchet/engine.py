"""The working parts that settings name, each built when it is first needed."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property
from importlib.util import find_spec
from operator import attrgetter, methodcaller
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Self, get_args

from dev_splits.errors import BadInput, Waiting
from dev_splits.files import digest
from dev_splits.grader import Grader
from dev_splits.graders.choose import grader_name
from dev_splits.tasks import Task
from evolve.executor import Executor, Threads
from evolve.graders.select import choose_grader
from evolve.miner.script import is_rendered
from evolve.miner.shortcut import mined_outputs
from harness.agents.cached import CachedAgent
from harness.agents.command import CommandAgent
from harness.agents.inbox import Inbox
from harness.agents.job import Agent
from harness.agents.program import AgentProgram
from harness.cache import Cache
from harness.checks import CheckRunner, script_digest
from harness.models.meter import Meter
from harness.models.prices import Price, known_price
from harness.models.settings import ModelSettings
from harness.record import Role
from skillratchet.lock import locked
from skillratchet.settings import Settings, pairs
from skills_library.folder import load_library, shipped_names
from skills_library.skill import Skill

if TYPE_CHECKING:
    from harness.models.model import Model

CACHE_FILE = "cache.sqlite"
_WRITTEN = (
    *("library", "lineages", "scores", "records", "verified", "inbox", "report.html"),
    *(f"{name}.json" for name in ("tasks", "study", "eval", "compare", "looks")),
    *(f"{name}.jsonl" for name in ("candidates", "rewards", "progress")),
)
ROLES = (*get_args(Role), "judge")
MODEL_WORKERS, AGENT_WORKERS = 16, 4


class Engine:
    def __init__(
        self, settings: Settings, cache: Cache, inbox: Path, meter: Meter | None = None
    ) -> None:
        self.settings = settings
        self.cache = cache
        self.meter = meter or Meter(cache, settings.max_cost)
        self.inbox = Inbox(inbox)
        self.price = Price.parse(settings.price) if settings.price else None
        self.cast = pairs("role", settings.role)
        self._agents: dict[str, Agent] = {}
        self._programs: dict[str, AgentProgram] = {}
        if unknown := self.cast.keys() - ROLES:
            raise BadInput(f"--role: {min(unknown)!r} is not one of {', '.join(ROLES)}")
        players = (settings.agent, settings.run_cmd, *self.cast.values())
        if settings.executor == "ray" and "inbox" in players:
            raise BadInput("the inbox is a folder on this machine, so it needs --executor local")
        if settings.executor == "ray" and find_spec("ray") is None:
            raise BadInput("--executor ray needs Ray: pip install 'skillratchet[ray]'")
        self._open = ExitStack()
        self.checks = CheckRunner(cache, trusted=self.is_ours, shortcut=mined_outputs)
        self._open.enter_context(self.checks)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()

    @property
    def player(self) -> str | None:
        """Who plays the roles that --role does not name."""
        return self.settings.agent or ("model" if self.settings.model else None)

    @property
    def model_settings(self) -> ModelSettings:
        settings = self.settings
        if settings.model is None:
            raise BadInput("this needs a model: name one with --model")
        return ModelSettings(
            settings.model,
            settings.api_base,
            settings.temperature,
            settings.max_tokens,
            self.price,
            concurrency=2 * self.workers,  # a task's two investigators work at once
            vision=settings.vision,
        )

    @property
    def model_price(self) -> Price | None:
        """As given with --price, or else from the catalogue."""
        return self.price or known_price(self.settings.model or "")

    @cached_property
    def model(self) -> "Model":
        from harness.models.model import Model

        return Model(self.model_settings, self.cache, self.meter)

    @property
    def workers(self) -> int:
        if self.settings.workers:
            return self.settings.workers
        if self.settings.run_cmd or self.settings.agent:
            return AGENT_WORKERS
        return MODEL_WORKERS if self.settings.model else os.cpu_count() or 1

    @cached_property
    def executor(self) -> Executor:
        if self.settings.executor == "local":
            return Threads(self.workers)
        from skillratchet.cluster.executor import on_cluster

        return self._open.enter_context(on_cluster(self))

    def parts(self) -> dict[int, Callable[["Engine"], object]]:
        """By the `id` of each part built so far, how to get the same part of another engine."""
        built = [name for name in ("cache", "meter", "checks", "model") if name in vars(self)]
        return {
            **{id(getattr(self, name)): attrgetter(name) for name in built},
            **{id(part): methodcaller("agent", name) for name, part in self._agents.items()},
            **{id(part): methodcaller("program", name) for name, part in self._programs.items()},
            id(self): lambda engine: engine,
        }

    def agent(self, name: str | None = None) -> Agent:
        """The model with our tools, the inbox, or a command."""
        name = name or self.player
        if name is None:
            raise BadInput("this needs --model or --agent")
        if name not in self._agents:
            self._agents[name] = CachedAgent(self._uncached(name), self.cache)
        return self._agents[name]

    def program(self, command: str) -> AgentProgram:
        settings = self.settings
        if command not in self._programs:
            self._programs[command] = AgentProgram(
                command,
                self.meter,
                timeout=settings.timeout,
                max_job_cost=settings.max_job_cost,
                price=self.price,
            )
        return self._programs[command]

    def grader(self, task: Task) -> Grader | None:
        default, judge = self.settings.grader, self.cast.get("judge", self.player)
        judged = judge and grader_name(task, default) == "rubric"
        return choose_grader(task, default, self.agent(judge) if judged else None)

    @property
    def grading(self) -> str:
        """Changes with whatever, beyond the task, chooses or steers its grader."""
        return digest(
            self.settings.grader, self.cast.get("judge", self.player), self.settings.model
        )

    def is_ours(self, skill: Skill) -> bool:
        """Whether the package itself ships or rendered the skill's scripts."""
        return bool(skill.files) and (is_rendered(skill) or script_digest(skill) in self._shipped)

    @cached_property
    def _shipped(self) -> set[str]:
        return {script_digest(skill) for name in shipped_names() for skill in load_library(name)}

    def _uncached(self, name: str) -> Agent:
        if name == "inbox":
            return self.inbox
        if name == "model":
            from harness.agents.tool_loop import ToolLoop

            return ToolLoop(self.model, self.settings.max_steps)
        return CommandAgent(self.program(name))


@contextmanager
def engine_in(out: Path, settings: Settings) -> Iterator[Engine]:
    """An engine whose cache and inbox lie in `out`, which it holds against other writers."""
    if out.exists() and not out.is_dir():
        raise BadInput(f"{out} is a file; name a folder")
    if not (out / CACHE_FILE).exists() and not (out / "run.json").exists():
        for name in filter(lambda name: (out / name).exists(), _WRITTEN):
            raise BadInput(f"{out} holds a {name} that is not skillratchet's; use another --out")
    with locked(out), closing(Cache(out / CACHE_FILE)) as cache:
        engine = Engine(settings, cache, out / "inbox")
        try:
            with engine:
                yield engine
        except Waiting:
            raise Waiting(
                f"{len(engine.inbox.pending())} jobs await replies in {engine.inbox.folder}. "
                "Each folder's PROMPT.md says what to do. Then run the same command again."
            ) from None


@contextmanager
def scratch_engine(settings: Settings) -> Iterator[tuple[Engine, Path]]:
    """An engine that keeps nothing, and its temporary folder."""
    with TemporaryDirectory() as scratch, engine_in(Path(scratch), settings) as engine:
        yield engine, Path(scratch)
