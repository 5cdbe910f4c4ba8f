"""Building and reading dspy's requests and responses."""

import base64
import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from dspy._vendor.lm15.serde import request_to_dict, response_from_dict, response_to_dict
from dspy.clients.call_result import response_text
from dspy.lm15 import ImagePart, Message, Request, Response, TextPart
from pydantic import BaseModel

from dev_splits.errors import RunError
from harness.models.completion import Completion, Image, Token
from harness.models.replies import Malformed, schema_of

_IMAGE_TOKENS = 50_000  # above what any provider is known to count for one image
_PREAMBLE_TOKENS = 1_000  # what a provider adds of its own, such as its text on using tools


def user_message(text: str, images: Sequence[Image] = ()) -> Message:
    shown = [
        ImagePart(media_type=image.media_type, data=base64.b64encode(image.data).decode("ascii"))
        for image in images
    ]
    return Message.user((TextPart(text), *shown))


def schema_format(reply_type: type[BaseModel]) -> dict[str, Any]:
    """Not strict, which would forbid optional fields and mappings. Replies are validated here."""
    return {"type": "json_schema", "name": "reply", "schema": schema_of(reply_type)}


def request_text(request: Request) -> str:
    return json.dumps(request_to_dict(request), ensure_ascii=False)


def most_input_tokens(request: Request) -> int:
    """An upper bound, since no token is shorter than a byte."""
    images = [part for message in request.messages for part in message.parts_of(ImagePart)]
    size = len(request_text(request).encode(errors="replace"))
    return size + _PREAMBLE_TOKENS + sum(_IMAGE_TOKENS - len(i.data or "") for i in images)


def dump_response(response: Response) -> str:
    return json.dumps(response_to_dict(response))


def load_response(text: str) -> Response:
    return response_from_dict(json.loads(text))


def text_of(response: Response) -> str:
    return response_text(response) or ""


def whole(response: Response) -> Response:
    """Refuse a reply that must not be acted on."""
    if response.finish_reason == "length":
        raise Malformed(
            "it was cut off at the limit on tokens (--max-tokens), so it has to be shorter"
        )
    if response.finish_reason == "error":
        raise Malformed("it was broken off, or a tool call's arguments were not valid JSON")
    return response


def completion_of(response: Response) -> Completion:
    tokens = tuple(
        Token(token.token, token.logprob, tuple((top.token, top.logprob) for top in token.top))
        for token in response.logprobs or ()
    )
    completion = Completion(text_of(response), response.finish_reason == "length", tokens or None)
    if completion == Completion(""):
        raise RunError("the model's reply was empty")
    return completion


def with_true_ending(response: Response) -> Response:
    """dspy mends a cut or broken tool call and calls it complete. The provider's body tells."""
    body = response.provider_data or {}
    choices = body.get("choices") or body.get("candidates") or [{}]
    endings = (
        choices[0].get("finish_reason"),  # Chat Completions
        choices[0].get("finishReason"),  # Gemini
        body.get("stop_reason"),  # Anthropic
        (body.get("incomplete_details") or {}).get("reason"),  # Responses
    )
    if set(endings) & {"length", "MAX_TOKENS", "max_tokens", "max_output_tokens"}:
        return replace(response, finish_reason="length")
    try:
        for arguments in _raw_arguments(choices[0], body):
            json.loads(arguments)
    except ValueError:
        return replace(response, finish_reason="error")
    return response


def _raw_arguments(choice: dict[str, Any], body: dict[str, Any]) -> Iterator[str]:
    calls = (choice.get("message") or {}).get("tool_calls") or []
    for call in [*(call.get("function") or {} for call in calls), *(body.get("output") or [])]:
        if call.get("arguments") and isinstance(call["arguments"], str):
            yield call["arguments"]
