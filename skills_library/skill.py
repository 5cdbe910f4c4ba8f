"""A skill: advice on one failure mode, with optional scripts and references."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import PurePosixPath
from typing import Literal

from dev_splits.files import digest

Phase = Literal["resolve", "challenge", "adjudicate", "revise"]
CHECK_SCRIPT = "scripts/check.py"


@dataclass(frozen=True)
class Skill:
    """One folder of the Agent Skills format. `files` holds all but SKILL.md, by relative path."""

    name: str
    description: str
    body: str
    files: Mapping[str, bytes] = field(default_factory=dict, hash=False)
    metadata: Mapping[str, str] = field(default_factory=dict, hash=False)

    @cached_property
    def digest(self) -> str:
        files, metadata = sorted(self.files.items()), sorted(self.metadata.items())
        return digest(self.name, self.description, self.body, files, metadata)

    @cached_property
    def tokens(self) -> int:
        """About how many tokens its text adds to a prompt, at four bytes each."""
        return len(f"{self.name} {self.description} {self.body}".encode()) // 4 + 1

    @property
    def has_check(self) -> bool:
        return CHECK_SCRIPT in self.files

    def serves(self, phase: Phase) -> bool:
        phases = self._listed("phase")
        return not phases or phase in phases

    def applies_to(self, deliverables: Iterable[str]) -> bool:
        globs = self._listed("applies-to")
        return not globs or any(
            fnmatchcase(name.lower(), glob.lower())
            for path in deliverables
            for name in (path, PurePosixPath(path).name)
            for glob in globs
        )

    def _listed(self, key: str) -> list[str]:
        return [item.strip() for item in self.metadata.get(key, "").split(",") if item.strip()]
