"""Claims by rule, completed by the model for what rules cannot compare."""

from collections.abc import Sequence

from harness.case import Case
from harness.claims import align, locate
from harness.protocol.exhibits import Exhibits
from harness.protocol.replies import AlignedClaim, ClaimList
from harness.record import Claim
from harness.values import canonical


def left_to_model(exhibits: Exhibits) -> tuple[str, ...] | None:
    """The deliverables that the model must align: () for trajectories, None for nothing.

    What is the same in every rollout needs no aligning, however long it is.
    """
    if len(exhibits.versions) == 1:
        return None
    if not exhibits.has_deliverables:
        return ()
    artifacts = [attempt.artifact() for attempt in exhibits.case.attempts]
    unaligned = align(exhibits.case).unaligned
    return tuple(n for n in unaligned if len({files.get(n) for files in artifacts}) > 1) or None


def completed(exhibits: Exhibits, files: Sequence[str], reply: ClaimList[str]) -> tuple[Claim, ...]:
    """The claims by rule, with the model's in place of those about `files`."""
    claims = {claim.name: claim for claim in _about_other_files(exhibits.case, files)}
    for aligned in reply.claims:
        name = aligned.name
        while name in claims:
            name += "'"
        claims[name] = Claim(name=name, values=_values(aligned, exhibits))
    return tuple(claims.values())


def _about_other_files(case: Case, files: Sequence[str]) -> list[Claim]:
    artifacts = [attempt.artifact() for attempt in case.attempts]

    def replaced(claim: Claim) -> bool:
        places = (locate(claim.name, artifact) for artifact in artifacts)
        return any(place and place[0] in files for place in places)

    return [claim for claim in align(case).claims if not replaced(claim)]


def _values(claim: AlignedClaim[str], exhibits: Exhibits) -> dict[str, str | None]:
    """Each rollout's value. Identical rollouts get the same one, whichever of them was named."""
    wording = {canonical(p.value): p.value for p in reversed(claim.positions)}
    stated = {label: wording[canonical(p.value)] for p in claim.positions for label in p.rollouts}
    values: dict[str, str | None] = dict.fromkeys(exhibits.labels)
    for version in exhibits.versions:
        value = next((stated[label] for label in version.labels if label in stated), None)
        values |= dict.fromkeys(version.labels, value or None)
    return values
