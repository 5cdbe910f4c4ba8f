"""The free checks that a candidate must pass before any run is spent on it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from dev_splits.tasks import Task
from evolve.leaks import LeakFinder
from evolve.package import Package
from skills_library.folder import format_problems
from skills_library.library import Edit
from skills_library.skill import Skill

MAX_SKILL_TOKENS = 2_000
MAX_FILE_BYTES = 64_000
SMOKE_TASKS = 3

Smoke = Callable[[Skill, Task], str | None]  # runs a skill's check on a task, and gives its error


@dataclass(frozen=True)
class Vetting:
    leaks: LeakFinder
    smoke: Smoke
    is_ours: Callable[[Skill], bool]  # whether the package itself wrote the skill's scripts

    def __call__(self, edit: Edit, package: Package) -> str | None:
        """Why the candidate is rejected, or None."""
        if unknown := [name for name in edit.retire if name not in package.library]:
            return f"format: it retires {unknown[0]!r}, which is not in the library"
        if not edit.names:
            return f"format: it holds no change. {edit.rationale}".strip()
        if any(tried.edit.digest == edit.digest for tried in package.tried):
            return "duplicate: the same candidate was tried before"
        for skill in edit.put:
            reason = (
                _malformed(skill)
                or _oversized(skill)
                or _duplicate(skill, edit, package)
                or self._leak(skill, package)
                or self._crash(skill, package)
            )
            if reason:
                return reason
        return None

    def _leak(self, skill: Skill, package: Package) -> str | None:
        shown = {failure.task.id for failure in package.failures}
        replaced = (old for old in package.library if old.name == skill.name)
        inherited = {leak for old in replaced for leak in self.leaks.find(self._text(old))}
        for leak in self.leaks.find(self._text(skill)):
            seen = leak.task in shown or (
                not leak.plain_word and any(task.id == leak.task for task in package.open_tasks)
            )
            if seen and leak not in inherited:
                return f"leak: {skill.name} quotes {leak.phrase!r} from task {leak.task!r}"
        return None

    def _text(self, skill: Skill) -> str:
        files = () if self.is_ours(skill) else skill.files.values()
        scripts = (content.decode(errors="replace") for content in files)
        return "\n".join([skill.description, skill.body, *scripts])

    def _crash(self, skill: Skill, package: Package) -> str | None:
        tasks: Sequence[Task] = [failure.task for failure in package.failures[:SMOKE_TASKS]]
        for task in tasks if skill.has_check else ():
            if error := self.smoke(skill, task):
                return f"smoke test: the check of {skill.name} failed: {error}"
        return None


def _malformed(skill: Skill) -> str | None:
    problems = format_problems(skill)
    return f"format: {skill.name!r}: {'; '.join(problems)}" if problems else None


def _oversized(skill: Skill) -> str | None:
    if skill.tokens > MAX_SKILL_TOKENS:
        return f"size: {skill.name} has {skill.tokens} tokens, over the limit of {MAX_SKILL_TOKENS}"
    if (size := sum(map(len, skill.files.values()))) > MAX_FILE_BYTES:
        return (
            f"size: the files of {skill.name} have {size} bytes, over the limit of {MAX_FILE_BYTES}"
        )
    return None


def _duplicate(skill: Skill, edit: Edit, package: Package) -> str | None:
    substance = _substance(skill)
    for other in package.library:
        if other.name not in edit.names and _substance(other) == substance:
            return f"duplicate: {skill.name} says the same as {other.name}"
    return None


def _substance(skill: Skill) -> object:
    return skill.body.casefold().split(), skill.files, skill.metadata
