"""What dspy knows about a model, read from the table that it ships with."""

import os
from dataclasses import dataclass, field
from functools import cache
from typing import Any


@dataclass(frozen=True)
class Entry:
    provider: str | None = None  # None where dspy has no route of its own
    facts: dict[str, Any] = field(default_factory=dict)


@cache
def look_up(name: str) -> Entry:
    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "true"  # or dspy downloads a newer table
    from dspy.clients.backend_selection import resolve
    from dspy.clients.lm import LM
    from dspy.clients.model_metadata import model_info
    from dspy.lm15 import LM15Error

    try:
        route = resolve(LM(name))
    except (LM15Error, ValueError):
        provider, _, model = name.partition("/")
        return Entry(None, model_info(provider, model))
    return Entry(route.provider, model_info(route.provider, route.model))
