"""What each role replies. These types are the format instructions, so they address the model."""

import threading
from collections import Counter
from functools import lru_cache
from typing import Any, Generic, Literal, Self, TypeVar, cast

from pydantic import BaseModel, Field, model_validator

from harness.record import Conclusion

Label = TypeVar("Label", bound=str)
Labelled = TypeVar("Labelled", bound="AboutPool")
_ONE_AT_A_TIME = threading.Lock()  # pydantic shares a generic model before it is fully built


class AboutPool(BaseModel):
    @classmethod
    def model_parametrized_name(cls, params: tuple[Any, ...]) -> str:
        return cls.__name__


@lru_cache
def for_pool(reply_type: type[Labelled], labels: tuple[str, ...]) -> type[Labelled]:
    """The reply type that takes these rollouts' labels and no others."""
    with _ONE_AT_A_TIME:
        return cast(type[Labelled], cast(Any, reply_type)[cast(Any, Literal)[labels]])


class Position(AboutPool, Generic[Label]):
    value: str = Field(description="Short and exact, with its unit.")
    rollouts: list[Label] = Field(description="Those that state this value, in any wording.")


class AlignedClaim(AboutPool, Generic[Label]):
    name: str = Field(description="The question that it answers, in a few words.")
    positions: list[Position[Label]] = Field(
        description="Leave out rollouts that say nothing on it."
    )

    @model_validator(mode="after")
    def one_value_each(self) -> Self:
        counts = Counter(label for position in self.positions for label in set(position.rollouts))
        if twice := sorted(label for label, count in counts.items() if count > 1):
            raise ValueError(f"{', '.join(twice)} may stand under only one value of this claim")
        return self


class ClaimList(AboutPool, Generic[Label]):
    claims: list[AlignedClaim[Label]] = Field(min_length=1)


class Citation(BaseModel):
    source: str = Field(
        description="The id of one of your tool calls (t1), the id of a finding (f1), or the "
        "path of the task or an input (spec/task.md, workspace/...)."
    )
    quote: str = Field(description="The few words or figures that matter, copied exactly from it.")


class Checked(AboutPool, Generic[Label]):
    claim: str = Field(description="Its name as listed, or a short name if it is not listed.")
    suspicion: str = Field(description="How it could be wrong, or what the dispute turns on.")
    check: str = Field(description="What you did to find out, and what that showed.")
    evidence: list[Citation]
    outcome: Conclusion = Field(
        description="upheld: the evidence backs a value that at least one rollout gives. "
        "overturned: it shows that every rollout is wrong or incomplete here. "
        "unresolved: it does not decide."
    )
    value: str | None = Field(description="The value that the evidence establishes, or null.")
    contradicted: list[Label] = Field(description="The rollouts that the evidence shows wrong.")


class Report(AboutPool, Generic[Label]):
    verdicts: list[Checked[Label]]


class Change(BaseModel):
    file: str = Field(description="The deliverable's name, such as answer.txt.")
    change: str = Field(description="Where, what stands there now, and exactly what should.")
    rests_on: list[str] = Field(
        description="Ids of the verdicts (R1, C2) or findings (f1) that call for it. Your own "
        "verdicts are A1, A2 and so on, in the order in which you list them."
    )


class Undecided(BaseModel):
    claim: str
    readings: list[str] = Field(min_length=2, description="Each value that could be right.")
    reason: str = Field(description="Why the evidence does not decide.")


class Ruling(AboutPool, Generic[Label]):
    verdicts: list[Checked[Label]] = Field(description="Only checks that you made yourself.")
    reason: str = Field(description="Why the base beats its nearest rivals, in a few sentences.")
    base: Label = Field(description="The best rollout as it stands, even if all are poor.")
    rebuild: bool = Field(description="True only if no rollout is worth revising.")
    plan: list[Change] = Field(description="Empty if the base needs no change.")
    unresolved: list[Undecided]


class Revision(BaseModel):
    summary: str = Field(description="What you changed, and any step that you left out and why.")
