"""From a role's reply to its record, with each citation looked up in its source."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from harness.agents.job import Played
from harness.artifacts.render import text_or_error
from harness.protocol.exhibits import Exhibits
from harness.protocol.mounting import Mount
from harness.protocol.replies import Checked
from harness.record import Evidence, Role, Stage, Verdict, numbered

GAP = re.compile(r"\n|\.\.\.|…")


def quoted_in(quote: str, text: str) -> bool:
    """Whether the text holds each line of a quote, whatever the spacing, case or ellipses."""
    pieces = [piece for piece in map(_squeezed, GAP.split(quote)) if piece]
    squeezed = _squeezed(text)
    return bool(pieces) and all(piece in squeezed for piece in pieces)


def stage_of(
    role: Role, played: Played[Any], mount: Mount, verdicts: Sequence[Verdict] = ()
) -> Stage:
    return Stage(
        role=role,
        verdicts=tuple(verdicts),
        calls=played.calls,
        findings=mount.findings,
        skills_offered=tuple(skill.name for skill in mount.skills),
        skills_read=mount.read(played.opened),
        cut_short=played.cut_short,
        observed=played.observed,
    )


def linked(role: Role, played: Played[Any], mount: Mount, exhibits: Exhibits) -> Stage:
    """The stage of a role whose reply has verdicts. They are numbered after its initial."""
    source = _sources(played, mount, exhibits)
    verdicts = [
        _verdict(f"{role[0].upper()}{number}", checked, source)
        for number, checked in enumerate(played.reply.verdicts, 1)
    ]
    return stage_of(role, played, mount, verdicts)


def _sources(played: Played[Any], mount: Mount, exhibits: Exhibits) -> Callable[[str], str]:
    """The text behind each source that may be cited. No rollout is its own witness."""
    known = {call.id: call.output for call in played.calls}
    for name, finding in numbered(mount.findings).items():
        known[name] = f"{finding.model_dump_json()} {finding.evidence} {finding.value or ''}"
    inputs = exhibits.under("spec/", "workspace/")

    @cache
    def source(name: str) -> str:
        return text_or_error(name, inputs[name]) if name in inputs else known.get(name, "")

    return source


def _verdict(name: str, checked: Checked[str], source: Callable[[str], str]) -> Verdict:
    evidence = tuple(
        Evidence(**cited.model_dump(), found=quoted_in(cited.quote, source(cited.source)))
        for cited in checked.evidence
    )
    return Verdict(
        **checked.model_dump(exclude={"evidence"}),
        id=name,
        evidence=evidence,
        supported=any(cited.found for cited in evidence),
    )


def _squeezed(text: str) -> str:
    return "".join(text.casefold().split())
