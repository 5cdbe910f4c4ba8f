"""When the checks leave nothing for a model to decide."""

from collections.abc import Sequence

from harness.claims import meant
from harness.record import Claim, Finding, Mode, Record


def is_settled(voted: Record, mode: Mode) -> bool:
    """Whether checks decide every claim for the vote's base."""
    base = voted.base
    if base is None or not voted.claims or voted.check_errors or voted.unresolved:
        return False
    if any(f.rollout == base and f.verdict in {"doubts", "refutes"} for f in voted.findings):
        return False
    claims = {claim.name: claim for claim in voted.claims}
    about: dict[str, list[Finding]] = {name: [] for name in claims}
    for finding in voted.findings:
        about.get(meant(finding.claim, claims), []).append(finding)
    return all(_decided(claim, base, about[name], mode) for name, claim in claims.items())


def _decided(claim: Claim, base: str, findings: Sequence[Finding], mode: Mode) -> bool:
    """The base's value is the only one supported, or the only one of several not refuted.

    Agreement alone leaves `select` nothing to choose, but `revise` could still correct it.
    """

    def values(*verdicts: str) -> set[str | None]:
        return {claim.values[f.rollout] for f in findings if f.verdict in verdicts}

    own = claim.values[base]
    rivals = set(claim.camps) - {own}
    if own in values("doubts", "refutes"):
        return False
    if values("supports") == {own}:
        return True
    return rivals <= values("refutes") if rivals else mode == "select"
