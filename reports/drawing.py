"""SVG shapes and axes. Across is in percent and down in pixels, so text never shrinks to fit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Shape(NamedTuple):
    tag: str
    attributes: dict[str, str]
    text: str = ""


class Chart(NamedTuple):
    title: str
    height: float
    shapes: list[Shape]


@dataclass(frozen=True)
class Axis:
    """Maps values to places, from `start` at its first tick to `end` at its last."""

    ticks: list[float]
    start: float
    end: float

    @classmethod
    def over(cls, values: Sequence[float], start: float, end: float) -> "Axis":
        """About five round ticks that take in all the values."""
        low, high = min(values), max(values)
        span = high - low or 1
        power = 10 ** math.floor(math.log10(span / 5))
        step = next(power * times for times in (1, 2, 5, 10) if span / (power * times) <= 5)
        first = math.floor(low / step)
        last = max(first + 1, math.ceil(high / step))
        return cls([step * tick for tick in range(first, last + 1)], start, end)

    def __call__(self, value: float) -> float:
        first, last = self.ticks[0], self.ticks[-1]
        return self.start + (self.end - self.start) * (value - first) / (last - first)


def line(style: str, x1: float, y1: float, x2: float, y2: float) -> Shape:
    return _shape("line", style, {"x1": x1, "x2": x2}, {"y1": y1, "y2": y2})


def box(style: str, left: float, top: float, right: float, bottom: float) -> Shape:
    across, down = {"x": left, "width": right - left}, {"y": top, "height": bottom - top}
    return _shape("rect", style, across, down)


def dot(style: str, x: float, y: float) -> Shape:
    return _shape("circle", style, {"cx": x}, {"cy": y, "r": 5})


def label(style: str, x: float, y: float, text: str) -> Shape:
    return _shape("text", style, {"x": x}, {"y": y})._replace(text=text)


def _shape(tag: str, style: str, across: dict[str, float], down: dict[str, float]) -> Shape:
    places = {name: f"{value:.2f}%" for name, value in across.items()}
    places |= {name: f"{value:.1f}" for name, value in down.items()}
    return Shape(tag, {"class": style, **places})
