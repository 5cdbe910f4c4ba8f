"""Which skills, and which of their findings, one role gets."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from harness.case import Case
from harness.protocol.settings import PHASES
from harness.record import Finding, Role
from skills_library.folder import library_tree
from skills_library.library import Library

FULL_TEXT_TOKENS = 3_000  # skills that are longer in all are offered by description


@dataclass(frozen=True)
class Mount:
    skills: Library
    findings: tuple[Finding, ...] = ()

    @classmethod
    def of(cls, role: Role, case: Case, library: Library) -> "Mount":
        return cls(
            Library(
                skill
                for skill in library
                if any(map(skill.serves, PHASES[role])) and skill.applies_to(case.deliverable_names)
            )
        )

    def with_own(self, findings: Iterable[Finding]) -> "Mount":
        """Take the findings of its own skills only."""
        return replace(self, findings=tuple(f for f in findings if f.skill in self.skills))

    @property
    def in_full(self) -> bool:
        return self.skills.tokens <= FULL_TEXT_TOKENS

    def tree(self) -> dict[str, bytes]:
        return {f"skills/{path}": content for path, content in library_tree(self.skills).items()}

    def read(self, opened: Iterable[str]) -> tuple[str, ...]:
        """The skills whose text a role saw, given the files that it opened."""
        folders = {path.split("/")[1] for path in opened if path.startswith("skills/")}
        return tuple(skill.name for skill in self.skills if self.in_full or skill.name in folders)
