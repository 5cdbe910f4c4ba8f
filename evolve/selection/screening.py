"""Screening: many candidates share the runs, and the best guess follows the evidence."""

from itertools import cycle, islice
from typing import NamedTuple

import numpy as np

from dev_splits.tasks import Task
from evolve.ledger import Ledger, Request
from evolve.lineage import Evidence
from evolve.package import Failure
from evolve.selection.appraisal import appraise, is_worse
from evolve.selection.beliefs import LIFT, Flags, Floats
from evolve.selection.choice import choose, credited
from evolve.selection.design import plan_runs, undecided, worth
from evolve.selection.dev import Dev, paired
from evolve.selection.docket import Entry
from evolve.selection.power import Prospect
from evolve.selection.trials import Trials
from skills_library.library import Library

WAVES = 8  # batches in a round, each planned from the ones before
RUNS_PER_TASK = 12  # of the whole budget; a small budget screens on fewer tasks
RUNS_PER_REPEAT = 12  # of a round; a few repeats tell whether the runner is deterministic
LEAST_TASKS = 4
CARRIED_OVER = 10  # undecided candidates that stay for the next round
STILL_PLAUSIBLE, CERTAIN = 0.15, 0.999  # chances of a general gain


class _Effort(NamedTuple):
    runs_per_pair: int  # the most in a round, for each candidate and task
    runs_per_check: int  # of a round, for each task on which versions are compared


NOISY, STEADY = _Effort(6, 16), _Effort(1, 4)


