"""Candidates as a model writes them. The reply's format comes from these types."""

from pydantic import BaseModel, Field

from skills_library.library import Edit, Library
from skills_library.skill import Phase, Skill


class FileDraft(BaseModel):
    path: str = Field(description="scripts/check.py, or another path in scripts/ or references/")
    text: str


class SkillDraft(BaseModel):
    name: str = Field(description="lower-case words joined by hyphens; an existing name rewrites")
    description: str = Field(description="one sentence: what it does and when to use it")
    body: str = Field(description="Markdown: the failure mode, and how to check or repair it")
    phases: list[Phase] = Field(default=[], description="empty for every phase")
    applies_to: list[str] = Field(default=[], description="globs on deliverables; empty for all")
    weight: float = Field(default=1, ge=0, le=100, description="scales its check's verdicts")
    files: list[FileDraft] = Field(
        default=[], description="a rewrite keeps the files not named here; empty text deletes one"
    )

    def skill(self, library: Library) -> Skill:
        kept = library[self.name].files if self.name in library else {}
        files = {**kept, **{file.path: file.text.encode() for file in self.files}}
        metadata = {
            "author": "model-written",
            "phase": ", ".join(self.phases),
            "applies-to": ", ".join(self.applies_to),
            "weight": f"{self.weight:g}" if self.weight != 1 else "",
        }
        return Skill(
            self.name,
            self.description.strip(),
            f"{self.body.strip()}\n",
            {path: content for path, content in files.items() if content},
            {key: value for key, value in metadata.items() if value},
        )


class EditDraft(BaseModel):
    """One candidate, which is measured by itself. A merge puts one skill and retires others."""

    rationale: str = Field(description="the cause that the failures share, in a sentence")
    put: list[SkillDraft] = Field(default=[], description="skills to add or rewrite")
    retire: list[str] = Field(default=[], description="names of skills to remove")

    def edit(self, library: Library) -> Edit:
        put = tuple(draft.skill(library) for draft in self.put)
        return Edit(put, tuple(self.retire), self.rationale)


class Proposal(BaseModel):
    candidates: list[EditDraft] = Field(
        description="one to four; none if nothing general would help"
    )
