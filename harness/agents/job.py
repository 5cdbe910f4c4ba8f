"""The seam between a role and whoever plays it."""

from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from typing import Generic, Protocol

from dev_splits.files import Tree, digest
from harness.models.replies import Reply, schema_of
from harness.record import ToolCall

OUT = "out"  # the draft's folder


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

    @cached_property
    def digest(self) -> str:
        draft = None if self.draft is None else tree_digest(self.draft)
        text = (self.role, self.instructions, self.prompt, schema_of(self.reply_type))
        return digest(text, tree_digest(self.files), draft, self.repeat)


def tree_digest(tree: Tree) -> str:
    return digest([(name, sha256(tree[name]).hexdigest()) for name in sorted(tree)])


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
