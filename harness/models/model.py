"""The model client. Importing it loads dspy."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from types import SimpleNamespace
from typing import Any, TypeVar

from dspy.clients.lm import LM
from dspy.dsp.utils.settings import settings as dspy_settings
from dspy.lm15 import Config, Message, Request, Response
from dspy.predict.predict import Predict
from dspy.primitives.module import Module
from dspy.utils.exceptions import AdapterParseError, LMUnexpectedError

from dev_splits.files import digest
from harness.cache import Cache
from harness.models import wire
from harness.models.catalogue import look_up
from harness.models.completion import Completion, Image
from harness.models.endpoint import Endpoint
from harness.models.keyed_lock import KeyedLock
from harness.models.meter import Meter
from harness.models.replies import Malformed, Reply, parse_reply, repair_request, reply_format
from harness.models.secrets import safe_message
from harness.models.settings import ModelSettings
from harness.tab import charge

Result = TypeVar("Result")

REPAIRS = 2
REPLY_TOKENS = 16_000  # room for a reasoning model
UNLISTED_REPLY_TOKENS = 4_096  # a local server counts the limit against a small context


class Model:
    """Cached, metered calls to one model. Safe across threads.

    A call may raise RunError (an outage or an unusable reply), Overrun (the context is full),
    Paused (the ceiling) or SkillratchetError (a wrong key, no quota, no such model).
    """

    def __init__(self, settings: ModelSettings, cache: Cache, meter: Meter | None = None) -> None:
        self.settings = settings
        self.name = settings.name
        self.cache = cache
        self.meter = meter or Meter(cache)
        self.endpoint = Endpoint(settings, self.meter)
        self.price = self.endpoint.price
        facts = look_up(self.name).facts
        self.max_tokens: int = settings.max_tokens or min(
            facts.get("max_output_tokens") or UNLISTED_REPLY_TOKENS, REPLY_TOKENS
        )
        self.sees = bool(_stated(settings.vision, facts.get("supports_vision")))
        self.native_tools = _stated(settings.native_tools, facts.get("supports_function_calling"))
        self.identity = digest(
            self.name, self.endpoint.address, settings.temperature, self.max_tokens
        )
        self._turn = KeyedLock()

    def complete(
        self,
        prompt: str,
        *,
        stage: str,
        system: str = "",
        repeat: int = 0,
        images: Sequence[Image] = (),
        logprobs: int = 0,
        max_tokens: int | None = None,
    ) -> Completion:
        """A plain completion. An empty one is an error, and is not kept."""
        config = Config(max_tokens=max_tokens, logprobs=logprobs or None)
        request = Request(
            self.name, (wire.user_message(prompt, images),), system or None, (), config
        )
        return self.exchange(request, wire.completion_of, stage, repeat)

    def ask(
        self,
        prompt: str,
        reply_type: type[Reply],
        *,
        stage: str,
        system: str = "",
        repeat: int = 0,
        images: Sequence[Image] = (),
    ) -> Reply:
        """A reply that has passed the type's validation."""
        request = Request(
            self.name,
            (wire.user_message(prompt, images),),
            f"{system}\n\n{reply_format(reply_type)}".lstrip(),
            config=Config(response_format=wire.schema_format(reply_type)),
        )

        def read(response: Response) -> Reply:
            return parse_reply(wire.text_of(wire.whole(response)), reply_type)

        return self.exchange(request, read, stage, repeat)

    def predict(self, program: Any, *, stage: str, repeat: int = 0, **inputs: Any) -> Any:
        """Run a dspy signature or module, and return its Prediction."""
        requests = []

        def complete(request: Request) -> Response:
            requests.append(request)
            return self.exchange(request, wire.whole, stage, repeat)

        module = program if isinstance(program, Module) else Predict(program)
        engine = SimpleNamespace(complete=complete)
        lm = LM("skillratchet/metered", engine=engine, cache=False, num_retries=0)
        try:
            with dspy_settings.context(lm=lm, disable_history=True, trace=None):
                return module(**inputs)
        except LMUnexpectedError as wrapped:  # dspy wraps whatever `complete` raises
            raise (wrapped.__cause__ or wrapped) from None
        except AdapterParseError as error:
            for request in requests:
                self.cache.put("call", self._key(self._with_defaults(request), repeat), "")
            raise Malformed(
                f"{self.name} gave no usable reply: {safe_message(str(error))}"
            ) from None

    def exchange(
        self, request: Request, read: Callable[[Response], Result], stage: str, repeat: int
    ) -> Result:
        """One turn, paid for once. Where `read` raises Malformed, the model is asked to repair."""
        request = self._with_defaults(request)
        key = self._key(request, repeat)
        with self._turn(key):  # an identical call waits here, then finds the reply stored
            if stored := self.cache.get("call", key):
                with suppress(Malformed):  # a validator may have become stricter
                    response = wire.load_response(stored)
                    result = read(response)
                    charge(self.endpoint.spend(response.usage))
                    return result
            for _ in range(1 + REPAIRS):
                response = self.endpoint.send(request, stage)
                try:
                    result = read(response)
                except Malformed as error:
                    problem = error
                    request = _with_repair(request, response, error)
                else:
                    self.cache.put("call", key, wire.dump_response(response))
                    return result
        raise Malformed(f"{self.name} gave no usable reply in {1 + REPAIRS} tries: {problem}")

    def _with_defaults(self, request: Request) -> Request:
        config = request.config
        config = replace(
            config,
            max_tokens=config.max_tokens or self.max_tokens,
            temperature=_stated(config.temperature, self.settings.temperature),
        )
        return replace(request, config=config)

    def _key(self, request: Request, repeat: int) -> str:
        return digest(self.identity, wire.request_text(request), repeat)


def _stated(value: Result | None, otherwise: Result | None) -> Result | None:
    return otherwise if value is None else value


def _with_repair(request: Request, response: Response, problem: Malformed) -> Request:
    """Tool calls are quoted as text, since a real one would need a result to follow it."""
    calls = [f"[called {call.name} with {call.input!a}]" for call in response.tool_calls]
    said = "\n".join([wire.text_of(response), *calls]).strip() or "[no reply]"
    added = (Message.assistant(said), Message.user(repair_request(problem)))
    return replace(request, messages=(*request.messages, *added))
