"""About how many calls and tokens a case will take. No model is called and no check is run.

First prompts are the real ones. How many steps follow, and how long they are, is assumed.
"""

import json
from dataclasses import dataclass
from typing import Any

from harness.agents.job import Job
from harness.case import Case
from harness.claims import align
from harness.protocol.alignment import left_to_model
from harness.protocol.exhibits import Exhibits, Folder
from harness.protocol.jobs import Jobs
from harness.protocol.mounting import Mount
from harness.protocol.settings import INVESTIGATORS, ProtocolSettings, has_work
from harness.record import Adjudication, Role
from skills_library.library import Library

BYTES_PER_TOKEN = 4
TOOLS_TOKENS = 700  # the tools' descriptions
CALL_TOKENS = 120  # written for a tool call
RESULT_TOKENS = 250  # read from a computation
PAGE_TOKENS = 3_000  # read from a file at most, in a step
REPLY_TOKENS = 450
MAX_READS = 8
SKILLS_READ = 2  # of those offered by description
COMPUTATIONS: dict[Role, int] = {
    "claims": 0,
    "resolver": 2,
    "challenger": 2,
    "investigator": 4,
    "adjudicator": 0,
    "reviser": 2,
}


@dataclass(frozen=True)
class Estimate:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    def __add__(self, other: "Estimate") -> "Estimate":
        return Estimate(
            self.calls + other.calls,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
        )


def estimate(case: Case, library: Library, settings: ProtocolSettings) -> dict[Role, Estimate]:
    """By role, if nothing is cached or skipped and `revise` always has something to change."""
    if not case.attempts:
        return {}
    exhibits = Exhibits(case)
    jobs, claims = Jobs(exhibits), align(case).claims
    mounts = {role: Mount.of(role, case, library) for role in settings.roles}
    pool_reads = [size for version in exhibits.versions for size in _reads(version.work)]
    costs: dict[Role, Estimate] = {}
    if (files := left_to_model(exhibits)) is not None:
        costs["claims"] = _cost("claims", jobs.claims(files), pool_reads)
    for role in INVESTIGATORS[settings.layout]:
        if files is not None or has_work(role, claims):
            job = jobs.investigation(role, mounts[role], claims)
            reads = [*_skill_reads(mounts[role]), *_reads(exhibits.inputs), *pool_reads]
            costs[role] = _cost(role, job, reads)
    records = REPLY_TOKENS * len(costs)
    mount = mounts["adjudicator"]
    adjudication = jobs.adjudication(mount, claims, ())
    costs["adjudicator"] = _cost("adjudicator", adjudication, _skill_reads(mount), records)
    if "reviser" in mounts and exhibits.has_deliverables:
        mount = mounts["reviser"]
        revision = jobs.revision(mount, Adjudication(base=exhibits.labels[0], reason=""), ())
        reads = [*_skill_reads(mount), *_reads(exhibits.versions[0].work)]
        costs["reviser"] = _cost("reviser", revision, reads, REPLY_TOKENS)
    return costs


def _reads(folder: Folder) -> list[int]:
    sizes = (file.size // BYTES_PER_TOKEN for file in folder.listed if file.text is None)
    return [min(size, PAGE_TOKENS) for size in sizes]


def _skill_reads(mount: Mount) -> list[int]:
    return [] if mount.in_full else [mount.skills.tokens // len(mount.skills)] * SKILLS_READ


def _cost(role: Role, job: Job[Any], reads: list[int], upstream: int = 0) -> Estimate:
    return job_cost(job, [*reads[:MAX_READS], *[RESULT_TOKENS] * COMPUTATIONS[role]], upstream)


def job_cost(job: Job[Any], results: list[int], upstream: int = 0) -> Estimate:
    """A step for each tool result of this many tokens. Each sends the whole conversation again."""
    text = job.instructions + job.prompt + json.dumps(job.reply_type.model_json_schema())
    context = len(text.encode()) // BYTES_PER_TOKEN + upstream + (TOOLS_TOKENS if job.files else 0)
    total = Estimate()
    for result in results:
        total += Estimate(1, context, CALL_TOKENS)
        context += CALL_TOKENS + result
    return total + Estimate(1, context, REPLY_TOKENS)
