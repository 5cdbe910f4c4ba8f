"""A few small calls that show what a model can do, for `doctor`."""

from collections.abc import Callable
from dataclasses import dataclass

from dspy.lm15 import FunctionTool, Message, Request
from pydantic import BaseModel

from dev_splits.errors import Overrun, RunError, SkillratchetError
from harness.cache import Cache
from harness.models.faults import NoAccess
from harness.models.model import Model
from harness.models.settings import ModelSettings

STAGE = "doctor"


@dataclass(frozen=True)
class Probe:
    name: str
    ok: bool
    detail: str
    fix: str = ""
    required: bool = True  # False where work goes on without it


class _Sum(BaseModel):
    total: int


def probe_model(settings: ModelSettings) -> list[Probe]:
    """Nothing further is tried on a model that cannot be reached or refuses the key."""
    try:
        model = Model(settings, Cache())
        model.complete("Say OK.", stage=STAGE, max_tokens=16)
    except NoAccess as error:
        fix = "Set the provider's key variable, such as OPENAI_API_KEY, and check its credit."
        return [Probe("key", False, str(error), fix)]
    except (SkillratchetError, RunError, Overrun) as error:
        fix = "Check --model and --api-base (it usually ends in /v1), and that the server is up."
        return [Probe("model", False, str(error), fix)]
    return [
        Probe("model", True, f"{model.name} answers"),
        Probe("key", True, "accepted, or none is needed"),
        _probe("typed replies", _replies, model, "Use a more capable model.", required=True),
        _probe("tool calls", _tools, model, "Schema-constrained actions are used instead."),
        _probe("logprobs", _logprobs, model, "LLM-as-a-Verifier samples its scores instead."),
        _probe("price", _price, model, "Give --price INPUT,OUTPUT to see and limit the cost."),
    ]


def _probe(
    name: str, attempt: Callable[[Model], str], model: Model, fix: str, required: bool = False
) -> Probe:
    try:
        return Probe(name, True, attempt(model), required=required)
    except (SkillratchetError, RunError, Overrun) as error:
        return Probe(name, False, str(error), fix, required)


def _replies(model: Model) -> str:
    model.ask("What is the total of 2 and 3?", _Sum, stage=STAGE)
    return "a reply followed its schema"


def _tools(model: Model) -> str:
    tool = FunctionTool("record", "Record a total.", _Sum.model_json_schema())
    prompt = Message.user("Call the tool `record` with the total 5.")
    request = Request(model.name, (prompt,), tools=(tool,))
    if not model.exchange(request, lambda response: response.tool_calls, STAGE, 0):
        raise RunError("it answered in prose where a tool call was asked for")
    return "it calls tools natively"


def _logprobs(model: Model) -> str:
    tokens = model.complete("Say OK.", stage=STAGE, logprobs=20, max_tokens=16).tokens
    if not tokens or not tokens[0].top:
        raise RunError("none came back")
    return f"{len(tokens[0].top)} alternatives for a token"


def _price(model: Model) -> str:
    if model.price is None:
        raise RunError("not known, so the cost is shown as unknown")
    return f"${model.price.input:g} in and ${model.price.output:g} out per million tokens"
