"""The methods that `--method` names."""

from collections.abc import Callable
from functools import partial
from typing import get_args

from dev_splits.errors import BadInput
from harness.checks_only import ChecksOnly
from harness.method import Method
from harness.protocol.settings import Layout, ProtocolSettings
from harness.protocol.veriharness import VeriHarness
from harness.record import Mode, Role
from skillratchet.engine import Engine


def _checks(engine: Engine, mode: Mode) -> Method:
    return ChecksOnly(engine.checks, mode)


def _veriharness(layout: Layout, engine: Engine, mode: Mode) -> Method:
    cast = {role: engine.agent(engine.cast[role]) for role in get_args(Role) if role in engine.cast}
    settings = ProtocolSettings(mode, layout, engine.settings.skip_settled)
    return VeriHarness(engine.agent(), engine.checks, settings, cast)


METHODS: dict[str, Callable[[Engine, Mode], Method]] = {
    "checks": _checks,
    "veriharness": partial(_veriharness, "separate"),
    "resolver-only": partial(_veriharness, "resolver-only"),
    "challenger-only": partial(_veriharness, "challenger-only"),
    "merged": partial(_veriharness, "merged"),
}


def method_name(engine: Engine) -> str:
    name = engine.settings.method or ("veriharness" if engine.player or engine.cast else "checks")
    if name not in METHODS:
        raise BadInput(f"--method {name!r} is not one of {', '.join(METHODS)}")
    return name


def build_method(engine: Engine, mode: Mode) -> Method:
    return METHODS[method_name(engine)](engine, mode)


def describe_method(engine: Engine) -> str:
    """What does the verifying, in the words that results carry."""
    name = method_name(engine)
    return "checks only, no LLM" if name == "checks" else f"{name}, {describe_player(engine)}"


def describe_player(engine: Engine, name: str | None = None) -> str:
    name = name or engine.player or ""
    known = {"model": f"with {engine.settings.model}", "inbox": "played through the inbox"}
    return known.get(name) or f"played by {name.partition(' ')[0].rpartition('/')[2]}"
