"""Choosing what writes candidates, and the vetting that they must pass."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from dev_splits.errors import BadInput, Overrun, RunError, SkillratchetError
from dev_splits.tasks import Task
from evolve.callables import CallableProposer
from evolve.leaks import LeakFinder
from evolve.ledger import has_runs
from evolve.miner.miner import Miner
from evolve.package import Proposer
from evolve.proposers.briefing import Briefing, Reader
from evolve.proposers.replay import Recording, Replay
from evolve.proposers.writing import STAGE, AgentWriter, Writer, WritingProposer
from evolve.vetting import Vetting
from harness.checks_only import ChecksOnly
from harness.models.replies import Malformed
from skillratchet.engine import Engine
from skillratchet.methods import describe_player, method_name
from skillratchet.runners import Functions, Rig
from skills_library.skill import Skill

STREAM_FILE = "candidates.jsonl"
_READERS: dict[str, Reader] = {"checks": "vote", "llm-verifier": "judge"}


def build_vetting(engine: Engine, rig: Rig, dev: Sequence[Task]) -> Vetting:
    return Vetting(LeakFinder(dev), partial(_smoke, engine, rig), engine.is_ours)


def build_proposer(
    engine: Engine, rig: Rig, functions: Functions, vet: Vetting, lineage: str, out: Path
) -> Proposer:
    if functions.propose:
        return CallableProposer(functions.propose, f"function {functions.runner_id}")
    name, seed = _name(engine), engine.settings.seed
    if name.startswith("replay:"):
        return Replay(Path(name.removeprefix("replay:")), lineage, seed)
    miner = Miner(ChecksOnly(engine.checks, rig.mode), seed) if rig.mode else None
    if name == "miner":
        if miner is None:
            raise BadInput("something must write skills: give `propose`, --model or --proposer")
        return miner
    reader = _READERS.get(method_name(engine), "verifier")
    hints = miner.hints if miner else None
    briefing = Briefing(reader if rig.pools else "worker", rig.pools, rig.mode == "revise", hints)
    proposer = WritingProposer(_writer(engine, name), briefing, vet, engine.settings.packages)
    return Recording(proposer, out / STREAM_FILE, lineage, seed)


def try_proposer(engine: Engine, functions: Functions) -> None:
    """A wrong key or name must show before the runs that lead up to the first proposal."""
    if functions.propose or _name(engine) != "model" or has_runs(engine.cache):
        return
    try:
        engine.model.complete("Say OK.", stage=STAGE, max_tokens=16)
    except Malformed:
        return  # it answered
    except (RunError, Overrun) as error:
        raise SkillratchetError(f"the proposer's model does not answer: {error}") from None


def describe_proposer(engine: Engine, functions: Functions) -> str:
    name = _name(engine)
    if functions.propose:
        return "the function propose"
    if name.startswith("replay:"):
        return f"model-written, replayed from {Path(name.removeprefix('replay:')).name}"
    return "mined, no LLM" if name == "miner" else f"model-written, {describe_player(engine, name)}"


def proposals_are_paid(engine: Engine) -> bool:
    return _name(engine) != "miner" and not _name(engine).startswith("replay:")


def _name(engine: Engine) -> str:
    return engine.settings.proposer or engine.player or engine.settings.run_cmd or "miner"


def _writer(engine: Engine, name: str) -> Writer:
    if name != "model":
        return AgentWriter(engine.agent(name))
    from evolve.proposers.model_writer import ModelWriter

    return ModelWriter(engine.model)


def _smoke(engine: Engine, rig: Rig, skill: Skill, task: Task) -> str | None:
    """Only the harness runs checks. An agent that works alone uses scripts as it sees fit."""
    if rig.pools is None:
        return None
    return engine.checks.run(rig.pools.case(task), [skill]).errors.get(skill.name)
