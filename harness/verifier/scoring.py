"""Putting questions to the model and reading its scores."""

from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from dev_splits.files import digest
from harness.models.replies import parse_reply
from harness.verifier.questions import Question
from harness.verifier.scale import Reading

if TYPE_CHECKING:
    from harness.models.model import Model

Result = TypeVar("Result")

TOP_LOGPROBS = 20  # the most that providers give
FAN_OUT = 8


@dataclass(frozen=True)
class Ask:
    """Two asks are one call only if both the question and the `draw` are equal."""

    question: Question
    draw: Hashable


def score(model: "Model", ask: Ask, stage: str) -> tuple[Reading, ...]:
    """A reading for each field. A reply with no readable letter is an error, and is not kept."""
    from dspy.lm15 import Config, Message, Request, Response

    from harness.models import wire

    form = ask.question.form

    def read(response: Response) -> tuple[Reading, ...]:
        completion = wire.completion_of(wire.whole(response))
        letters = dict(parse_reply(completion.text, form.reply_type))
        return tuple(form.scale.read(f, letters[f], completion.tokens or ()) for f in form.fields)

    sections = [wire.user_message(s.text, s.images) for s in ask.question.sections]
    message = Message.user(tuple(part for section in sections for part in section.parts))
    config = Config(logprobs=TOP_LOGPROBS, response_format=wire.schema_format(form.reply_type))
    request = Request(model.name, (message,), form.instructions, config=config)
    return model.exchange(request, read, stage, int(digest(ask.draw), 16))


def in_warm_order(asks: Sequence[Ask], work: Callable[[Ask], Result]) -> list[Result]:
    """Send one ask of each new prefix and let it finish, so that the others find it cached."""
    waves: dict[int, list[int]] = {}
    warm: set[Hashable] = set()
    for index, ask in enumerate(asks):
        sections = ask.question.sections
        prefixes = {sections[:length] for length in range(1, len(sections))}
        waves.setdefault(len(prefixes & warm), []).append(index)
        warm |= prefixes
    results: dict[int, Result] = {}
    context = copy_context()
    with ThreadPoolExecutor(FAN_OUT) as pool:
        for _, wave in sorted(waves.items()):
            done = pool.map(lambda index: context.copy().run(work, asks[index]), wave)
            results.update(zip(wave, done, strict=True))
    return [results[index] for index in range(len(asks))]
