"""What verifying one task found and delivered."""

import math
from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel, ConfigDict

Mode = Literal["select", "revise"]
Role = Literal["claims", "resolver", "challenger", "investigator", "adjudicator", "reviser"]
Conclusion = Literal["upheld", "overturned", "unresolved"]


class Frozen(BaseModel):
    """The base of every stored record."""

    model_config = ConfigDict(frozen=True, ser_json_bytes="base64", val_json_bytes="base64")


class Claim(Frozen):
    """One thing that the task asks for, with each rollout's value. None is an omission."""

    name: str
    values: dict[str, str | None]

    @property
    def camps(self) -> dict[str | None, list[str]]:
        """The rollouts that hold each value."""
        camps: dict[str | None, list[str]] = {}
        for label, value in self.values.items():
            camps.setdefault(value, []).append(label)
        return camps

    @property
    def entropy(self) -> float:
        """In bits: 0 for a consensus, more for a dispute."""
        shares = [len(camp) / len(self.values) for camp in self.camps.values()]
        return sum(share * math.log2(1 / share) for share in shares)


class Finding(Frozen):
    """One line printed by a skill's check."""

    skill: str
    rollout: str
    claim: str = "answer"
    verdict: Literal["supports", "doubts", "refutes"] | None = None
    evidence: str = ""
    fix: str | None = None
    value: str | None = None


def numbered(findings: Iterable[Finding]) -> dict[str, Finding]:
    """Findings by the ids under which replies cite them."""
    return {f"f{number}": finding for number, finding in enumerate(findings, 1)}


class ToolCall(Frozen):
    """One use of a tool. Replies cite it by `id` (t1, t2, ...)."""

    id: str
    tool: str
    arguments: str
    output: str


class Evidence(Frozen):
    """A quotation from a stage's tool call (t1), its finding (f1) or an input (by path)."""

    source: str
    quote: str
    found: bool  # whether that source exists and holds these words


class Verdict(Frozen):
    """What one check of one claim showed."""

    id: str
    claim: str
    suspicion: str
    check: str
    evidence: tuple[Evidence, ...]
    outcome: Conclusion
    value: str | None
    contradicted: tuple[str, ...]
    supported: bool  # whether any of its evidence was found


class Stage(Frozen):
    """What one role was given and did."""

    role: Role
    verdicts: tuple[Verdict, ...] = ()
    summary: str = ""
    calls: tuple[ToolCall, ...] = ()
    findings: tuple[Finding, ...] = ()  # cited as f1, f2, ... in this order
    skills_offered: tuple[str, ...] = ()
    skills_read: tuple[str, ...] = ()  # given in full, or opened
    cut_short: bool = False
    observed: bool = True  # False where `calls` is an outside agent's own account


class Step(Frozen):
    """One change to the base. It is supported if a supported verdict or a finding backs it."""

    file: str
    change: str
    rests_on: tuple[str, ...]
    supported: bool


class OpenClaim(Frozen):
    """A claim that the evidence did not settle, with every reading that still stands."""

    claim: str
    readings: tuple[str, ...]
    reason: str


class Adjudication(Frozen):
    base: str  # the best rollout, even where it is not worth revising
    reason: str
    rebuild: bool = False
    plan: tuple[Step, ...] = ()
    unresolved: tuple[OpenClaim, ...] = ()


class Bout(Frozen):
    """Two rollouts judged side by side, with each one's mean score from 0 to 1."""

    first: str
    second: str
    scores: tuple[float, float]
    calls: int


class Record(Frozen):
    """The delivery is the base rollout's files, overlaid with `changes`."""

    format: int = 1
    method: str
    base: str | None
    claims: tuple[Claim, ...] = ()
    findings: tuple[Finding, ...] = ()
    check_errors: dict[str, str] = {}
    ranking: dict[str, float] = {}  # a score per rollout, on the method's own scale
    plan: tuple[str, ...] = ()
    unresolved: tuple[str, ...] = ()
    changes: dict[str, bytes] = {}
    skills_used: tuple[str, ...] = ()  # those that made a finding or were read
    stages: tuple[Stage, ...] = ()
    adjudication: Adjudication | None = None
    bouts: tuple[Bout, ...] = ()
    notes: tuple[str, ...] = ()  # what the result must be read with

    @property
    def verdicts(self) -> list[Verdict]:
        return [verdict for stage in self.stages for verdict in stage.verdicts]
