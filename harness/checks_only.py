"""Verifying with no model: claims by rule, the skills' checks, and a weighted vote."""

from dev_splits.files import digest
from harness.case import Case
from harness.checks import CheckRunner
from harness.claims import align, regroup
from harness.record import Mode, Record
from harness.revise import apply_fixes
from harness.vote import STRENGTH, skill_weight, vote
from skills_library.library import Library

NAME = "checks only, no LLM"
_RULES_VERSION = 1  # raise it when claims, the vote or revision change


class ChecksOnly:
    deterministic = True

    def __init__(self, checks: CheckRunner, mode: Mode) -> None:
        self._checks, self.mode = checks, mode
        self.identity = digest(NAME, _RULES_VERSION, STRENGTH, mode, checks.limits)

    def __call__(self, case: Case, library: Library, repeat: int = 0) -> Record:
        results = self._checks.run(case, library)
        used = tuple({finding.skill: None for finding in results.findings})
        claims = regroup(align(case).claims, results.findings)
        ballot = vote(
            [attempt.label for attempt in case.attempts],
            claims,
            results.findings,
            {name: skill_weight(library[name]) for name in used},
            revising=self.mode == "revise",
        )
        changes: dict[str, bytes] = {}
        unplaced: list[str] = []
        if ballot.base and ballot.fixes:
            changes, unplaced = apply_fixes(case.attempt(ballot.base).artifact(), ballot.fixes)
        plan = [f"set {c} to {fix!r}" for c, fix in ballot.fixes.items() if c not in unplaced]
        unfixed = [f"{c}: found no place for the fix {ballot.fixes[c]!r}" for c in unplaced]
        return Record(
            method=NAME,
            base=ballot.base,
            claims=claims,
            findings=results.findings,
            check_errors=results.errors,
            ranking=ballot.ranking,
            plan=tuple(plan),
            unresolved=(*ballot.unresolved, *unfixed),
            changes=changes,
            skills_used=used,
        )
