"""Aligning a pool's artifacts on claims by rule: short answers, JSON fields and table cells."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from dev_splits.files import Tree, digest
from dev_splits.tasks import ANSWER_FILE
from harness.artifacts.reading import WORKBOOKS, Unreadable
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


_aligned = WeakKeyDictionary[Case, Alignment]()


def align(case: Case) -> Alignment:
    return _aligned.get(case) or _aligned.setdefault(case, _align(case))


def _align(case: Case) -> Alignment:
    artifacts = {attempt.label: attempt.artifact() for attempt in case.attempts}
    values: dict[str, dict[str, str]] = {}
    unaligned: dict[str, None] = {}
    # Where each rollout gave one file under a name of its own, the files are rival answers.
    rivals = len(case.deliverable_names) > 1 and all(len(a) <= 1 for a in artifacts.values())
    for label, artifact in artifacts.items():
        for file, content in artifact.items():
            name = _claim_name(file)
            stated = _stated(file, content, case)
            if isinstance(stated, str):
                made = {ANSWER if rivals else name: stated}
            elif stated:
                made = {f"{name}#{key}": value for key, value in stated.items()}
            else:
                unaligned[file] = None
                made = {name: f"content {digest(content)[:12]}"}
            for claim, value in made.items():
                values.setdefault(claim, {})[label] = canonical(value)
    claims = [
        Claim(name=name, values=reconciled({label: held.get(label) or None for label in artifacts}))
        for name, held in values.items()
    ]
    return Alignment(tuple(claims), tuple(unaligned))


def _claim_name(file: str) -> str:
    return ANSWER if file == ANSWER_FILE else file


def _stated(file: str, content: bytes, case: Case) -> str | dict[str, str] | None:
    """A file's short text, or its fields. None where no rule can tell what it claims."""
    if file.lower().endswith(WORKBOOKS):
        return _written_cells(file, content, case)
    if len(content) > _MAX_PARSED_BYTES or b"\0" in content:
        return None
    try:
        text = content.decode("utf-8")
    except UnicodeDecodeError:
        return None
    found = fields(file, text)
    if found and len(found) <= MAX_FIELDS:
        return {key: field.value for key, field in found.items()}
    return text if len(text) <= MAX_SHORT_CHARS else None


def _written_cells(file: str, content: bytes, case: Case) -> dict[str, str] | None:
    from harness.artifacts.workbook import changed_cells  # loads openpyxl

    try:
        cells = changed_cells(file, content, case.inputs())
    except Unreadable:
        return None
    return (
        {at: text or "(cleared)" for at, text in cells.items()}
        if len(cells) <= MAX_FIELDS
        else None
    )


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
    """The claim that a finding means: `answer` is the only file, and a field may go bare."""
    if name in claims:
        return name
    if name == ANSWER and len(claims) == 1:
        return next((claim for claim in claims if "#" not in claim), name)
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
