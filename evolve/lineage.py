"""The stored story of one lineage: its versions, its candidates and why it stopped."""

from typing import Literal

from evolve.intervals import Estimate
from harness.record import Frozen
from skills_library.library import Edit

Status = Literal["kept", "promising", "rejected"]


class Evidence(Frozen):
    """What was measured for a change. Unless `confirmatory`, the same tasks also chose it."""

    effect: Estimate
    tasks: int
    fixed: tuple[str, ...] = ()
    broken: tuple[str, ...] = ()
    fired: float | None = None  # the share of its runs in which it was used, where known
    tokens: int = 0
    confirmatory: bool = False


class Candidate(Frozen):
    edit: Edit
    round: int
    prompted_by: tuple[str, ...]  # ids of the failures that its proposer was shown
    status: Status
    reason: str
    evidence: Evidence | None = None


class Version(Frozen):
    """One commit. The first of a lineage is its start."""

    commit: str
    round: int
    runs: int  # spent by then
    summary: str
    evidence: Evidence | None = None


class Lineage(Frozen):
    format: int = 1
    name: str
    versions: tuple[Version, ...]
    candidates: tuple[Candidate, ...]
    promising: str | None = None  # the commit of a best guess that the gate could not confirm
    runs: int  # calls of the runner and of the proposer
    errors: int
    risk: float | None  # None under the greedy rule, which bounds nothing
    forecast: str  # what gain this dev set and budget could detect
    stopped: str  # why it stopped, and whether more budget is likely to help
