"""Every common option, under one name for the command line, the config file and Python."""

from dataclasses import dataclass
from typing import Annotated, Literal
from urllib.parse import urlsplit

from cyclopts import Group, Parameter

from dev_splits.errors import BadInput

_COUNTS = ("max_runs", "workers", "max_steps", "packages", "max_skills", "max_library_tokens")
_TITLES = ("Who does the work", "Evolution", "Budget", "Data", "LLM-as-a-Verifier")
_WHO, _EVOLUTION, _BUDGET, _DATA, _VERIFIER = (
    Parameter(group=Group(title, sort_key=place)) for place, title in enumerate(_TITLES)
)


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Settings:
    model: Annotated[str | None, _WHO] = None
    """PROVIDER/NAME. With no model or agent, checks and a vote do the verifying."""
    api_base: Annotated[str | None, _WHO] = None
    """The URL of a server. With it, openai/NAME speaks Chat Completions."""
    temperature: Annotated[float | None, _WHO] = None
    """By default the provider's."""
    max_tokens: Annotated[int | None, _WHO] = None
    """The longest reply of the model, reasoning included."""
    vision: Annotated[bool | None, _WHO] = None
    """Show images to a model that the catalogue does not list as seeing."""
    max_steps: Annotated[int, _WHO] = 30
    """The most tool steps in one job of the model."""
    agent: Annotated[str | None, _WHO] = None
    """Plays every role in place of the model: inbox, claude, codex, gemini or a command."""
    role: Annotated[tuple[str, ...], _WHO] = ()
    """ROLE=AGENT gives one role to the model or to another agent. Repeat as needed."""
    method: Annotated[str | None, _WHO] = None
    """How to verify a pool. By default veriharness with a model or agent, else checks."""
    mode: Annotated[Literal["select", "revise"], _WHO] = "revise"
    """Deliver a rollout as it is, or correct it. Falls to select if revisions cannot be graded."""
    skip_settled: Annotated[bool, _WHO] = False
    """Call no model for a task that checks already settle."""
    run_cmd: Annotated[str | None, _WHO] = None
    """Evolve skills for an agent that does the tasks itself: claude, codex, gemini or a command."""
    timeout: Annotated[float, _WHO] = 1800
    """Seconds that an agent's command may take."""

    proposer: Annotated[str | None, _EVOLUTION] = None
    """Who writes candidates: miner, model, an agent as for --agent, or replay:FILE."""
    packages: Annotated[int, _EVOLUTION] = 4
    """The most failure packages that a model or agent answers in a round."""
    seed: Annotated[int, _EVOLUTION] = 0
    """Fixes the split, the order of rollouts and the loop's choices."""
    risk: Annotated[float, _EVOLUTION] = 0.1
    """The most that the chance may be of changing a library when nothing proposed helps."""
    gate: Annotated[Literal["ratchet", "greedy"], _EVOLUTION] = "ratchet"
    """greedy keeps whatever raises the dev score, and bounds no risk."""
    max_skills: Annotated[int, _EVOLUTION] = 40
    """The most skills in a library."""
    max_library_tokens: Annotated[int, _EVOLUTION] = 30_000
    """The most tokens of text in a library."""

    max_runs: Annotated[int | None, _BUDGET] = None
    """Runs and proposals together, held-out scoring included. By default it suits the tasks."""
    max_cost: Annotated[float | None, _BUDGET] = None
    """A ceiling in dollars over all calls in this folder, those in flight included."""
    max_job_cost: Annotated[float | None, _BUDGET] = None
    """The most dollars that one run of an agent's command can cost."""
    price: Annotated[str | None, _BUDGET] = None
    """INPUT,OUTPUT[,CACHED] in dollars per million tokens, for a model with no known price."""
    workers: Annotated[int | None, _BUDGET] = None
    """Runs at once. Results do not depend on it."""
    executor: Annotated[Literal["local", "ray"], _BUDGET] = "local"
    """ray sends the runs to the Ray cluster that this machine is part of."""

    grader: Annotated[str | None, _DATA] = None
    """exact, numeric, spans, sql, cells, rubric or "command:PROGRAM". By default as suits."""
    column: Annotated[tuple[str, ...], _DATA] = ()
    """FIELD=NAME reads one of our fields from your column NAME. Repeat as needed."""
    score_max: Annotated[float, _DATA] = 1.0
    """The top score, where it is not 1."""
    sheet: Annotated[str | None, _DATA] = None
    """The sheet to read, where several hold tasks."""

    granularity: Annotated[int, _VERIFIER] = 20
    """How many score letters the scale has."""
    repeats: Annotated[int, _VERIFIER] = 4
    """The most times that a pair is judged on one criterion, with the slots alternated."""
    criteria: Annotated[tuple[str, ...], _VERIFIER] = ()
    """A criterion to judge by, in place of the usual ones. Repeat as needed."""
    pivots: Annotated[int, _VERIFIER] = 2
    """How many leaders of the ring every other rollout meets."""
    exact_schedule: Annotated[bool, _VERIFIER] = False
    """Make every call of the paper's schedule, even those that cannot change the result."""

    def __post_init__(self) -> None:
        if not 0 < self.risk < 1:
            raise BadInput(f"--risk is a chance between 0 and 1, not {self.risk}")
        for name in _COUNTS:
            if (count := getattr(self, name)) is not None and count < 1:
                raise BadInput(f"{flag(name)} must be at least 1, not {count}")
        if self.seed < 0:
            raise BadInput(f"--seed must be 0 or more, not {self.seed}")
        if self.mode not in ("select", "revise") or self.gate not in ("ratchet", "greedy"):
            raise BadInput("--mode is select or revise, and --gate is ratchet or greedy")
        if self.executor not in ("local", "ray"):
            raise BadInput(f"--executor is local or ray, not {self.executor!r}")
        if self.api_base and not self.model:
            raise BadInput("--api-base needs --model as well, such as openai/NAME")
        if self.api_base and ("@" in (url := urlsplit(self.api_base)).netloc or url.query):
            raise BadInput("--api-base is stored, so it may hold no key: use the environment")


DEFAULTS = Settings()


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def pairs(option: str, items: tuple[str, ...]) -> dict[str, str]:
    """The values of a repeated NAME=VALUE option."""
    if odd := [item for item in items if "=" not in item]:
        raise BadInput(f"{flag(option)} takes NAME=VALUE, not {odd[0]!r}")
    parts = (item.partition("=") for item in items)
    return {name.strip().lower(): value.strip() for name, _, value in parts}
