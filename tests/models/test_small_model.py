"""The wire against a real llama.cpp server."""

from typing import Literal

import pytest
from pydantic import BaseModel

from dev_splits.errors import Overrun
from harness.cache import Cache
from harness.models.model import Model
from harness.models.settings import ModelSettings
from tests.support.small_model import small_model  # noqa: F401


class Verdict(BaseModel):
    verdict: Literal["yes", "no"]


@pytest.fixture
def model(small_model):  # noqa: F811
    return Model(ModelSettings("openai/small", small_model, temperature=0, max_tokens=64), Cache())


def test_schema_logprobs_and_usage(model):
    assert model.ask("Is water wet?", Verdict, stage="s").verdict in ("yes", "no")
    completion = model.complete("Count to ten.", stage="s", logprobs=20, max_tokens=2)
    assert completion.truncated
    assert len(completion.tokens[0].top) == 20
    assert model.meter.total().input_tokens > 0


def test_an_overflow_is_an_overrun(model):
    with pytest.raises(Overrun):
        model.complete("word " * 20_000, stage="s")
