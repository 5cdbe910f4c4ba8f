"""Each role's job. It holds only what the role needs, since its content is its cache key."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from dev_splits.files import Tree
from harness.agents.job import Job
from harness.prompting import Prompts
from harness.protocol.exhibits import Exhibits
from harness.protocol.mounting import Mount
from harness.protocol.replies import ClaimList, Report, Revision, Ruling, for_pool
from harness.record import Adjudication, Claim, Role, Stage, numbered

PROMPTS = Prompts(Path(__file__).with_name("prompts"))
LISTING_CHARS = 8_000  # of claims or findings, inline
CALL_CHARS = 1_500  # of a cited tool call, inline


@dataclass(frozen=True)
class Excerpt:
    """A text that a prompt shows whole, or in part beside the path of a file that holds it."""

    path: str
    text: str
    limit: int

    @property
    def is_cut(self) -> bool:
        return len(self.text) > self.limit


@dataclass(frozen=True)
class Jobs:
    exhibits: Exhibits
    repeat: int = 0

    def claims(self, unaligned: Sequence[str]) -> Job[ClaimList[str]]:
        exhibits = self.exhibits
        whole = all(v.work.whole and v.trajectory.whole for v in exhibits.versions)
        return Job(
            "claims",
            _instructions("claims"),
            PROMPTS.render("task/claims.j2", exhibits=exhibits, unaligned=unaligned),
            for_pool(ClaimList, exhibits.labels),
            files={} if whole else exhibits.under("spec/", "rollouts/"),
            repeat=self.repeat,
        )

    def investigation(self, role: Role, mount: Mount, claims: Sequence[Claim]) -> Job[Report[str]]:
        listings = {}
        if role != "challenger":
            listings["disputed"] = _disputed(claims)
        if role != "resolver":
            listings["shared"] = _claims("shared", [c for c in claims if not c.entropy])
        prompt, files = self._brief("investigation", mount, listings.values(), **listings)
        reply_type = for_pool(Report, self.exhibits.labels)
        return Job(role, _instructions(role), prompt, reply_type, files, repeat=self.repeat)

    def adjudication(
        self, mount: Mount, claims: Sequence[Claim], stages: Sequence[Stage]
    ) -> Job[Ruling[str]]:
        disputed = _disputed(claims)
        sources = {stage.role: _cited(stage) for stage in stages}
        excerpts = [disputed, *(text for cited in sources.values() for text in cited.values())]
        prompt, files = self._brief(
            "adjudication", mount, excerpts, disputed=disputed, stages=stages, sources=sources
        )
        reply_type = for_pool(Ruling, self.exhibits.labels)
        instructions = _instructions("adjudicator")
        return Job("adjudicator", instructions, prompt, reply_type, files, repeat=self.repeat)

    def revision(
        self, mount: Mount, ruling: Adjudication, stages: Sequence[Stage]
    ) -> Job[Revision]:
        cited = {name for step in ruling.plan for name in step.rests_on}
        verdicts = [v for stage in stages for v in stage.verdicts if v.id in cited]
        prompt, files = self._brief("revision", mount, (), ruling=ruling, verdicts=verdicts)
        draft = {} if ruling.rebuild else self.exhibits.case.attempt(ruling.base).artifact()
        return Job("reviser", _instructions("reviser"), prompt, Revision, files, draft, self.repeat)

    def _brief(
        self, template: str, mount: Mount, excerpts: Iterable[Excerpt], **values: object
    ) -> tuple[str, Tree]:
        """The prompt and the files of a role that skills steer."""
        findings = _findings(mount)
        prompt = PROMPTS.render(
            f"task/{template}.j2", exhibits=self.exhibits, mount=mount, findings=findings, **values
        )
        notes = {e.path: e.text.encode() for e in (findings, *excerpts) if e.text}
        return prompt, self.exhibits.tree | mount.tree() | notes


@cache
def _instructions(role: Role) -> str:
    return PROMPTS.render(f"role/{role}.j2")


def _listing(name: str, rows: Iterable[object]) -> Excerpt:
    lines = "\n".join(json.dumps(row, ensure_ascii=False) for row in rows)
    return Excerpt(f"notes/{name}.jsonl", lines, LISTING_CHARS)


def _claims(name: str, claims: Iterable[Claim]) -> Excerpt:
    def row(claim: Claim) -> object:
        if not claim.entropy:
            return {"claim": claim.name, "value": next(iter(claim.camps))}
        camps = [{"value": value, "rollouts": labels} for value, labels in claim.camps.items()]
        return {"claim": claim.name, "values": camps}

    return _listing(name, map(row, claims))


def _disputed(claims: Iterable[Claim]) -> Excerpt:
    disputed = [claim for claim in claims if claim.entropy]
    return _claims("disputed", sorted(disputed, key=lambda claim: -claim.entropy))


def _findings(mount: Mount) -> Excerpt:
    """What a check says alike of several rollouts is listed once, under the first one's id."""
    alike: dict[str, tuple[str, list[str]]] = {}
    for name, finding in numbered(mount.findings).items():
        said = finding.model_dump_json(exclude={"rollout"}, exclude_none=True)
        alike.setdefault(said, (name, []))[1].append(finding.rollout)
    rows = (
        {"id": name, "rollouts": labels} | json.loads(said)
        for said, (name, labels) in alike.items()
    )
    return _listing("findings", rows)


def _cited(stage: Stage) -> dict[str, Excerpt]:
    """The calls and findings that a stage cites, by id.

    They are named in order of citation, so that nothing of the steps between them shows.
    """
    texts = {call.id: f"{call.tool} {call.arguments}\n{call.output}" for call in stage.calls}
    for name, finding in numbered(stage.findings).items():
        texts[name] = f"a skill's check printed {finding.model_dump_json(exclude_none=True)}"
    names = [cited.source for verdict in stage.verdicts for cited in verdict.evidence]
    return {
        name: Excerpt(f"notes/{stage.role}-source-{number}.txt", texts[name], CALL_CHARS)
        for number, name in enumerate(dict.fromkeys(filter(texts.__contains__, names)), 1)
    }
