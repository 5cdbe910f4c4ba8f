"""How an evolved skill stands to library B, judged by shared words and with no model."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from skills_library.library import Library
from skills_library.skill import Skill

RESTATES, SHARPENS = 0.6, 0.25  # the least overlap for each
_STEM = re.compile(r"([^\W\d_]{4,5})[^\W\d_]*")
_FILLER = """about after also another before being between both could does each either every from
have into itself more most must only other over same should some such than that their them then
there these they this those under very were what when where whether which while whose will with
would your answer check doubt prefer rollout script skill task"""


@dataclass(frozen=True)
class Kin:
    kind: Literal["restating", "sharpening", "new"]
    nearest: str | None  # the skill of B that it restates or sharpens
    overlap: float


def kinship(skill: Skill, human: Library) -> Kin:
    """A rewrite under the same name, or a check that B's skill lacks, at least sharpens it."""
    if skill.name in human:
        return Kin("sharpening", skill.name, _overlap(skill, human[skill.name]))
    nearest = max(human, key=lambda other: _overlap(skill, other))
    overlap = _overlap(skill, nearest)
    if overlap < SHARPENS:
        return Kin("new", None, overlap)
    restates = overlap >= RESTATES and (nearest.has_check or not skill.has_check)
    return Kin("restating" if restates else "sharpening", nearest.name, overlap)


def _overlap(one: Skill, other: Skill) -> float:
    """The cosine of their sets of key words."""
    mine, theirs = (_key_words(f"{s.name} {s.description} {s.body}") for s in (one, other))
    return float(len(mine & theirs) / ((len(mine) * len(theirs)) ** 0.5 or 1))


@lru_cache(maxsize=1024)
def _key_words(text: str) -> frozenset[str]:
    """Words of four letters or more, cut to five so that most endings fall away."""
    return frozenset(_STEM.findall(text.casefold())).difference(_STEM.findall(_FILLER))
