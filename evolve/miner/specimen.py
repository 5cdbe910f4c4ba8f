"""One scored pool, observed once: all that mining needs of it whatever the library."""

import sys
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from dev_splits.tasks import Task
from evolve.miner import signals
from evolve.miner.rule import SIGNALS, Rule, Verdict
from harness.case import Case, blind, labels
from harness.record import Finding
from harness.values import canonical

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]
Trait = tuple[str, str]  # a signal's name, and one thing that it saw


@dataclass(frozen=True, eq=False)
class Specimen:
    case: Case
    labels: list[str]
    scores: Floats  # by rollout; NaN where unscored
    words: frozenset[str]  # of the task
    traits: dict[Trait, int]  # each one's row in `holds`
    holds: NDArray[np.bool_]  # trait by rollout
    figures: dict[str, str]  # the answers that are a single number
    right: tuple[str, ...]  # answers known to be right

    def worth(self, answer: str) -> float:
        """What a corrected answer would score, judged by the answers known to be right."""
        if (number := signals.figure(answer)) is None:
            return float(canonical(answer) in map(canonical, self.right))
        return float(any(signals.close(number, right) for right in self._right_figures))

    @cached_property
    def _right_figures(self) -> list[float]:
        return [figure for figure in map(signals.figure, self.right) if figure is not None]

    def marks(self, rule: Rule) -> bool:
        return (rule.signal, rule.trait) in self.traits and (
            not rule.when or rule.when in self.words
        )

    def findings(self, rule: Rule, skill: str) -> list[Finding]:
        """What the rule's check would print here."""
        if not self.marks(rule):
            return []
        row = self.traits[rule.signal, rule.trait]
        marked = [label for label, held in zip(self.labels, self.holds[row], strict=True) if held]
        fixes: dict[str, str | None] = dict.fromkeys(marked)
        if factor := rule.factor:
            fixes = {x: fix for x in marked if (fix := self.scaled(x, factor))}
        return [_finding(skill, label, rule.verdict, fix) for label, fix in fixes.items()]

    def scaled(self, label: str, factor: str) -> str | None:
        return signals.scaled(self.figures.get(label, ""), factor)


def observe(task: Task, seed: int) -> Specimen:
    """Traits come from the blinded case alone. The task gives only what is right and wrong."""
    case = blind(task, seed)
    tree = case.tree()
    pool = signals.Pool(tree, tree.__getitem__)
    scores = {label: task.rollouts[index].score for label, index in labels(task, seed).items()}
    seen = [
        {(name, trait) for name, signal in SIGNALS.items() for trait in signal(pool, label)}
        if label in pool.labels
        else set()  # it left no file, so a check does not see it either
        for label in scores
    ]
    traits = {_shared(trait): row for row, trait in enumerate(sorted(set().union(*seen)))}
    holds = np.zeros((len(traits), len(scores)), dtype=bool)
    for column, own in enumerate(seen):
        holds[[traits[trait] for trait in own], column] = True
    right = [task.reference, *(pool.answers[x] for x in pool.labels if scores[x] == 1)]
    return Specimen(
        case=case,
        labels=list(scores),
        scores=np.array(list(scores.values()), dtype=float),
        words=frozenset(map(sys.intern, signals.words(pool.task))),
        traits=traits,
        holds=holds,
        figures={label: pool.answers[label] for label in pool.figures},
        right=tuple(dict.fromkeys(filter(None, right))),
    )


@lru_cache(maxsize=4096)
def _finding(skill: str, label: str, verdict: Verdict, fix: str | None) -> Finding:
    return Finding(skill=skill, rollout=label, verdict=verdict, fix=fix)


@lru_cache(maxsize=65_536)
def _shared(trait: Trait) -> Trait:
    """One copy of each common trait, however many pools have it."""
    return trait
