"""Reading the lines that a check prints."""

import json
from functools import lru_cache
from typing import NamedTuple

from pydantic import ValidationError

from harness.record import Finding


class CheckOutput(NamedTuple):
    findings: tuple[Finding, ...] = ()
    error: str | None = None


def read_output(stdout: str, skill: str, labels: tuple[str, ...]) -> CheckOutput:
    """All the findings, or an error that names the first line that is not one."""
    findings = []
    for number, line in enumerate(stdout.split("\n"), 1):
        if line.strip():
            try:
                findings.append(_finding(line, skill, labels))
            except (ValueError, RecursionError) as error:
                cause = _cause(error)
                return CheckOutput(error=f"line {number} is no finding ({cause}): {line[:200]}")
    return CheckOutput(tuple(findings))


@lru_cache(maxsize=8192)  # checks repeat themselves, and equal lines then share one record
def _finding(line: str, skill: str, labels: tuple[str, ...]) -> Finding:
    fields = json.loads(line)
    if not isinstance(fields, dict):
        raise ValueError("not a JSON object")
    for key in ("fix", "value", "evidence"):
        if not isinstance(fields.get(key), str | None):
            fields[key] = json.dumps(fields[key], ensure_ascii=False)
    json.dumps(fields, ensure_ascii=False).encode()  # refuses a lone surrogate, which no file holds
    given = {key: value for key, value in fields.items() if value is not None}
    finding = Finding.model_validate(given | {"skill": skill})
    if finding.rollout not in labels:
        raise ValueError(f"there is no rollout {finding.rollout!r}")
    if finding.verdict is None and finding.value is None:
        raise ValueError("it has neither verdict nor value")
    return finding


def _cause(error: Exception) -> str:
    if isinstance(error, ValidationError):
        return "; ".join(f"{each['loc'][0]}: {each['msg']}" for each in error.errors())
    return "not JSON" if isinstance(error, json.JSONDecodeError) else str(error)
