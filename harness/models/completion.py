"""What goes into and comes out of a plain call, free of any provider's types."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Image:
    media_type: str
    data: bytes


@dataclass(frozen=True)
class Token:
    """One generated token, with the likeliest tokens at its place and their logprobs."""

    text: str
    logprob: float
    top: tuple[tuple[str, float], ...] = ()


@dataclass(frozen=True)
class Completion:
    text: str
    truncated: bool = False
    tokens: tuple[Token, ...] | None = None  # None where the model gives no logprobs
