"""What goes into and comes out of a plain call, free of any provider's types."""

from dataclasses import dataclass
from pathlib import PurePosixPath

MOST_IMAGE_BYTES = 3_500_000  # within every provider's limit once encoded
_IMAGE_SUFFIXES = {".png", ".jpg", ".jpeg", ".gif", ".webp"}
_IMAGE_STARTS = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg", b"GIF8": "gif", b"RIFF": "webp"}


@dataclass(frozen=True)
class Image:
    media_type: str
    data: bytes


def image_of(name: str, content: bytes) -> Image | None:
    """The file as an image. Its type comes from its content, which is what providers check."""
    if PurePosixPath(name).suffix.lower() in _IMAGE_SUFFIXES:
        for start, kind in _IMAGE_STARTS.items():
            if content.startswith(start):
                return Image(f"image/{kind}", content)
    return None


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