class Screening:
    def __init__(self, dev: Dev, trials: Trials, ledger: Ledger, rng: np.random.Generator) -> None:
        self._dev, self._trials, self._ledger, self._rng = dev, trials, ledger, rng
        self._guess: list[int] = []
        self._barred: dict[Entry, str] = {}
        self._offered: set[str] = set()
        self.runs_per_task = 0.0

    @property
    def guess(self) -> list[Entry]:
        return [self._trials.entries[member] for member in self._guess]

    @property
    def library(self) -> Library:
        return self._trials.library(self._guess)

    def run(self, opened: list[Task], wanted: int, runs: int) -> list[Failure]:
        """Run the start on tasks new to screening, and the guess on those likeliest to fail."""
        trials = self._trials
        room = max(LEAST_TASKS, self._ledger.budget // RUNS_PER_TASK) - len(trials.tasks)
        unseen = [task for task in opened if task.id not in self._offered]
        new = self._admit(unseen[: max(0, min(room, runs // 2))])
        again = islice(cycle(new), min(trials.doubts, runs // RUNS_PER_REPEAT))
        trials.draw([(task, []) for task in again], "Baseline")
        draws = np.log(self._promise() + 1e-9) + self._rng.gumbel(size=len(trials.tasks))
        likely = np.argsort(-draws)[:wanted].tolist()
        tasks = sorted({*likely, *trials.known(self._guess)})
        outcomes = trials.first([(task, self._guess) for task in tasks], "Run")
        return [
            Failure(trials.tasks[task], outcome)
            for task, outcome in zip(tasks, outcomes, strict=True)
            if outcome and outcome.score < 1
        ]

    def promise(self) -> dict[str, float]:
        ids = (task.id for task in self._trials.tasks)
        return dict(zip(ids, self._promise().tolist(), strict=True))

    def screen(self, new: list[Entry], runs: int) -> Evidence | None:
        """Spend up to this many runs on the candidates. Evidence comes with a changed guess."""
        trials, until = self._trials, self._ledger.runs + runs
        self._enter(new)
        previous = self._guess
        checked = min(len(trials.tasks), max(LEAST_TASKS, runs // self._effort.runs_per_check))
        until -= 2 * checked - sum(task < checked for task in trials.known(previous))
        for waves in range(WAVES, 0, -1):
            self._wave((until - self._ledger.runs) // waves)
        evidence = self._check(previous, checked)
        appraise(self._dev, trials, self._guess, self._barred)
        return evidence

    def learn(self, tasks: list[Task], repeats: int) -> None:
        """Take in the runs of the look that passed the gate."""
        new = self._admit(tasks)
        again: list[tuple[int, list[int]]] = [(task, []) for task in [*new] * (repeats - 1)]
        self._trials.draw(again + [(task, self._guess) for task in new] * repeats, "Gate")

    def prospect(self) -> Prospect:
        """What the guess should show against the start."""
        effects = self._trials.effects
        expected, _ = credited(effects.beliefs, effects.shown)
        base, level = expected.base, expected.scores(self._guess)
        noise = 0.0 if self._trials.steady else 2 * np.mean(base * (1 - base)) / effects.sharpness
        return Prospect(
            float(np.mean(level - base)), float(np.mean((level - base) ** 2)), float(noise)
        )

    @property
    def _effort(self) -> _Effort:
        return STEADY if self._trials.steady else NOISY

    def _admit(self, tasks: list[Task]) -> range:
        """Start screening on these tasks, less any that the start cannot be scored on."""
        self._offered.update(task.id for task in tasks)
        start = self._trials.library([])
        outcomes = self._ledger.run([Request(task, start) for task in tasks], "Baseline")
        new = self._trials.add_tasks([t for t, ran in zip(tasks, outcomes, strict=True) if ran])
        self._trials.first([(task, []) for task in new], "Baseline")
        return new

    def _level(self) -> Floats:
        return self._trials.effects.beliefs.seen.scores(self._guess)

    def _promise(self) -> Floats:
        """Highest for tasks that still fail, though some candidate has been seen to move them."""
        return (1 - self._level()) ** 3 * self._trials.effects.mobility**2

    def _enter(self, new: list[Entry]) -> None:
        """Make way for new candidates, and try each alone once to see that it can run at all."""
        trials, beliefs = self._trials, self._trials.effects.beliefs
        plausible = self._undecided() & (beliefs.real[LIFT] > STILL_PLAUSIBLE)
        upside = beliefs.general.alone()[LIFT] @ (1 - self._level())
        carried = sorted(np.flatnonzero(plausible).tolist(), key=lambda entry: -upside[entry])
        kept = [*self._guess, *carried[:CARRIED_OVER]]
        trials.replace_entries(kept, new)
        self._guess = list(range(len(self._guess)))
        suspects = {}
        for index, entry in enumerate(new, len(kept)):
            if index in (members := trials.feasible([index, *self._guess])):
                suspects[entry] = int(trials.effects.shown[index].argmax()), members
            else:
                self._barred[entry] = "size: the library has no room for it"
        if suspects:
            outcomes = trials.probe(list(suspects.values()), (0, self._guess), "Screen")
            for entry, outcome in zip(suspects, outcomes, strict=True):
                if outcome is None:
                    self._barred[entry] = f"its runs end in errors: {self._ledger.last_error}"

    def _undecided(self) -> Flags:
        allowed = np.array([entry not in self._barred for entry in self._trials.entries], bool)
        return np.asarray(undecided(self._trials.effects.beliefs, self._guess) & allowed)

    def _wave(self, runs: int) -> None:
        """One batch, and a new guess. Few candidates, or none in doubt, need fewer runs."""
        trials, live, guess = self._trials, self._undecided(), self._guess
        beliefs, shown = trials.effects.beliefs, trials.effects.shown
        real = beliefs.real[LIFT]
        pairs = (live.sum() + len(guess)) * len(trials.tasks)
        runs = min(runs, -(-pairs * self._effort.runs_per_pair // WAVES))
        if runs > 0 and (live.any() or (real[guess] < CERTAIN).any()):
            worths = worth(beliefs, shown, guess, trials.steady)
            planned = plan_runs(worths, real, live, guess, runs, self._rng)
            trials.draw([(task, trials.feasible(wanted)) for task, wanted in planned], "Screen")
            self.runs_per_task += runs / len(trials.tasks)
        self._choose()

    def _choose(self) -> None:
        trials, beliefs = self._trials, self._trials.effects.beliefs
        expected, worthy = credited(beliefs, trials.effects.shown)
        options = [
            c for c in np.flatnonzero(worthy).tolist() if trials.entries[c] not in self._barred
        ]
        self._guess = choose(expected, options, self._guess, trials.feasible)

    def _check(self, previous: list[int], count: int) -> Evidence | None:
        """Compare the guess with the previous one as wholes, since skills can conflict."""
        trials = self._trials
        while self.library != trials.library(previous):
            old, new = (
                trials.first([(task, members) for task in range(count)], "Compare")
                for members in (previous, self._guess)
            )
            differences = paired(trials.tasks[:count], old, new)
            exact = trials.steady and count == len(trials.tasks)
            growth = self.library.tokens - trials.library(previous).tokens
            if differences and not is_worse(list(differences.values()), exact, growth):
                return self._dev.evidence(differences, growth)
            newcomers = [member for member in self._guess if member not in previous]
            if not differences or not newcomers:
                break
            self._barred[trials.entries[newcomers[0]]] = "the library as a whole did worse with it"
            self._choose()
        self._guess = previous
        return None
