"""Which runs a comparison makes: each method, each point of a sweep and each size of pool."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from dev_splits.errors import BadInput
from dev_splits.tasks import Task
from evolve.comparison.standings import POOL
from evolve.comparison.trials import thinned
from harness.case import blind
from harness.method import Method
from harness.models.meter import Spend
from harness.protocol.estimate import Estimate
from harness.record import Mode
from harness.verifier.method import NAME as VERIFIER
from harness.verifier.method import LlmVerifier
from skillratchet.budget import SAMPLED_TASKS
from skillratchet.engine import Engine
from skillratchet.methods import METHODS, known_method, obstacle, verifier_settings
from skillratchet.settings import Settings
from skills_library.library import Library

ABLATIONS = ("resolver-only", "challenger-only", "merged")
KNOBS = ("granularity", "repeats", "criteria", POOL)

Sweeps = Mapping[str, Sequence[int]]


@dataclass(frozen=True)
class Contender:
    method: str
    mode: Mode
    library: Library
    settings: Settings
    point: tuple[str, int] | None = None  # a knob and its value, in a sweep

    @property
    def name(self) -> str:
        both = self.mode == "revise" and METHODS[self.method].selects
        return f"{self.method}+revise" if both else self.method

    @property
    def title(self) -> str:
        return "{}, {} {}".format(self.name, *self.point) if self.point else self.name

    @property
    def size(self) -> int | None:
        return self.point[1] if self.point and self.point[0] == POOL else None

    @property
    def is_paid(self) -> bool:
        return METHODS[self.method].needs is not None

    def build(self, engine: Engine) -> Method:
        if self.method == VERIFIER:
            return LlmVerifier(engine.model, verifier_settings(self.settings))
        return METHODS[self.method].build(engine, self.mode, ())

    def forecast(self, engine: Engine, tasks: Sequence[Task], runs: int) -> Spend:
        """From real prompts for a sample of the tasks, as if no call were cached or shared."""
        seed, estimate = self.settings.seed, METHODS[self.method].estimate
        sample = tasks[:: max(1, len(tasks) // SAMPLED_TASKS)]
        cases = (blind(thinned(task, self.size, seed), seed) for task in sample)
        stages = (estimate(self.settings, self.mode, case, self.library) for case in cases)
        total = sum((stage for own in stages for stage in own.values()), Estimate())
        counts = {name: round(n * runs / len(sample)) for name, n in asdict(total).items()}
        by_model = self.method == VERIFIER or engine.player == "model"
        price = engine.model_price
        tokens = counts["input_tokens"], counts["output_tokens"]
        return Spend(**counts, dollars=price.cost(*tokens) if price and by_model else None)


def contenders(
    engine: Engine, mode: Mode, only: Sequence[str], library: Library, criteria: Library
) -> list[Contender]:
    """The free methods, and those in `only` or else all that can run. `criteria` are skills."""
    for name in only:
        if reason := obstacle(engine, known_method(name), mode):
            raise BadInput(reason)
    wanted = only or [name for name in METHODS if name not in ABLATIONS]
    found = []
    for name, entry in METHODS.items():
        if name == "single" or entry.sees_scores or (entry.needs and name not in wanted):
            continue
        skills = criteria if name == VERIFIER else library if entry.uses_skills else Library()
        modes: list[Mode] = (
            ["select", "revise"] if entry.revises and mode == "revise" else ["select"]
        )
        found += [
            Contender(name, own, skills, engine.settings)
            for own in modes
            if not obstacle(engine, name, own)
        ]
    return found


def swept(main: Sequence[Contender], sweeps: Sweeps, largest: int) -> list[Contender]:
    """Unless pool sizes are named, only the majority vote is tried on smaller pools."""
    if unknown := sweeps.keys() - KNOBS:
        raise BadInput(f"--sweep: {min(unknown)!r} is not one of {', '.join(KNOBS)}")
    if any(value < 1 for values in sweeps.values() for value in values):
        raise BadInput("--sweep takes whole numbers from 1 up")
    sizes = sweeps.get(POOL, (1, 2, 3, 5, 10, 20))
    found = [
        replace(contender, point=(POOL, size))
        for contender in main
        if POOL in sweeps or contender.method == "majority"
        for size in sorted(set(sizes))
        if size < largest
    ]
    verifier = next((contender for contender in main if contender.method == VERIFIER), None)
    for knob in (knob for knob in sweeps if knob != POOL):
        if verifier is None:
            raise BadInput(f"--sweep {knob} needs {VERIFIER} among the methods, and so --model")
        found += [_turned(verifier, knob, value) for value in sorted(set(sweeps[knob]))]
    return found


def _turned(verifier: Contender, knob: str, value: int) -> Contender:
    settings = verifier.settings
    criteria = verifier_settings(settings).criteria
    if knob == "criteria" and value > len(criteria):
        raise BadInput(f"--sweep criteria={value}: there are {len(criteria)}; add with --criteria")
    changes: dict[str, Any] = {knob: criteria[:value] if knob == "criteria" else value}
    return replace(verifier, settings=replace(settings, **changes), point=(knob, value))
