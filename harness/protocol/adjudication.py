"""From the adjudicator's reply to the decision on record."""

from collections.abc import Iterable, Sequence

from harness.protocol.replies import Ruling
from harness.record import Adjudication, Claim, OpenClaim, Stage, Step, Verdict, numbered

OMITTED = "(not stated)"


def decided(ruling: Ruling[str], claims: Sequence[Claim], stages: Sequence[Stage]) -> Adjudication:
    """Mark the steps that nothing backs, and keep every dispute that was left open.

    The last of `stages` is the adjudicator's own.
    """
    verdicts = [verdict for stage in stages for verdict in stage.verdicts]
    settling = [v for v in verdicts if v.supported and v.outcome != "unresolved"]
    backing = {verdict.id for verdict in settling} | numbered(stages[-1].findings).keys()
    plan = [
        Step(**change.model_dump(), supported=not backing.isdisjoint(change.rests_on))
        for change in ruling.plan
    ]
    unresolved = {
        **{left.claim: left for left in _left_open(claims, verdicts, settling)},
        **{left.claim: OpenClaim(**left.model_dump()) for left in ruling.unresolved},
    }
    return Adjudication(
        base=ruling.base,
        reason=ruling.reason,
        rebuild=ruling.rebuild,
        plan=tuple(plan),
        unresolved=tuple(unresolved.values()),
    )


def _left_open(
    claims: Sequence[Claim], verdicts: Sequence[Verdict], settling: Sequence[Verdict]
) -> Iterable[OpenClaim]:
    """Disputes that an investigator could not decide and that nobody settled afterwards."""
    settled = {verdict.claim for verdict in settling}
    pending = {claim.name: claim for claim in claims if claim.name not in settled}
    for verdict in verdicts:
        if verdict.outcome == "unresolved" and verdict.claim in pending:
            out = set(verdict.contradicted if verdict.supported else ())
            camps = pending[verdict.claim].camps.items()
            readings = tuple(value or OMITTED for value, camp in camps if out.isdisjoint(camp))
            if len(readings) > 1:
                yield OpenClaim(claim=verdict.claim, readings=readings, reason=verdict.check)
