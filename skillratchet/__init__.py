"""Grow an agent's skill library from its failures. This module is the whole public API."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dev_splits.errors import BadInput, Overrun, Paused, RunError, SkillratchetError
    from dev_splits.load import load_tasks
    from dev_splits.tasks import Rollout, Task
    from evolve.package import Failure, Package
    from evolve.progress import Progress
    from evolve.runner import Outcome
    from skillratchet.comparing import compare
    from skillratchet.evaluating import evaluate
    from skillratchet.evolving import Evolved, evolve, prune
    from skillratchet.sampling import sample
    from skillratchet.settings import Settings
    from skillratchet.studying import study
    from skillratchet.tracking import progress
    from skillratchet.verifying import verify
    from skills_library.folder import load_library
    from skills_library.library import Edit, Library
    from skills_library.skill import Skill

_HOMES = {
    "dev_splits.errors": ("BadInput", "Overrun", "Paused", "RunError", "SkillratchetError"),
    "dev_splits.load": ("load_tasks",),
    "dev_splits.tasks": ("Rollout", "Task"),
    "evolve.package": ("Failure", "Package"),
    "evolve.progress": ("Progress",),
    "evolve.runner": ("Outcome",),
    "skillratchet.comparing": ("compare",),
    "skillratchet.evaluating": ("evaluate",),
    "skillratchet.evolving": ("Evolved", "evolve", "prune"),
    "skillratchet.sampling": ("sample",),
    "skillratchet.settings": ("Settings",),
    "skillratchet.studying": ("study",),
    "skillratchet.tracking": ("progress",),
    "skillratchet.verifying": ("verify",),
    "skills_library.folder": ("load_library",),
    "skills_library.library": ("Edit", "Library"),
    "skills_library.skill": ("Skill",),
}

__all__ = [
    "BadInput", "Edit", "Evolved", "Failure", "Library", "Outcome", "Overrun", "Package", "Paused",
    "Progress", "Rollout", "RunError", "Settings", "Skill", "SkillratchetError", "Task", "compare",
    "evaluate", "evolve", "load_library", "load_tasks", "progress", "prune", "sample", "study",
    "verify",
]  # fmt: skip


def __getattr__(name: str) -> object:
    """Load each name on first use, so that the command line starts quickly."""
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(module), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
