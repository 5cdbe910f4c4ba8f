"""Running skills' checks on cases: confined, in parallel, and never twice."""

import json
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from weakref import WeakKeyDictionary

from dev_splits.disk import stopping_if_full
from dev_splits.errors import RunError, SkillratchetError
from dev_splits.files import digest
from harness.cache import Cache
from harness.case import Case
from harness.findings import CheckOutput, read_output
from harness.record import Finding
from harness.sandbox.limits import Completed, Job, Limits
from harness.sandbox.probe import sandbox_problem
from harness.sandbox.worker import Worker
from harness.staging import Staging, script_digest
from skills_library.skill import CHECK_SCRIPT, Skill

__all__ = ["CHECK_LIMITS", "CheckResults", "CheckRunner", "script_digest"]

CHECK_LIMITS = Limits(seconds=30)
_CACHE_KIND = "check-1"  # the number is the version of the task layout and of the stored form
_NOTHING = CheckOutput()

# What those of the skills' checks would print whose output is known without running them.
Shortcut = Callable[[Case, Sequence[Skill]], Mapping[Skill, str]]


@dataclass(frozen=True)
class CheckResults:
    findings: tuple[Finding, ...]
    errors: dict[str, str]  # by skill name. A check that failed gives no findings.


class CheckRunner:
    """Safe across threads. Without a sandbox, only `trusted` scripts run."""

    def __init__(
        self,
        cache: Cache,
        trusted: Callable[[Skill], bool] = lambda _: False,
        limits: Limits = CHECK_LIMITS,
        workers: int | None = None,
        shortcut: Shortcut = lambda *_: {},
    ) -> None:
        self.limits = limits
        self._shortcut = shortcut
        self._cache = cache
        self._trusts = trusted
        self._staging = Staging()
        self._slots = threading.Semaphore(workers or os.cpu_count() or 1)
        self._workers: set[Worker] = set()
        self._idle: list[Worker] = []
        self._outputs = WeakKeyDictionary[Case, dict[str, CheckOutput]]()  # by skill digest

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        while self._workers:
            self._workers.pop().close()
        self._idle.clear()
        self._staging.close()

    def run(self, case: Case, skills: Iterable[Skill]) -> CheckResults:
        """The findings of those skills that have a check and apply to the case, in their order."""
        skills = list(skills)
        outputs = self._outputs.setdefault(case, {})
        if new := [skill for skill in skills if skill.digest not in outputs]:
            outputs.update(self._obtain(case, new))
        findings: list[Finding] = []
        errors = {}
        for skill in skills:
            output = outputs[skill.digest]
            findings += output.findings
            if output.error:
                errors[skill.name] = output.error
        return CheckResults(tuple(findings), errors)

    def _obtain(self, case: Case, skills: list[Skill]) -> dict[str, CheckOutput]:
        mounted = [s for s in skills if s.has_check and s.applies_to(case.deliverable_names)]
        known = self._shortcut(case, mounted)
        results = self._results(case, [skill for skill in mounted if skill not in known])
        results.update((skill, (stdout, None)) for skill, stdout in known.items())
        labels = tuple(attempt.label for attempt in case.attempts)
        return {skill.digest: _NOTHING for skill in skills} | {
            s.digest: CheckOutput(error=error) if error else read_output(stdout, s.name, labels)
            for s, (stdout, error) in results.items()
        }

    def _results(self, case: Case, skills: list[Skill]) -> dict[Skill, tuple[str, str | None]]:
        keys = {skill: digest(script_digest(skill), case.digest, self.limits) for skill in skills}
        stored = {key: self._cache.get(_CACHE_KIND, key) or "" for key in keys.values()}
        if to_run := {key: skill for skill, key in keys.items() if not stored[key]}:
            for key, result in zip(to_run, self._execute(case, list(to_run.values())), strict=True):
                stored[key] = text = json.dumps(result)
                self._cache.put(_CACHE_KIND, key, text)
        return {skill: tuple(json.loads(stored[key])) for skill, key in keys.items()}

    def _execute(self, case: Case, skills: list[Skill]) -> list[tuple[str, str | None]]:
        """What each check printed, and how it failed if it did."""
        try:
            confined = self._can_confine(skills)
            with stopping_if_full(), self._worker() as worker, self._staging.case(case) as task:
                folders = [self._staging.skill(skill) for skill in skills]
                results = worker.run([self._job(folder, task, confined) for folder in folders])
        except OSError as error:
            raise RunError(f"checks could not be run: {error}") from error
        return [
            _outcome(result, {task: "TASK_FOLDER", folder: ".", worker.scratch: "SCRATCH"})
            for result, folder in zip(results, folders, strict=True)
        ]

    def _can_confine(self, skills: list[Skill]) -> bool:
        problem = sandbox_problem()
        if problem and (refused := [skill.name for skill in skills if not self._trusts(skill)]):
            raise SkillratchetError(
                f"Refused to run the scripts of {', '.join(refused)} unconfined. {problem} "
                "Or remove their scripts/ folders, to use their text alone."
            )
        return problem is None

    def _job(self, skill: Path, task: Path, confined: bool) -> Job:
        argv = [f"{skill}/{CHECK_SCRIPT}", str(task)]
        readable = [str(skill), str(task)]
        return Job(argv, readable, [], self.limits, script=True, confined=confined)

    @contextmanager
    def _worker(self) -> Iterator[Worker]:
        with self._slots:
            try:
                worker = self._idle.pop()
            except IndexError:
                worker = Worker()
                self._workers.add(worker)
            try:
                yield worker
            except BaseException:
                self._workers.discard(worker)
                worker.close()
                raise
            self._idle.append(worker)


def _outcome(result: Completed, temporary: dict[Path, str]) -> tuple[str, str | None]:
    def lasting(text: str) -> str:
        """Temporary paths differ between runs, and would change records and prompts."""
        for path, name in temporary.items():
            text = text.replace(str(path), name)
        return text

    if result.stopped:
        return "", f"the check {result.stopped}"
    if result.status == -signal.SIGKILL:
        raise RunError("a check was killed from outside, perhaps because memory ran out")
    if result.status:
        last_words = lasting(result.stderr).strip()[-1500:]
        return "", f"the check ended with status {result.status}: {last_words}"
    return lasting(result.stdout), None
