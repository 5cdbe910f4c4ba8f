"""From a user's settings to a dspy LM that neither caches nor retries."""

import logging
import os
from importlib.util import find_spec
from typing import Any

from dspy.clients.backend_selection import select_backend
from dspy.clients.engines.lm15_engine import LM15Engine, timeouts_for
from dspy.clients.lm import LM
from dspy.lm15 import RouterConfig

from dev_splits.errors import BadInput
from harness.models.catalogue import look_up
from harness.models.settings import ModelSettings


def connect(settings: ModelSettings) -> tuple[LM, str | None]:
    """The LM, and its URL where an option or the environment overrides the provider's own."""
    logging.getLogger("dspy").setLevel(logging.ERROR)  # it warns of what we handle
    name, entry, url = settings.name, look_up(settings.name), settings.api_base
    options: dict[str, Any] = {"api_base": url.rstrip("/")} if url else {}
    if url and entry.provider in ("openai", None):
        # OpenAI's own models want max_completion_tokens, which other servers may ignore.
        dialect = "openai" if entry.provider and entry.facts else "hosted_vllm"
        name = f"{dialect}/{name.removeprefix('openai/')}"
        options |= {"model_type": "chat", "api_key": os.environ.get("OPENAI_API_KEY") or "none"}
    elif entry.provider is None:
        if find_spec("litellm") is None:
            raise BadInput(
                f"the provider of {name!r} is not known: write the model as openai/NAME, "
                "anthropic/NAME or gemini/NAME, give --api-base, or install dspy[litellm]"
            )
        return LM(name, cache=False, num_retries=0, timeout=settings.timeout), None
    return _with_own_engine(LM(name, **options), settings)


def _with_own_engine(lm: LM, settings: ModelSettings) -> tuple[LM, str | None]:
    """Left to pick its engine, dspy scans its price table at each call: most of a call's CPU."""
    chosen: Any = select_backend(lm)
    provider, key = chosen.resolution.provider, chosen.clients.get("api_key")
    url = chosen.clients.get("api_base") or chosen.clients.get("base_url")
    config = RouterConfig(
        api_keys={provider: key} if key else None,
        base_urls={provider: url} if url else None,
        timeouts=timeouts_for(settings.timeout),
        max_connections=settings.concurrency,
    )
    engine = LM15Engine(config, model_type=lm.model_type)
    return LM(lm.model, engine=engine, cache=False, num_retries=0), url
