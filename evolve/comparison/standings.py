"""All the trials of a comparison, and the result that they add up to."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from statistics import fmean

from dev_splits.errors import SkillratchetError
from dev_splits.split import clusters
from dev_splits.tasks import Task
from evolve.comparison.hindsight import BEST_SYSTEM, ORACLE, best_system
from evolve.comparison.result import Calibration, Comparison
from evolve.comparison.tables import Tables
from evolve.comparison.trials import Arena, Trials
from evolve.pool_runner import score_of
from harness.verifier.dossier import IN_PART
from harness.verifier.method import SAMPLED

POOL = "pool"  # the sweep over pool sizes


def _single(task: Task) -> float:
    return fmean(map(score_of, task.rollouts))


def _oracle(task: Task) -> float:
    return max(map(score_of, task.rollouts))


def _of_system(system: str) -> Callable[[Task], float]:
    return lambda task: fmean(score_of(r) for r in task.rollouts if r.system == system)


class Standings:
    def __init__(self, arena: Arena, tasks: Sequence[Task], held_out: Collection[str]) -> None:
        """`tasks` are all of them, those with no scored rollout too."""
        self._arena, self._tasks, self._held_out = arena, tasks, set(held_out)
        self.methods: dict[str, Trials] = {"single": arena.computed(_single)}
        self._sweeps: dict[str, dict[int, Trials]] = {}
        self._by_size: dict[str, dict[int, Trials]] = {}
        self._complete = {task.id for task in arena.tasks}

    def add(self, name: str, trials: Trials, point: tuple[str, int] | None = None) -> None:
        """A method's trials, or those of one point in a sweep."""
        self._complete &= trials.keys()
        if point is None:
            self.methods[name] = trials
        elif point[0] == POOL:
            self._by_size.setdefault(name, {})[point[1]] = trials
        else:
            self._sweeps.setdefault(point[0], {})[point[1]] = trials

    def comparison(
        self,
        data: str,
        player: str | None,
        library: str,
        calibration: Calibration | None,
        notes: Sequence[str],
    ) -> Comparison:
        arena, groups = self._arena, clusters(self._tasks)
        shared = [task for task in arena.tasks if task.id in self._complete]
        if not shared:
            raise SkillratchetError("no task has a score for every method")
        tables = Tables(shared, groups, self._held_out, self.methods)
        rows = {name: tables.row(trials) for name, trials in self.methods.items()}
        if system := best_system(shared):
            own = replace(arena, tasks=shared).computed(_of_system(system))
            rows[BEST_SYSTEM] = tables.row(own, hindsight=True)
            notes = [*notes, f"{BEST_SYSTEM} is {system}, picked on these very tasks."]
        rows[ORACLE] = tables.row(arena.computed(_oracle), hindsight=True)
        largest = max(len(task.rollouts) for task in arena.tasks)
        oracle = {n: arena.computed(_oracle, n) for own in self._by_size.values() for n in own}
        return Comparison(
            data=data,
            player=player,
            library=library,
            seeds=tuple(arena.seeds),
            tasks=len(shared),
            groups=len({groups[task.id] for task in shared}),
            left_out=len(arena.tasks) - len(shared),
            unscored=len(self._tasks) - len(arena.tasks),
            errors=arena.errors,
            methods=rows,
            bands=tables.bands,
            agreement=tables.agreement(arena.seeds[0]),
            pool_sizes={
                name: {size: tables.score(trials) for size, trials in own.items()}
                | {largest: rows[name].score.value}
                for name, own in (self._by_size | {ORACLE: oracle}).items()
            },
            sweeps={
                knob: {value: tables.row(trials) for value, trials in own.items()}
                for knob, own in self._sweeps.items()
            },
            calibration=calibration,
            notes=(*notes, *self._caveats()),
        )

    def _caveats(self) -> list[str]:
        """What records say of themselves, by method."""
        caveats = []
        for name, trials in self.methods.items():
            records = [own[0].record for own in trials.values() if own[0].record]
            counts = {
                "averaged sampled scores, for want of logprobs,": (
                    SAMPLED in record.notes for record in records
                ),
                "saw only part of the files": (
                    any(note.startswith(IN_PART) for note in record.notes) for record in records
                ),
                "had a check fail": (bool(record.check_errors) for record in records),
            }
            caveats += [
                f"{name} {what} on {count} of {len(records)} tasks."
                for what, flags in counts.items()
                if (count := sum(flags))
            ]
        return caveats
