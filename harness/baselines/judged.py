"""The baselines that an agent plays. None follows the protocol or reads a skill."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise as neighbours
from typing import ClassVar

from dev_splits.files import digest
from harness.agents.job import Agent
from harness.artifacts.render import is_rich
from harness.baselines import jobs
from harness.case import Case
from harness.protocol.delivery import changes
from harness.protocol.estimate import Estimate, job_cost
from harness.protocol.exhibits import Exhibits
from harness.record import Mode, Record
from harness.verifier.dossier import Dossier
from skills_library.library import Library

_RULES_VERSION = 1  # raise it when anything but a template changes jobs or records
ASSUMED_TOOL_RESULTS = [250] * 4  # tokens, in one job with tools


@dataclass(frozen=True)
class Baseline:
    """A way to verify, and about what it takes for one case."""

    verify: Callable[[Agent, Case, Mode, int], Record]
    estimate: Callable[[Case, Mode], Estimate]


@dataclass(frozen=True)
class Judged:
    """A Method: a baseline with its player."""

    name: str
    agent: Agent
    mode: Mode
    deterministic: ClassVar[bool] = False

    @cached_property
    def identity(self) -> str:
        rules = (_RULES_VERSION, jobs.PROMPTS.digest)
        return digest(self.name, rules, self.agent.identity, self.mode)

    def __call__(self, case: Case, library: Library, repeat: int = 0) -> Record:
        return BASELINES[self.name].verify(self.agent, case, self.mode, repeat)


def best_of_n(agent: Agent, case: Case, mode: Mode, repeat: int) -> Record:
    """One judge reads the pool and gives each rollout a whole number."""
    dossier = Dossier(case, at_once=None)
    scores = dict.fromkeys(dossier.twins, 1.0)
    if len(scores) > 1:
        grades = agent.play(jobs.grading(dossier, repeat)).reply.grades
        scores = {grade.rollout: grade.score for grade in grades}
    return _ranked("best-of-n", dossier, scores)


def pairwise(agent: Agent, case: Case, mode: Mode, repeat: int) -> Record:
    """A knockout. A rollout scores the round that it reached, and a drawn final is a tie."""
    dossier = Dossier(case)
    reached = dict.fromkeys(dossier.twins, 0.0)
    left = list(reached)
    while len(left) > 1:
        through = left[len(left) // 2 * 2 :]  # an odd one out
        drawn = []
        for pair in zip(left[::2], left[1::2], strict=False):
            better = agent.play(jobs.match(dossier, pair, repeat)).reply.better
            through.append(pair[better == "second"])
            drawn = [pair[1]] if better == "neither" and len(left) == 2 else []
        for label in [*through, *drawn]:
            reached[label] += 1
        left = through
    return _ranked("pairwise", dossier, reached)


def aggregate(agent: Agent, case: Case, mode: Mode, repeat: int) -> Record:
    """One reading of the pool, with no tools, that may rewrite the base's text files."""
    dossier = Dossier(case, at_once=None)
    merger = agent.play(jobs.merging(dossier, repeat)).reply
    base = case.attempt(merger.base).artifact()
    allowed = {name for name in case.deliverable_names if not is_rich(name)}
    written = {file.name: file.text.encode() for file in merger.files if file.name in allowed}
    changed, notes = changes(base, base | written)
    notes += [
        f"{f.name} is no text file of the pool." for f in merger.files if f.name not in allowed
    ]
    return Record(
        method="aggregate", base=merger.base, changes=changed, notes=(*dossier.notes, *notes)
    )


def agentic(agent: Agent, case: Case, mode: Mode, repeat: int) -> Record:
    """One agent with tools and no protocol chooses, and then may correct its choice."""
    exhibits = Exhibits(case)
    choice = agent.play(jobs.inspection(exhibits, repeat)).reply
    if mode == "select" or not exhibits.has_deliverables:
        return Record(method="agentic", base=choice.best)
    job = jobs.repair(exhibits, choice.best, choice.reason, repeat)
    played = agent.play(job)
    changed, notes = changes(job.draft or {}, played.draft)
    plan = (played.reply.summary,) if changed else ()
    return Record(
        method="agentic", base=choice.best, plan=plan, changes=changed, notes=tuple(notes)
    )


def _ranked(name: str, dossier: Dossier, scores: dict[str, float]) -> Record:
    ranking = dossier.for_all(scores)
    base = max(ranking, key=ranking.__getitem__)
    return Record(method=name, base=base, ranking=ranking, notes=dossier.notes)


def _best_of_n_cost(case: Case, mode: Mode) -> Estimate:
    dossier = Dossier(case, at_once=None)
    return job_cost(jobs.grading(dossier), []) if len(dossier.twins) > 1 else Estimate()


def _pairwise_cost(case: Case, mode: Mode) -> Estimate:
    dossier = Dossier(case)
    matches = (jobs.match(dossier, pair) for pair in neighbours(dossier.twins))
    return sum((job_cost(job, []) for job in matches), Estimate())


def _aggregate_cost(case: Case, mode: Mode) -> Estimate:
    return job_cost(jobs.merging(Dossier(case, at_once=None)), [])


def _agentic_cost(case: Case, mode: Mode) -> Estimate:
    one = job_cost(jobs.inspection(Exhibits(case)), ASSUMED_TOOL_RESULTS)
    return one + one if mode == "revise" and case.deliverable_names else one


BASELINES = {
    "best-of-n": Baseline(best_of_n, _best_of_n_cost),
    "pairwise": Baseline(pairwise, _pairwise_cost),
    "aggregate": Baseline(aggregate, _aggregate_cost),
    "agentic": Baseline(agentic, _agentic_cost),
}
