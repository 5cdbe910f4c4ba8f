"""The stored result of comparing methods."""

from typing import Any

from evolve.intervals import Estimate
from harness.models.meter import Spend
from harness.record import Frozen

COMPARE_FILE = "compare.json"
REWARDS_FILE = "rewards.jsonl"


class Row(Frozen):
    """One method. A task's score is its mean over the seeds, and gains are paired by task."""

    score: Estimate
    by_seed: tuple[float, ...]
    held_out: Estimate | None  # on that side of the split alone
    gain: Estimate  # over single
    over_majority: Estimate
    tie_rate: float | None  # how often rollouts that differ share its top rank; None if unranked
    by_band: dict[str, Estimate]  # the gain, by the pool's claim entropy
    spend: Spend  # of one pass over the tasks, as if no call were cached
    hindsight: bool = False  # whether it sees the scores

    def summary(self) -> dict[str, Any]:
        return self.model_dump(mode="json") | {
            "score": self.score.value,
            "ci": [self.score.low, self.score.high],
            "gain": self.gain.value,
            "gain_ci": [self.gain.low, self.gain.high],
        }


class Agreement(Frozen):
    """How far agreement can be trusted. An answer is right if it has full marks."""

    consensus: int
    disputed: int
    consensus_wrong: float | None
    dispute_holds_right: float | None
    commonest_right: float | None


class Bin(Frozen):
    rollouts: int
    predicted: float
    observed: float


class Calibration(Frozen):
    """A logistic model of a rollout's score. It is fitted on dev and measured on held-out."""

    method: str
    dev_rollouts: int
    held_out_rollouts: int
    intercept: float
    weights: dict[str, float]
    brier: float
    brier_of_constant: float  # of always predicting dev's mean score
    calibration_error: float  # the mean gap between predicted and observed, over the bins
    bins: tuple[Bin, ...]


class Comparison(Frozen):
    format: int = 1
    data: str  # the tasks' own statement of their origin
    player: str | None
    library: str
    seeds: tuple[int, ...]
    tasks: int  # those that every method has a score for
    groups: int
    left_out: int  # those with an error in some method
    unscored: int  # those with no scored rollout
    errors: int
    methods: dict[str, Row]
    bands: dict[str, int]
    agreement: Agreement
    pool_sizes: dict[str, dict[int, float]]
    sweeps: dict[str, dict[int, Row]]
    calibration: Calibration | None
    notes: tuple[str, ...]

    def summary(self) -> dict[str, Any]:
        """The document that `--json` prints."""
        return self.model_dump(mode="json") | {
            "methods": {name: row.summary() for name, row in self.methods.items()},
            "sweeps": {
                knob: {value: row.summary() for value, row in rows.items()}
                for knob, rows in self.sweeps.items()
            },
        }
