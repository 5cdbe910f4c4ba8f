"""The lenient grader for answers that list figures or phrases."""

import re

from dev_splits.files import Tree
from dev_splits.grader import Grade
from dev_splits.graders.text import answer_of, reference_of
from dev_splits.tasks import Task

SEPARATOR = re.compile(r";|,\s|\sand\s")
MARKUP = re.compile(r"[\[\]`]|\+(?=\$?\d)")
UNITS = re.compile(r"[$€£%,\s]|\b(?:thousand|million|billion|percent)s?\b")
NUMBER = re.compile(r"-?\d*\.?\d+(?:e[-+]?\d+)?")
ARTICLES = frozenset({"a", "an", "the"})


def grade_spans(task: Task, artifact: Tree) -> Grade:
    """The same spans in any order. Numbers count to two decimals, and units are ignored."""
    return Grade(float(_spans(answer_of(task, artifact)) == _spans(reference_of(task))))


def _spans(text: str) -> set[float | str]:
    plain = MARKUP.sub("", text.casefold()).replace("\N{MINUS SIGN}", "-")
    return {_span(span) for span in SEPARATOR.split(plain)} - {""}


def _span(text: str) -> float | str:
    bare = re.sub(r"^\((.*)\)$", r"-\1", UNITS.sub("", text))
    if NUMBER.fullmatch(bare):
        return round(float(bare), 2)
    return " ".join(word for word in re.findall(r"\w+", text) if word not in ARTICLES)
