"""Aligning a pool's artifacts on claims by rule: short answers, JSON fields and table cells."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from dev_splits.files import Tree, digest
from dev_splits.tasks import ANSWER_FILE
from harness.case import Case
from harness.fields import fields
from harness.record import Claim, Finding
from harness.values import canonical, reconciled

ANSWER = "answer"
MAX_SHORT_CHARS = 600
MAX_FIELDS = 500
_MAX_PARSED_BYTES = 1 << 18


@dataclass(frozen=True)
class Alignment:
    claims: tuple[Claim, ...]
    unaligned: tuple[str, ...]  # files too long or opaque, each one claim on its whole content


@lru_cache(maxsize=4096)
def align(case: Case) -> Alignment:
    artifacts = {attempt.label: attempt.artifact() for attempt in case.attempts}
    values: dict[str, dict[str, str]] = {}
    unaligned: dict[str, None] = {}
    one_file_each = all(len(artifact) <= 1 for artifact in artifacts.values())
    for label, artifact in artifacts.items():
        for file, content in artifact.items():
            stated = _stated(file, content, one_file_each)
            if stated is None:
                unaligned[file] = None
                stated = {_claim_name(file): f"content {digest(content)[:12]}"}
            for name, value in stated.items():
                values.setdefault(name, {})[label] = value
    claims = [
        Claim(name=name, values=reconciled({label: held.get(label) or None for label in artifacts}))
        for name, held in values.items()
    ]
    return Alignment(tuple(claims), tuple(unaligned))


def _claim_name(file: str) -> str:
    return ANSWER if file == ANSWER_FILE else file


def _stated(file: str, content: bytes, only_file: bool) -> dict[str, str] | None:
    """The claims that one file makes, or None where no rule can tell."""
    if len(content) > _MAX_PARSED_BYTES or b"\0" in content:
        return None
    try:
        text = content.decode("utf-8")
    except UnicodeDecodeError:
        return None
    found = fields(file, text)
    if found and len(found) <= MAX_FIELDS:
        return {f"{_claim_name(file)}#{key}": canonical(f.value) for key, f in found.items()}
    if len(text) > MAX_SHORT_CHARS:
        return None
    return {ANSWER if only_file else _claim_name(file): canonical(text)}


def locate(claim: str, artifact: Tree) -> tuple[str, str | None] | None:
    """The file that a claim is about, and the field within it if any."""
    files = {_claim_name(file): file for file in artifact} | {file: file for file in artifact}
    if len(artifact) <= 1:
        files.setdefault(ANSWER, next(iter(artifact), ANSWER_FILE))
    if claim in files:
        return files[claim], None
    for name, file in files.items():
        if claim.startswith(f"{name}#"):
            return file, claim.removeprefix(f"{name}#")
    return None


def meant(name: str, claims: Mapping[str, object]) -> str:
    """The claim that a finding means: `answer.txt` is the answer, and a field may go bare."""
    if name in claims:
        return name
    if name.partition("#")[0] == ANSWER_FILE:
        return ANSWER + name.removeprefix(ANSWER_FILE)
    matches = [claim for claim in claims if claim.endswith((f"#{name}", f"#/{name}"))]
    return matches[0] if len(matches) == 1 else name


def regroup(claims: Sequence[Claim], findings: Iterable[Finding]) -> tuple[Claim, ...]:
    """Put each finding's `value` in place of the rollout's own. The first to give one decides."""
    valued = [finding for finding in findings if finding.value is not None]
    if not valued or not claims:
        return tuple(claims)
    by_name = {claim.name: claim for claim in claims}
    given: dict[str, dict[str, str | None]] = {}
    for finding in valued:
        values = given.setdefault(meant(finding.claim, by_name), {})
        values.setdefault(finding.rollout, finding.value)
    omitted: dict[str, str | None] = dict.fromkeys(claims[0].values)
    for name, values in given.items():
        before = by_name[name].values if name in by_name else omitted
        by_name[name] = Claim(name=name, values=before | values)
    return tuple(by_name.values())
