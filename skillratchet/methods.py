"""The methods that `--method` names."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, get_args

from dev_splits.errors import BadInput
from dev_splits.tasks import Task
from evolve.comparison import hindsight
from harness.baselines.free import Majority, Single
from harness.baselines.judged import BASELINES, Judged
from harness.case import Case
from harness.checks_only import ChecksOnly
from harness.method import Method
from harness.protocol import estimate as protocol
from harness.protocol.estimate import Estimate
from harness.protocol.settings import Layout, ProtocolSettings
from harness.protocol.veriharness import VeriHarness
from harness.record import Mode, Role
from harness.verifier import method as verifier
from harness.verifier.settings import USUAL_CRITERIA, VerifierSettings
from skillratchet.engine import Engine
from skillratchet.settings import Settings
from skills_library.library import Library

Estimator = Callable[[Settings, Mode, Case, Library], dict[str, Estimate]]


@dataclass(frozen=True)
class Entry:
    build: Callable[[Engine, Mode, Sequence[Task]], Method]
    estimate: Estimator = lambda *_: {}
    needs: Literal["agent", "model"] | None = None  # a model can stand in for an agent
    selects: bool = True
    revises: bool = False
    uses_skills: bool = False
    sees_scores: bool = False


def verifier_settings(settings: Settings) -> VerifierSettings:
    return VerifierSettings(
        settings.granularity,
        settings.repeats,
        tuple(settings.criteria) or USUAL_CRITERIA,
        settings.pivots,
        settings.exact_schedule,
    )


def _protocol(layout: Layout) -> Entry:
    def build(engine: Engine, mode: Mode, _: Sequence[Task]) -> Method:
        cast = {r: engine.agent(engine.cast[r]) for r in get_args(Role) if r in engine.cast}
        settings = ProtocolSettings(mode, layout, engine.settings.skip_settled)
        return VeriHarness(engine.agent(), engine.checks, settings, cast)

    def estimate(_: Settings, mode: Mode, case: Case, library: Library) -> dict[str, Estimate]:
        costs = protocol.estimate(case, library, ProtocolSettings(mode, layout))
        return {str(role): cost for role, cost in costs.items()}

    return Entry(build, estimate, "agent", revises=True, uses_skills=True)


def _baseline(name: str, selects: bool = True, revises: bool = False) -> Entry:
    return Entry(
        lambda engine, mode, _: Judged(name, engine.agent(), mode),
        lambda _, mode, case, __: {name: BASELINES[name].estimate(case, mode)},
        "agent",
        selects,
        revises,
    )


def _hindsight(name: str, engine: Engine, _: Mode, tasks: Sequence[Task]) -> Method:
    return hindsight.Hindsight(name, tasks, engine.settings.seed)


METHODS = {
    "single": Entry(lambda *_: Single()),
    "majority": Entry(lambda engine, *_: Majority(engine.checks)),
    "checks": Entry(
        lambda engine, mode, _: ChecksOnly(engine.checks, mode), revises=True, uses_skills=True
    ),
    "best-of-n": _baseline("best-of-n"),
    "pairwise": _baseline("pairwise"),
    verifier.NAME: Entry(
        lambda engine, *_: verifier.LlmVerifier(engine.model, verifier_settings(engine.settings)),
        lambda settings, _, case, library: {
            verifier.NAME: verifier.estimate(case, library, verifier_settings(settings))
        },
        "model",
        uses_skills=True,
    ),
    "agentic": _baseline("agentic", revises=True),
    "aggregate": _baseline("aggregate", selects=False, revises=True),
    "veriharness": _protocol("separate"),
    "resolver-only": _protocol("resolver-only"),
    "challenger-only": _protocol("challenger-only"),
    "merged": _protocol("merged"),
    **{name: Entry(partial(_hindsight, name), sees_scores=True) for name in hindsight.NAMES},
}


def known_method(name: str) -> str:
    if name not in METHODS:
        raise BadInput(f"the method {name!r} is not one of {', '.join(METHODS)}")
    return name


def method_name(engine: Engine) -> str:
    default = "veriharness" if engine.player or engine.cast else "checks"
    return known_method(engine.settings.method or default)


def method_entry(engine: Engine) -> Entry:
    return METHODS[method_name(engine)]


def obstacle(engine: Engine, name: str, mode: Mode) -> str | None:
    """Why a method cannot run with these settings, if it cannot."""
    entry = METHODS[name]
    if entry.needs == "model" and not engine.settings.model:
        return f"{name} reads token probabilities, so it needs --model"
    if entry.needs == "agent" and not engine.player:
        return f"{name} needs --model or --agent"
    if mode == "select" and not entry.selects:
        return f"{name} writes a new answer, so it needs --mode revise and a way to grade one"
    return None


def require_skills(engine: Engine) -> None:
    """Refuse, for growing or scoring a library, a method that no library can change."""
    if not method_entry(engine).uses_skills:
        able = ", ".join(name for name, entry in METHODS.items() if entry.uses_skills)
        raise BadInput(f"--method {method_name(engine)} uses no skills; choose one of {able}")


def build_method(engine: Engine, mode: Mode, tasks: Sequence[Task] = ()) -> Method:
    """Only the methods that see scores look at `tasks`, and they refuse to work without."""
    if reason := obstacle(engine, method_name(engine), mode):
        raise BadInput(reason)
    return method_entry(engine).build(engine, mode, tasks)


def estimate_method(
    engine: Engine, mode: Mode, case: Case, library: Library
) -> dict[str, Estimate]:
    """About what one case takes, by stage. Nothing is called."""
    return method_entry(engine).estimate(engine.settings, mode, case, library)


def describe_method(engine: Engine) -> str:
    """What does the verifying, in the words that results carry."""
    name, entry = method_name(engine), method_entry(engine)
    if entry.needs:
        return f"{name}, {describe_player(engine, 'model' if entry.needs == 'model' else None)}"
    if entry.sees_scores:
        return f"{name}, which sees the scores"
    return f"{'checks only' if name == 'checks' else name}, no LLM"


def describe_player(engine: Engine, name: str | None = None) -> str:
    name = name or engine.player or ""
    known = {"model": f"with {engine.settings.model}", "inbox": "played through the inbox"}
    return known.get(name) or f"played by {name.partition(' ')[0].rpartition('/')[2]}"
