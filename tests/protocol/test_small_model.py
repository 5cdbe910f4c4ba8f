"""The protocol against a real server. Its model is far too weak for its answers to matter."""

from dev_splits.errors import Overrun, RunError
from harness.agents.tool_loop import ToolLoop
from harness.cache import Cache
from harness.method import delivered
from harness.models.model import Model
from harness.models.settings import ModelSettings
from harness.record import Record
from tests.support.protocol import pool
from tests.support.small_model import small_model  # noqa: F401

# One role at a time: two long prompts at once would swamp a small machine.
CASES = [pool("12", "13"), pool("12", "14"), pool("12", "12")]


def test_tasks_end_in_valid_records_or_named_errors(small_model, verify):  # noqa: F811
    settings = ModelSettings(
        "openai/small", small_model, max_tokens=24, temperature=0, native_tools=False
    )
    model = Model(settings, Cache())
    for case in CASES:
        try:
            record = verify(ToolLoop(model, max_steps=0), case, layout="resolver-only")
        except (RunError, Overrun) as error:
            assert "openai/small" in str(error)
        else:
            assert Record.model_validate_json(record.model_dump_json()) == record
            assert delivered(case, record)
    assert model.meter.total().output_tokens > 0
