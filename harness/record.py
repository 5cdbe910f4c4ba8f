"""What verifying one task found and delivered."""

import math
from typing import Literal

from pydantic import BaseModel, ConfigDict

Mode = Literal["select", "revise"]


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
