"""Progress scores along a trajectory. Each is judged without sight of the later steps."""

import math
import re
from functools import partial
from statistics import fmean
from typing import TYPE_CHECKING

from harness.case import Case
from harness.prompting import fenced
from harness.record import Frozen
from harness.verifier.dossier import POOL_CHARS, Dossier, shortened
from harness.verifier.questions import progress_question
from harness.verifier.scale import Scale
from harness.verifier.scoring import Ask, in_warm_order, score
from harness.verifier.settings import VerifierSettings

if TYPE_CHECKING:
    from harness.models.model import Model

STAGE = "progress"
_AGENT_TURN = re.compile(r"\n\n(?=\[(?:assistant|agent)\]\n)")


class Checkpoint(Frozen):
    step: int  # from 1
    score: float  # 0 is nothing achieved, 1 is done
    sampled: bool  # whether letters were averaged, for want of logprobs


def steps_of(trajectory: str) -> list[str]:
    """The agent's turns, each with what followed it. Plain text goes by paragraph, or by line."""
    opening, *turns = _AGENT_TURN.split(trajectory)
    if turns and not opening.startswith(("[assistant]", "[agent]")):
        return [f"{opening}\n\n{turns[0]}", *turns[1:]]
    separator = "\n\n" if "\n\n" in trajectory.strip() else "\n"
    parts = [opening, *turns] if turns else trajectory.split(separator)
    return [part for part in parts if part.strip()]


def track(
    model: "Model", case: Case, label: str, settings: VerifierSettings, points: int
) -> list[Checkpoint]:
    """Scores at up to `points` evenly spaced steps, the last among them."""
    dossier, steps = Dossier(case, sees=model.sees), steps_of(case.attempt(label).trajectory)
    ends = sorted({math.ceil(len(steps) * point / points) for point in range(1, points + 1)} - {0})
    checkpoints = []
    for end in ends:  # in order, so that each finds the earlier steps in the provider's cache
        question = progress_question(dossier, _shown(steps[:end]), Scale(settings.granularity))
        asks = [Ask(question, draw) for draw in range(settings.repeats)]
        readings = [one for (one,) in in_warm_order(asks, partial(score, model, stage=STAGE))]
        mean = fmean(reading.value for reading in readings)
        sampled = any(reading.expected is None for reading in readings)
        checkpoints.append(Checkpoint(step=end, score=mean, sampled=sampled))
    return checkpoints


def _shown(steps: list[str]) -> str:
    named = {f"step {number}": step for number, step in enumerate(steps, 1)}
    return "\n".join(fenced(text, name) for name, text in shortened(named, POOL_CHARS).items())
