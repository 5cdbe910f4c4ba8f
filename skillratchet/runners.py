"""Choosing what runs the tasks: a user's function, an agent's command, or the harness."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from dev_splits.errors import BadInput
from dev_splits.load import grade_pools
from dev_splits.tasks import Task
from evolve.callables import CallableRunner, ProposeFunction, RunFunction
from evolve.graders.kept import kept_grader
from evolve.modes import why_ungradable
from evolve.pool_runner import PoolRunner, scored_pools
from evolve.progress import Progress
from evolve.runner import Runner
from evolve.work_runner import WorkRunner, try_graders
from evolve.workers import AgentWorker, ProgramWorker
from harness.record import Mode
from skillratchet.engine import Engine
from skillratchet.methods import (
    build_method,
    describe_method,
    describe_player,
    method_entry,
    require_skills,
)
from skillratchet.settings import Settings


@dataclass(frozen=True)
class Functions:
    """What a Python caller brings in place of the harness and the proposer."""

    run: RunFunction | None = None
    propose: ProposeFunction | None = None
    runner_id: str | None = None

    def suit(self, settings: Settings) -> Settings:
        """A user's function is not assumed to be safe across threads."""
        own = self.run or self.propose
        return replace(settings, workers=1) if own and settings.workers is None else settings


@dataclass(frozen=True)
class Rig:
    """A runner, with the tasks that it can score and the words that describe it."""

    runner: Runner
    tasks: list[Task]
    description: str
    mode: Mode | None = None

    @property
    def pools(self) -> PoolRunner | None:
        return self.runner if isinstance(self.runner, PoolRunner) else None


def build_rig(
    engine: Engine,
    tasks: Sequence[Task],
    is_dev: Callable[[Task], bool],
    progress: Progress,
    functions: Functions,
) -> Rig:
    if functions.run:
        own = CallableRunner(functions.run, f"function {functions.runner_id}")
        return Rig(own, list(tasks), f"the function {functions.runner_id or 'run'}")
    if command := engine.settings.run_cmd:
        worker = work_runner(engine, tasks)
        return Rig(worker, list(tasks), f"the agent itself, {describe_player(engine, command)}")
    require_skills(engine)
    pools = graded_pools(engine, tasks, progress)
    mode = _mode(engine, pools, [task for task in pools if is_dev(task)], progress)
    method, seed = build_method(engine, mode), engine.settings.seed
    runner = PoolRunner(method, mode, seed, engine.cache, engine.grader, engine.grading)
    return Rig(runner, pools, describe_method(engine), mode)


def work_runner(engine: Engine, tasks: Sequence[Task]) -> WorkRunner:
    """`--run-cmd`, or else the model with our tools. Its graders are tried first."""
    name = engine.settings.run_cmd or engine.player
    if name is None:
        raise BadInput("name the agent that does the tasks, with --run-cmd or --model")
    plays_jobs = name in ("model", "inbox")
    worker = AgentWorker(engine.agent(name)) if plays_jobs else ProgramWorker(engine.program(name))
    try_graders(tasks, engine.grader)
    return WorkRunner(worker, engine.cache, engine.grader, engine.grading)


def with_scores(engine: Engine, tasks: Sequence[Task]) -> list[Task]:
    """Missing scores are graded once, so that resuming finds the same ones."""
    return grade_pools(
        tasks, lambda task: kept_grader(task, engine.grader, engine.cache, engine.grading)
    )


def graded_pools(engine: Engine, tasks: Sequence[Task], progress: Progress) -> list[Task]:
    """The tasks that have scored rollouts, once missing scores have been graded."""
    graded = with_scores(engine, tasks)
    pools = scored_pools(graded)
    if not pools:
        raise BadInput(
            "no task has a scored rollout. Give scores or a reference, draw rollouts with "
            "`skillratchet data sample`, or evolve skills for an agent itself with --run-cmd"
        )
    unscored = sum(len(t.rollouts) for t in graded) - sum(len(t.rollouts) for t in pools)
    if unscored or len(pools) < len(tasks):
        progress.say(
            f"Left out for want of a score: {unscored} rollouts, {len(tasks) - len(pools)} tasks."
        )
    return pools


def _mode(engine: Engine, pools: Sequence[Task], dev: Sequence[Task], progress: Progress) -> Mode:
    if engine.settings.mode == "revise" and method_entry(engine).revises:
        obstacle = why_ungradable(pools, dev, engine.grader)
        if obstacle is None:
            return "revise"
        progress.say(f"Mode is select, since a revision could not be graded: {obstacle}.")
    return "select"
