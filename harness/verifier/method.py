"""LLM-as-a-Verifier as a Method."""

import random
from dataclasses import dataclass
from functools import cache, cached_property, partial
from math import comb
from typing import TYPE_CHECKING, ClassVar

from dev_splits.files import digest
from harness.case import Case
from harness.claims import align
from harness.protocol.estimate import BYTES_PER_TOKEN, Estimate
from harness.record import Bout, Record
from harness.verifier.dossier import Dossier
from harness.verifier.questions import ANALYSIS_CHARS, PROMPTS, Question, pair_question
from harness.verifier.referee import BOTH_SLOTS, Referee
from harness.verifier.scale import Scale
from harness.verifier.scoring import Ask, score
from harness.verifier.settings import VerifierSettings, judging_skills
from harness.verifier.tournament import leaders, pivot_pairs, tournament, win_rates
from skills_library.library import Library

if TYPE_CHECKING:
    from harness.models.model import Model

NAME = "llm-verifier"
SAMPLED = "The model gave no logprobs for some scores, so the letters it wrote were averaged."
_RULES_VERSION = 1  # raise it when anything but a template changes calls or records


@dataclass(frozen=True)
class LlmVerifier:
    model: "Model"
    settings: VerifierSettings
    deterministic: ClassVar[bool] = False

    @cached_property
    def identity(self) -> str:
        model = (self.model.identity, self.model.sees)
        return digest(NAME, _RULES_VERSION, PROMPTS.digest, self.settings, model)

    def __call__(self, case: Case, library: Library, repeat: int = 0) -> Record:
        dossier = Dossier(case, sees=self.model.sees)
        labels = _entrants(dossier, self.settings)
        claims = align(case).claims
        if len(labels) == 1:
            ranking = dossier.for_all({labels[0]: 0.5})
            return Record(method=NAME, base=labels[0], claims=claims, ranking=ranking)
        skills = judging_skills(case, library)
        criteria, scale = self.settings.criteria_with(skills), Scale(self.settings.granularity)

        @cache
        def questions(first: str, second: str) -> list[Question]:
            return [pair_question(dossier, first, second, text, scale) for text in criteria]

        referee = Referee(
            questions, lambda ask: score(self.model, Ask(ask.question, (repeat, ask.draw)), NAME)
        )
        bouts = self._play(labels, referee, random.Random(f"{case.digest} {repeat}"))
        rates = win_rates(bouts)
        return Record(
            method=f"{NAME} (sampled scores)" if referee.sampled else NAME,
            base=leaders(labels, rates, 1)[0],
            claims=claims,
            ranking=dossier.for_all(rates),
            bouts=tuple(bouts),
            skills_used=tuple(skill.name for skill in skills),
            notes=(SAMPLED, *dossier.notes) if referee.sampled else dossier.notes,
        )

    def _play(self, labels: list[str], referee: Referee, rng: random.Random) -> list[Bout]:
        """Judge each pair once in each slot, then repeat what could still change the winner."""
        most, pivots = self.settings.repeats, self.settings.pivots
        if self.settings.exact_schedule:
            return tournament(labels, pivots, rng, partial(referee.afresh, repeats=most))
        fewest = min(most, BOTH_SLOTS)
        bouts = tournament(labels, pivots, rng, partial(referee.up_to, repeats=fewest))
        pairs = [(bout.first, bout.second) for bout in bouts]
        for repeats in range(fewest + BOTH_SLOTS, most + BOTH_SLOTS, BOTH_SLOTS):
            contenders = set(leaders(labels, win_rates(bouts), pivots + 1))
            open_pairs = [p for p in pairs if contenders >= set(p) and not referee.is_settled(p)]
            referee.up_to(open_pairs, min(repeats, most))
            bouts = referee.up_to(pairs, fewest)
        return bouts


def estimate(case: Case, library: Library, settings: VerifierSettings) -> Estimate:
    """If no pair meets twice and none of the contenders' pairs settles early."""
    dossier = Dossier(case)
    labels = _entrants(dossier, settings)
    if len(labels) < 2:
        return Estimate()
    pairs = len(labels) + len(pivot_pairs(labels, labels[: settings.pivots]))
    repeats = pairs * settings.repeats
    if not settings.exact_schedule:
        fewest, contenders = min(settings.repeats, BOTH_SLOTS), settings.pivots + 1
        pairs = min(pairs, comb(len(labels), 2))
        repeats = pairs * fewest + min(pairs, comb(contenders, 2)) * (settings.repeats - fewest)
    sizes = [
        len(pair_question(dossier, label, label, text, Scale(settings.granularity)).text.encode())
        for text in settings.criteria_with(judging_skills(case, library))
        for label in labels
    ]
    calls = repeats * len(sizes) // len(labels)
    read, written = sum(sizes) // len(sizes), ANALYSIS_CHARS // 2
    return Estimate(calls, calls * read // BYTES_PER_TOKEN, calls * written // BYTES_PER_TOKEN)


def _entrants(dossier: Dossier, settings: VerifierSettings) -> list[str]:
    """Identical rollouts enter once. The commonest come first, and so win a tie."""
    if settings.exact_schedule:
        return [attempt.label for attempt in dossier.case.attempts]
    return sorted(dossier.twins, key=lambda label: -len(dossier.twins[label]))
