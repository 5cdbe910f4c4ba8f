"""A scripted judge for LLM-as-a-Verifier, and pools for it to judge."""

import json
import math
import re
from string import ascii_uppercase

from dev_splits.tasks import Rollout, Task
from tests.support.model_server import Say


def sections(seen):
    """The prompt's sections by title."""
    parts = re.split(
        r"^# (First attempt|Second attempt|Criterion|Steps so far)\n", seen.text, flags=re.M
    )
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def letter_chances(score, granularity=20):
    """Logprobs of the two letters on either side of a score, whose expectation is that score."""
    place = (1 - min(max(score, 0), 1)) * (granularity - 1)
    upper = min(int(place), granularity - 2)
    chances = {ascii_uppercase[upper]: upper + 1 - place, ascii_uppercase[upper + 1]: place - upper}
    return {letter: math.log(chance) for letter, chance in chances.items() if chance > 0}


def scored(granularity=20, logprobs=True, **scores):
    """A reply that gives each field its score, and states the likeliest letter."""
    tokens = [('{"analysis": "Seen."', {})]
    for field, score in scores.items():
        top = letter_chances(score, granularity)
        tokens += [(f', {json.dumps(field)}: "', {}), (max(top, key=top.get), top), ('"', {})]
    tokens.append(("}", {}))
    return Say("".join(text for text, _ in tokens), logprobs=tokens if logprobs else None)


def judge(worth, logprobs=True):
    """A script that scores each attempt by `worth(its text, the criterion)`."""

    def script(seen):
        shown = sections(seen)
        granularity = ascii_uppercase.index(re.search(r"from A to (\w)", seen.system)[1]) + 1
        first, second = (
            worth(shown[f"{n} attempt"], shown["Criterion"]) for n in ("First", "Second")
        )
        return scored(granularity, logprobs, first=first, second=second)

    return script


def stated_worth(text, criterion):
    """For answers such as "worth 0.3"."""
    return float(re.search(r"worth ([\d.]+)", text)[1])


def pool(*answers, key="t", right=None):
    rollouts = tuple(Rollout(answer, score=float(answer == right)) for answer in answers)
    return Task(key, f"Question {key}?", reference=right, rollouts=rollouts)
