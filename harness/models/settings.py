"""What a user can say about a model."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from dev_splits.errors import BadInput
from harness.models.prices import Price


@dataclass(frozen=True)
class ModelSettings:
    """None leaves a setting to the catalogue or to the provider."""

    name: str
    api_base: str | None = None
    temperature: float | None = None
    max_tokens: int | None = None  # for one reply, reasoning included
    price: Price | None = None
    concurrency: int = 64
    native_tools: bool | None = None
    vision: bool | None = None
    timeout: float = 600
    backoff: float = 1  # seconds before the first retry

    def __post_init__(self) -> None:
        if not self.name.rpartition("/")[2].strip():
            raise BadInput(f"the model {self.name!r} has no name: write it as PROVIDER/NAME")
        if self.api_base is not None and urlsplit(self.api_base).scheme not in ("http", "https"):
            raise BadInput("--api-base must be a URL, such as http://localhost:8000/v1")
        if self.concurrency < 1 or (self.max_tokens is not None and self.max_tokens < 1):
            raise BadInput("a model's concurrency and its limit on tokens must be at least 1")
        if self.temperature is not None and not 0 <= self.temperature <= 2:
            raise BadInput(f"a temperature runs from 0 to 2, not {self.temperature}")
