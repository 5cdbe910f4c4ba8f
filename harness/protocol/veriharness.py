"""The protocol: align claims, investigate apart, adjudicate afresh, deliver."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import ClassVar

from dev_splits.errors import BadInput, Paused, SkillratchetError, Waiting
from dev_splits.files import digest
from harness.agents.job import Agent, Job, Played
from harness.case import Case
from harness.checks import CheckRunner
from harness.checks_only import ChecksOnly
from harness.claims import align, regroup
from harness.models.replies import Reply
from harness.protocol.adjudication import decided
from harness.protocol.alignment import completed, left_to_model
from harness.protocol.delivery import changes
from harness.protocol.evidence import linked, stage_of
from harness.protocol.exhibits import Exhibits
from harness.protocol.jobs import PROMPTS, Jobs
from harness.protocol.mounting import Mount
from harness.protocol.settings import INVESTIGATORS, ProtocolSettings, has_work
from harness.protocol.settled import is_settled
from harness.record import Adjudication, Claim, Record, Role, Stage
from skills_library.library import Library

_RULES_VERSION = 1  # raise it when anything but a template changes what jobs or records hold


@dataclass(frozen=True)
class VeriHarness:
    """A Method. `agent` plays every role that `cast` does not give to another.

    Stages are cached by wrapping the agents in CachedAgent.
    """

    agent: Agent
    checks: CheckRunner
    settings: ProtocolSettings = field(default_factory=ProtocolSettings)
    cast: Mapping[Role, Agent] = field(default_factory=dict)
    deterministic: ClassVar[bool] = False

    @property
    def name(self) -> str:
        layout = self.settings.layout
        return "veriharness" if layout == "separate" else f"veriharness ({layout})"

    @cached_property
    def identity(self) -> str:
        cast = sorted((role, agent.identity) for role, agent in self.cast.items())
        rules = (_RULES_VERSION, PROMPTS.digest, self._vote.identity)
        return digest(rules, self.settings, self.agent.identity, cast)

    @cached_property
    def _vote(self) -> ChecksOnly:
        return ChecksOnly(self.checks, "select")

    def __call__(self, case: Case, library: Library, repeat: int = 0) -> Record:
        if not case.attempts:
            raise BadInput("a task with no rollouts cannot be verified")
        mounts = {role: Mount.of(role, case, library) for role in self.settings.roles}
        mounted = Library(skill for mount in mounts.values() for skill in mount.skills)
        if self.settings.skip_settled:
            voted = self._vote(case, mounted)
            if is_settled(voted, self.settings.mode):
                return voted
        checked = self.checks.run(case, mounted)
        mounts = {role: mount.with_own(checked.findings) for role, mount in mounts.items()}
        jobs = Jobs(Exhibits(case), repeat)

        claims, aligning = self._align(jobs)
        stages = self._investigate(jobs, mounts, claims)
        adjudication, stages = self._adjudicate(jobs, mounts["adjudicator"], claims, stages)
        changed, revising = self._revise(jobs, mounts.get("reviser"), adjudication, stages)

        stages = [*aligning, *stages, *revising]
        used = {name for stage in stages for name in stage.skills_read}
        used |= {finding.skill for stage in stages for finding in stage.findings}
        return Record(
            method=self.name,
            base=None if adjudication.rebuild and changed else adjudication.base,
            claims=regroup(claims, checked.findings),
            findings=checked.findings,
            check_errors=checked.errors,
            plan=tuple(f"{s.file}: {s.change}" for s in adjudication.plan) if revising else (),
            unresolved=tuple(
                f"{left.claim}: {' or '.join(map(repr, left.readings))}"
                for left in adjudication.unresolved
            ),
            changes=changed,
            skills_used=tuple(sorted(used)),
            stages=tuple(stages),
            adjudication=adjudication,
        )

    def _play(self, role: Role, job: Job[Reply]) -> Played[Reply]:
        return self.cast.get(role, self.agent).play(job)

    def _align(self, jobs: Jobs) -> tuple[Sequence[Claim], list[Stage]]:
        files = left_to_model(jobs.exhibits)
        if files is None:
            return align(jobs.exhibits.case).claims, []
        played = self._play("claims", jobs.claims(files))
        stage = stage_of("claims", played, Mount(Library()))
        return completed(jobs.exhibits, files, played.reply), [stage]

    def _investigate(
        self, jobs: Jobs, mounts: Mapping[Role, Mount], claims: Sequence[Claim]
    ) -> list[Stage]:
        def investigate(role: Role) -> Stage:
            played = self._play(role, jobs.investigation(role, mounts[role], seen[role]))
            return linked(role, played, mounts[role], jobs.exhibits)

        roles = INVESTIGATORS[self.settings.layout]
        seen = {role: regroup(claims, mounts[role].findings) for role in roles}
        return _together([partial(investigate, r) for r in roles if has_work(r, seen[r])])

    def _adjudicate(
        self, jobs: Jobs, mount: Mount, claims: Sequence[Claim], stages: list[Stage]
    ) -> tuple[Adjudication, list[Stage]]:
        """It sees the claims as the resolver grouped them, so that the verdicts fit."""
        grouping = [f for stage in stages if stage.role != "challenger" for f in stage.findings]
        claims = regroup(claims, [*grouping, *mount.findings])
        played = self._play("adjudicator", jobs.adjudication(mount, claims, stages))
        stages = [*stages, linked("adjudicator", played, mount, jobs.exhibits)]
        return decided(played.reply, claims, stages), stages

    def _revise(
        self, jobs: Jobs, mount: Mount | None, adjudication: Adjudication, stages: list[Stage]
    ) -> tuple[dict[str, bytes], list[Stage]]:
        wanted = adjudication.plan or adjudication.rebuild
        if mount is None or not wanted or not jobs.exhibits.has_deliverables:
            return {}, []
        job = jobs.revision(mount, adjudication, stages)
        played = self._play("reviser", job)
        changed, notes = changes(job.draft or {}, played.draft)
        if adjudication.rebuild and not changed:
            notes.append("The rebuild made no file, so the best rollout is delivered.")
        summary = " ".join([played.reply.summary, *notes])
        return changed, [stage_of("reviser", played, mount).model_copy(update={"summary": summary})]


def _together(work: Sequence[Callable[[], Stage]]) -> list[Stage]:
    """Run at once and let all finish, so that one's failure or wait loses nothing of another's."""
    if len(work) < 2:
        return [run() for run in work]
    with ThreadPoolExecutor(len(work)) as pool:
        futures = [pool.submit(copy_context().run, run) for run in work]
    if errors := [error for future in futures if (error := future.exception())]:
        raise min(errors, key=_urgency)
    return [future.result() for future in futures]


def _urgency(error: BaseException) -> int:
    """A fault that ends the command comes first, then a pause, one run's error, and a wait."""
    if isinstance(error, Waiting):
        return 3
    if isinstance(error, Paused):
        return 1
    return 0 if isinstance(error, SkillratchetError) else 2
