"""The scale of score letters, and the expected score at a letter's place in a reply. Pure."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase

from harness.models.completion import Token

_LONE_LETTER = re.compile(r'[\s":]*([A-Za-z])[\s",}]*')  # "C", " C" and '"c', never "The"


@dataclass(frozen=True)
class Reading:
    """One score, from 0 to 1."""

    stated: float  # of the letter that the model wrote
    expected: float | None  # over the letters that it might have written, given logprobs

    @property
    def value(self) -> float:
        return self.stated if self.expected is None else self.expected


@dataclass(frozen=True)
class Scale:
    """A is worth 1 and the last letter 0. Letters, unlike numbers, are one token each."""

    granularity: int

    @property
    def letters(self) -> tuple[str, ...]:
        return tuple(ascii_uppercase[: self.granularity])

    def value(self, letter: str) -> float:
        return 1 - self.letters.index(letter) / (self.granularity - 1)

    def read(self, field: str, letter: str, tokens: Sequence[Token]) -> Reading:
        """The score in a JSON reply whose `field` holds `letter`."""
        token = _token_at(field, letter, tokens)
        return Reading(self.value(letter), self._expectation(token) if token else None)

    def _expectation(self, token: Token) -> float | None:
        """Spellings of one letter add up, and whatever is no letter of the scale is left out."""
        if not token.top:
            return None
        listed = list(token.top)
        if token.text not in dict(listed):
            listed.append((token.text, token.logprob))
        weighed = [
            (math.exp(logprob), self.value(lone[1].upper()))
            for text, logprob in listed
            if (lone := _LONE_LETTER.fullmatch(text)) and lone[1].upper() in self.letters
        ]
        mass = sum(chance for chance, _ in weighed)
        return sum(chance * value for chance, value in weighed) / mass if mass else None


def _token_at(field: str, letter: str, tokens: Sequence[Token]) -> Token | None:
    """The field's last mention counts, since reasoning may rehearse the reply before it."""
    text = "".join(token.text for token in tokens)
    mentions = list(re.finditer(rf'"{field}"\s*:\s*"\s*([A-Za-z])\s*"', text))
    if not mentions or mentions[-1][1].upper() != letter:
        return None
    end = 0
    for token in tokens:
        end += len(token.text)
        if end > mentions[-1].start(1):
            return token
    return None
