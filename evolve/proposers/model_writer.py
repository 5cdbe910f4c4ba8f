"""The default writer with `--model`: a dspy module with a typed signature."""

from dataclasses import dataclass

from dspy.predict import Predict
from dspy.signatures import InputField, OutputField, Signature

from evolve.package import Package
from evolve.proposers.briefing import Briefing
from evolve.proposers.drafts import EditDraft, Proposal
from evolve.proposers.writing import STAGE
from harness.models.model import Model


class ProposeSkills(Signature):  # type: ignore[misc]
    package: str = InputField(desc="the library, what was tried, and the failures")
    candidates: list[EditDraft] = OutputField(desc="one to four changes to the library")


@dataclass(frozen=True)
class ModelWriter:
    model: Model

    @property
    def identity(self) -> str:
        return self.model.identity

    def write(self, briefing: Briefing, package: Package, prompt: str) -> Proposal:
        module = Predict(ProposeSkills.with_instructions(briefing.instructions()))
        reply = self.model.predict(module, stage=STAGE, repeat=package.number, package=prompt)
        return Proposal(candidates=reply.candidates)
