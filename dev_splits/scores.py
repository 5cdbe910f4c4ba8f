"""Scores as people and tools spell them, read as numbers from 0 to 1."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from dev_splits.errors import BadInput

RIGHT = ("true", "t", "yes", "y", "pass", "passed", "correct", "c", "right", "success", "✓", "✔")
WRONG = ("false", "f", "no", "n", "fail", "failed", "incorrect", "i", "wrong", "failure", "✗", "✘")
WORDS = dict.fromkeys(RIGHT, 1.0) | dict.fromkeys(WRONG, 0.0) | {"partial": 0.5}
NUMBER = r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?"
SCORE = re.compile(rf"(?P<points>{NUMBER})\s*(?:(?P<percent>%)|/\s*(?P<out_of>{NUMBER}))?")


@dataclass(frozen=True)
class Scale:
    """What the scores of one file mean."""

    maximum: float = 1.0  # of bare numbers
    letter_p: float | None = None  # pass beside F, partial beside C or I

    @classmethod
    def of(cls, scores: Iterable[object], maximum: float = 1.0) -> Self:
        if not 0 < maximum < math.inf:
            raise BadInput(f"--score-max must be above 0, not {maximum}")
        words = {score.strip().casefold() for score in scores if isinstance(score, str)}
        passes, partial = "f" in words, bool(words & {"c", "i"})
        return cls(maximum, None if passes == partial else 1.0 if passes else 0.5)

    def read(self, score: object) -> float | None:
        """None where the score is left out."""
        text = "" if score is None else str(score).strip().casefold()
        if not text:
            return None
        if text in WORDS:
            return WORDS[text]
        if text == "p":
            if self.letter_p is None:
                raise BadInput("the score 'P' could be pass or partial; write the word")
            return self.letter_p
        match = SCORE.fullmatch(text)
        if not match:
            raise BadInput(
                f"the score {score!r:.60} is not a number, a percentage or a word such as pass "
                "or fail; leave it empty if the rollout is unscored"
            )
        points = _number(match["points"])
        out_of = 100 if match["percent"] else _number(match["out_of"] or str(self.maximum))
        if not 0 <= points <= out_of or not 0 < out_of < math.inf:
            bare = points > 0 and match.lastgroup == "points"
            fix = ", so the scale is ambiguous; give the top score with --score-max" if bare else ""
            raise BadInput(f"the score {score!r:.60} is not between 0 and {out_of:g}{fix}")
        return points / out_of


def _number(text: str) -> float:
    return float(text.replace(",", "."))
