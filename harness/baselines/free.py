"""The baselines that call no model."""

from harness.case import Case
from harness.checks import CheckRunner
from harness.checks_only import ChecksOnly
from harness.record import Record
from skills_library.library import Library


class Single:
    """No verification: the first rollout, in the order that the seed gave them."""

    identity = "single"
    deterministic = True

    def __call__(self, case: Case, library: Library, repeat: int = 0) -> Record:
        return Record(method=self.identity, base=case.attempts[0].label)


class Majority:
    """The vote over claims, with no skill to sway it."""

    deterministic = True

    def __init__(self, checks: CheckRunner) -> None:
        self._vote = ChecksOnly(checks, "select")
        self.identity = f"majority {self._vote.identity}"

    def __call__(self, case: Case, library: Library, repeat: int = 0) -> Record:
        return self._vote(case, Library()).model_copy(update={"method": "majority"})
