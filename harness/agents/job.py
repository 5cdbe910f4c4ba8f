"""The seam between a role and whoever plays it."""

from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar

from pydantic import BaseModel

from dev_splits.files import Tree
from harness.record import Frozen

Reply = TypeVar("Reply", bound=BaseModel)


@dataclass(frozen=True)
class Job(Generic[Reply]):
    """All that one role may see. The format instructions come from `reply_type`."""

    role: str  # also the stage under which its cost is counted
    instructions: str  # the same for every task, so that providers cache it
    prompt: str
    reply_type: type[Reply]
    files: Tree = field(default_factory=dict)  # read-only; none means no tools are offered
    draft: Tree | None = None  # a writable folder `out/`, for roles that deliver files
    repeat: int = 0


class ToolCall(Frozen):
    """One use of a tool. Replies cite it by `id` (t1, t2, ...)."""

    id: str
    tool: str
    arguments: str
    output: str


@dataclass(frozen=True)
class Played(Generic[Reply]):
    reply: Reply
    calls: tuple[ToolCall, ...] = ()
    opened: tuple[str, ...] = ()  # which of the job's files were read
    draft: Tree = field(default_factory=dict)  # `out/` as the agent left it
    cut_short: bool = False  # a limit on steps or tokens ended the work
    observed: bool = True  # False where `calls` is an outside agent's own account


class Agent(Protocol):
    @property
    def identity(self) -> str:
        """Changes with the model, endpoint, command and sampling settings."""

    def play(self, job: Job[Reply]) -> Played[Reply]:
        """Play one job in a fresh context. May raise RunError, Overrun or Waiting."""
