"""The protocol's options, and which roles and skills each brings in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from harness.record import Claim, Mode, Role
from skills_library.skill import Phase

Layout = Literal["separate", "resolver-only", "challenger-only", "merged"]

INVESTIGATORS: Mapping[Layout, tuple[Role, ...]] = {
    "separate": ("resolver", "challenger"),
    "resolver-only": ("resolver",),
    "challenger-only": ("challenger",),
    "merged": ("investigator",),
}
PHASES: Mapping[Role, tuple[Phase, ...]] = {
    "resolver": ("resolve",),
    "challenger": ("challenge",),
    "investigator": ("resolve", "challenge"),
    "adjudicator": ("adjudicate",),
    "reviser": ("revise",),
}


@dataclass(frozen=True)
class ProtocolSettings:
    mode: Mode = "revise"
    layout: Layout = "separate"  # the others are ablations
    skip_settled: bool = False  # call no model where checks settle the task

    @property
    def roles(self) -> tuple[Role, ...]:
        """The roles that skills can steer, in order."""
        deciding: tuple[Role, ...] = (*INVESTIGATORS[self.layout], "adjudicator")
        return (*deciding, "reviser") if self.mode == "revise" else deciding


def has_work(role: Role, claims: Sequence[Claim]) -> bool:
    """A resolver needs a dispute. Rollouts can always share a misreading or an omission."""
    return role != "resolver" or any(claim.entropy for claim in claims)
