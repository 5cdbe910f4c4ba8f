"""Runs on open tasks with chosen candidates, each of which informs the model exactly once."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from dev_splits.tasks import Task
from evolve.ledger import Ledger, Request
from evolve.runner import Outcome
from evolve.selection.docket import Entry, fit
from evolve.selection.effects import Effects
from evolve.selection.settings import LoopSettings
from skills_library.library import Library

Trial = tuple[int, list[int]]  # a task, and the candidates that it carries
STEADY_AFTER = 30  # repeats that all agree show a runner to be deterministic


class Trials:
    """Tasks and candidates go by their places in `tasks` and `entries`, as in `effects`."""

    def __init__(
        self, start: Library, ledger: Ledger, settings: LoopSettings, deterministic: bool
    ) -> None:
        self.tasks: list[Task] = []
        self.entries: list[Entry] = []
        self.effects = Effects()
        self._carried: Counter[str] = Counter()  # by skill, in runs that say what they used
        self._fired: Counter[str] = Counter()
        self._start, self._ledger, self._room = start, ledger, settings.room(start)
        self._scores: dict[tuple[int, str], dict[int, float]] = {}  # by repeat
        self._libraries: dict[frozenset[int], Library] = {}
        self._agreed = STEADY_AFTER if deterministic else 0
        self._noisy = False

    @property
    def steady(self) -> bool:
        """Whether a repeat is no new evidence."""
        return not self._noisy and self._agreed >= STEADY_AFTER

    @property
    def doubts(self) -> int:
        """How many more repeats would settle whether the runner is deterministic."""
        return 0 if self._noisy else max(0, STEADY_AFTER - self._agreed)

    def add_tasks(self, tasks: Sequence[Task]) -> range:
        self.tasks += tasks
        self.effects.add_tasks(len(tasks))
        return range(len(self.tasks) - len(tasks), len(self.tasks))

    def replace_entries(self, kept: list[int], new: list[Entry]) -> None:
        place = {task.id: index for index, task in enumerate(self.tasks)}
        shown = np.zeros((len(new), len(self.tasks)), bool)
        for row, entry in zip(shown, new, strict=True):
            row[[place[task] for task in entry.prompted_by]] = True
        self.entries = [*(self.entries[index] for index in kept), *new]
        self._libraries.clear()
        self.effects.replace_candidates(kept, shown)
        if self.steady:
            scores = [self._scores[task, self._start.digest][0] for task in range(len(self.tasks))]
            self.effects.fix_bases(np.array(scores, np.float32))

    def library(self, members: Sequence[int]) -> Library:
        key = frozenset(members)
        if key not in self._libraries:
            self._libraries[key] = self._start.edited(*(self.entries[m].net for m in members))
        return self._libraries[key]

    def feasible(self, wanted: list[int]) -> list[int]:
        """Those that share no skill's name with an earlier one, and fit under the caps."""
        members: list[int] = []
        touched: set[str] = set()
        for candidate in wanted:
            if touched.isdisjoint(names := self.entries[candidate].names):
                members.append(candidate)
                touched |= names
        while not fit([self.entries[member] for member in members], self._room):
            members.pop()
        return members

    def fired(self, entry: Entry) -> float | None:
        """The share of a candidate's runs that used its skills, where the runner says."""
        skills = [skill.digest for skill in entry.edit.put]
        carried = sum(self._carried[skill] for skill in skills)
        return sum(self._fired[skill] for skill in skills) / carried if carried else None

    def known(self, members: list[int]) -> list[int]:
        """The tasks already run with these candidates."""
        library = self.library(members).digest
        return [task for task in range(len(self.tasks)) if (task, library) in self._scores]

    def first(self, trials: Sequence[Trial], stage: str) -> list[Outcome | None]:
        """Each trial's first draw, which is free if it has been made."""
        return self._run(trials, stage, fresh=False)

    def draw(self, trials: Sequence[Trial], stage: str) -> list[Outcome | None]:
        """A further draw of each trial, unless that could tell nothing new."""
        return self._run(trials, stage, fresh=not self.steady)

    def probe(self, suspects: Sequence[Trial], control: Trial, stage: str) -> list[Outcome | None]:
        """Trials that may end in errors, which are their own fault if the control still runs."""
        return self._run([*suspects, control], stage, fresh=True, suspects=len(suspects))[:-1]

    def _run(
        self, trials: Sequence[Trial], stage: str, *, fresh: bool, suspects: int = 0
    ) -> list[Outcome | None]:
        requests = []
        planned: Counter[tuple[int, str]] = Counter()
        for task, members in trials:
            library = self.library(members)
            key = task, library.digest
            repeat = max(self._scores.get(key, ()), default=-1) + 1 + planned[key] if fresh else 0
            planned[key] += 1
            requests.append(Request(self.tasks[task], library, repeat))
        outcomes = self._ledger.run(requests, stage, suspects=suspects)
        news = [
            (task, members, outcome.score)
            for (task, members), request, outcome in zip(trials, requests, outcomes, strict=True)
            if outcome and self._is_news(task, request, outcome)
        ]
        if news:
            tasks, bundles, scores = zip(*news, strict=True)
            carried = np.zeros((len(news), len(self.entries)), bool)
            for row, members in zip(carried, bundles, strict=True):
                row[members] = True
            self.effects.observe(np.array(tasks), carried, np.array(scores, np.float32))
        return outcomes

    def _is_news(self, task: int, request: Request, outcome: Outcome) -> bool:
        scores = self._scores.setdefault((task, request.library.digest), {})
        if request.repeat in scores:
            return False
        if scores:
            self._agreed += 1
            self._noisy |= outcome.score not in scores.values()
        scores[request.repeat] = outcome.score
        if outcome.fired is not None:
            for skill in request.library:
                self._carried[skill.digest] += 1
                self._fired[skill.digest] += skill.name in outcome.fired
        return True
