"""A skill: advice on one failure mode, with optional scripts and references."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any, Literal

from dev_splits.files import digest

Phase = Literal["resolve", "challenge", "adjudicate", "revise"]
VERIHARNESS_PHASES = {"elim": "resolve", "fals": "challenge", "repair": "revise"}
CHECK_SCRIPT = "scripts/check.py"


@dataclass(frozen=True)
class Skill:
    """One folder of the Agent Skills format.

    `files` holds all but SKILL.md, by relative path, and `executable` names those that may be
    run directly. `extra` is the rest of the front matter, such as `license`.
    """

    name: str
    description: str
    body: str
    files: Mapping[str, bytes] = field(default_factory=dict, hash=False)
    metadata: Mapping[str, str] = field(default_factory=dict, hash=False)
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)
    executable: frozenset[str] = frozenset()

    @cached_property
    def digest(self) -> str:
        files, metadata = sorted(self.files.items()), sorted(self.metadata.items())
        extra, executable = sorted(self.extra.items()), sorted(self.executable & self.files.keys())
        return digest(self.name, self.description, self.body, files, metadata, extra, executable)

    @cached_property
    def tokens(self) -> int:
        """About how many tokens its text adds to a prompt, at four bytes each."""
        return len(f"{self.name} {self.description} {self.body}".encode()) // 4 + 1

    @property
    def has_check(self) -> bool:
        return CHECK_SCRIPT in self.files

    @cached_property
    def phases(self) -> tuple[str, ...]:
        """The phases that it names. To name none is to serve all."""
        return tuple(VERIHARNESS_PHASES.get(name, name) for name in self._listed("phase"))

    def serves(self, phase: Phase) -> bool:
        return not self.phases or phase in self.phases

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
