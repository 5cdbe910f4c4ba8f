"""The proposer that has a model or an agent write candidates, and mend those that fail vetting."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from dev_splits.errors import Overrun, RunError
from dev_splits.files import digest
from evolve.package import Package
from evolve.proposers.briefing import PROMPTS, Briefing
from evolve.proposers.drafts import Proposal
from harness.agents.job import Agent, Job
from harness.models.replies import Malformed
from skills_library.library import Edit

STAGE = "proposer"


class Writer(Protocol):
    @property
    def identity(self) -> str: ...

    def write(self, briefing: Briefing, package: Package, prompt: str) -> Proposal: ...


@dataclass(frozen=True)
class AgentWriter:
    """Any agent with tools. It also gets the tasks as files, to try its scripts on."""

    agent: Agent

    @property
    def identity(self) -> str:
        return self.agent.identity

    def write(self, briefing: Briefing, package: Package, prompt: str) -> Proposal:
        files = briefing.files(package)
        job = Job(STAGE, briefing.instructions(), prompt, Proposal, files, repeat=package.number)
        return self.agent.play(job).reply


@dataclass(frozen=True)
class WritingProposer:
    writer: Writer
    briefing: Briefing
    vet: Callable[[Edit, Package], str | None]
    packages_per_round: int | None

    @property
    def identity(self) -> str:
        return digest(self.writer.identity, PROMPTS.digest, self.briefing.instructions())

    def __call__(self, package: Package) -> Sequence[Edit]:
        """All that was written. The loop vets it again, and keeps the rejected with the reason."""
        prompt = self.briefing.prompt(package)
        try:
            drafts = self.writer.write(self.briefing, package, prompt).candidates
        except Malformed as error:  # a poor proposal, and no outage
            return [Edit(rationale=str(error))]
        except Overrun:
            if len(package.failures) < 2:
                raise
            return self(replace(package, failures=package.failures[: len(package.failures) // 2]))
        edits = [draft.edit(package.library) for draft in drafts]
        reasons = (self.vet(edit, package) for edit in edits)
        rejected = [
            (draft, reason)
            for draft, reason in zip(drafts, reasons, strict=True)
            if reason and not reason.startswith("duplicate")
        ]
        if not rejected:
            return edits
        again = PROMPTS.render("repair.j2", prompt=prompt, rejected=rejected)
        try:
            mended = self.writer.write(self.briefing, package, again).candidates
        except (RunError, Overrun):  # the sound candidates are paid for: keep them
            return edits
        return [*edits, *(draft.edit(package.library) for draft in mended)]
