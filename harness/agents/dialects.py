"""Two ways for a model to call tools: natively, or as replies held to a schema."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from operator import or_
from typing import Annotated, Any, Generic, Literal

from dspy.lm15 import Config, FunctionTool, Message, Response, ToolChoice
from pydantic import BaseModel, Field, ValidationError, create_model

from harness.agents.tools import Tool
from harness.models import wire
from harness.models.replies import Malformed, Reply, malformed, parse_reply, reply_format, schema_of


@dataclass(frozen=True)
class Native(Generic[Reply]):
    offered: tuple[type[Tool], ...]
    reply_type: type[Reply]

    def instructions(self) -> str:
        return f"When you are done, reply and call no tool. {reply_format(self.reply_type)}"

    def declarations(self) -> tuple[FunctionTool, ...]:
        return tuple(FunctionTool(t.name, t.__doc__, _parameters(t)) for t in self.offered)

    def config(self, last: bool) -> Config:
        return Config(tool_choice=ToolChoice(mode="none") if last else None)

    def read(self, response: Response, last: bool) -> Reply | list[Tool]:
        if not response.tool_calls:
            return parse_reply(wire.text_of(response), self.reply_type)
        if last:
            raise Malformed("no more tools can be called")
        by_name = {tool.name: tool for tool in self.offered}
        if unknown := [call.name for call in response.tool_calls if call.name not in by_name]:
            raise Malformed(f"there is no tool {unknown[0]!r}, only {', '.join(by_name)}")
        try:
            return [by_name[call.name].model_validate(call.input) for call in response.tool_calls]
        except ValidationError as error:
            raise malformed(error) from None

    def turn(self, response: Response, results: Sequence[str]) -> list[Message]:
        ids = [call.id for call in response.tool_calls]
        return [response.message, Message.tool(dict(zip(ids, results, strict=True)))]


@dataclass(frozen=True)
class Actions(Generic[Reply]):
    offered: tuple[type[Tool], ...]
    reply_type: type[Reply]

    def instructions(self) -> str:
        return (
            "Take one action in each turn, and you will be sent its result. When you are done, "
            f'take the action "finish". {reply_format(self._step_type(last=False))}'
        )

    def declarations(self) -> tuple[FunctionTool, ...]:
        return ()

    def config(self, last: bool) -> Config:
        return Config(response_format=wire.schema_format(self._step_type(last)))

    def read(self, response: Response, last: bool) -> Reply | list[Tool]:
        action = parse_reply(wire.text_of(response), self._step_type(last)).action
        return [action] if isinstance(action, Tool) else action.reply

    def turn(self, response: Response, results: Sequence[str]) -> list[Message]:
        return [Message.assistant(wire.text_of(response)), Message.user("\n".join(results))]

    def _step_type(self, last: bool) -> Any:
        return _step_type(() if last else self.offered, self.reply_type)


def _parameters(tool: type[Tool]) -> dict[str, Any]:
    schema = schema_of(tool)
    return {key: value for key, value in schema.items() if key not in ("title", "description")}


@lru_cache(maxsize=256)
def _step_type(offered: tuple[type[Tool], ...], reply_type: type[BaseModel]) -> type[BaseModel]:
    finish = create_model("Finish", __base__=_tag("finish"), reply=(reply_type, ...))
    actions = [
        create_model(tool.__name__, __base__=(tool, _tag(tool.name)), __doc__=tool.__doc__)
        for tool in offered
    ]
    either = reduce(or_, actions, finish)
    action: Any = Annotated[either, Field(discriminator="tool")] if actions else finish
    return create_model("Step", action=(action, ...))


def _tag(name: str) -> type[BaseModel]:
    """A base that puts the field `tool` first, so that a model chooses before it fills in."""
    only: Any = Literal[name]
    return create_model("Tag", tool=(only, ...))
