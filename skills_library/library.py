"""A library of skills, and the edits that lead from one library to the next."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from dev_splits.files import digest
from skills_library.skill import Skill


@dataclass(frozen=True)
class Edit:
    """One candidate change. Putting a name that exists rewrites it; a merge puts and retires."""

    put: tuple[Skill, ...] = ()
    retire: tuple[str, ...] = ()
    rationale: str = ""

    @cached_property
    def digest(self) -> str:
        return digest([skill.digest for skill in self.put], sorted(self.retire))

    @property
    def names(self) -> tuple[str, ...]:
        """The skills that it touches."""
        return tuple(dict.fromkeys([*(skill.name for skill in self.put), *self.retire]))


class Library:
    """An immutable set of skills, iterated in name order."""

    def __init__(self, skills: Iterable[Skill] = ()) -> None:
        by_name = {skill.name: skill for skill in skills}
        self._skills = {name: by_name[name] for name in sorted(by_name)}

    def __iter__(self) -> Iterator[Skill]:
        return iter(self._skills.values())

    def __len__(self) -> int:
        return len(self._skills)

    def __contains__(self, name: object) -> bool:
        return name in self._skills

    def __getitem__(self, name: str) -> Skill:
        return self._skills[name]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Library) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        return f"Library({list(self._skills)})"

    @cached_property
    def digest(self) -> str:
        return digest("".join(skill.digest for skill in self))

    @property
    def tokens(self) -> int:
        return sum(skill.tokens for skill in self)

    def edited(self, *edits: Edit) -> "Library":
        skills = dict(self._skills)
        for edit in edits:
            for name in edit.retire:
                skills.pop(name, None)
            skills.update((skill.name, skill) for skill in edit.put)
        return Library(skills.values())
