"""Finding a dev task's names, numbers, wording or answer inside a candidate skill."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from dev_splits.split import clusters
from dev_splits.tasks import Task

QUOTE_WORDS = 8  # a run of this many words from a task is a quotation
_WORD = re.compile(r"\d[\d,]*(?:\.\d+)?(?:[^\W_]+)?|[^\W\d_][^\W_]*")
_NAME = re.compile(r"(?<=[^\s.?!:] )[A-Z][a-z]{2,}(?: [A-Z][a-z]+)*")  # capitals in mid-sentence
_YEAR = re.compile(r"(19|20)\d\d")

Phrase = tuple[str, ...]


@dataclass(frozen=True)
class Leak:
    task: str
    phrase: str
    plain_word: bool  # it could stand in a skill by chance, unless its writer saw the task


class LeakFinder:
    """Indexes what is particular to a few dev tasks. What many tasks share is vocabulary."""

    def __init__(self, tasks: Sequence[Task]) -> None:
        cluster_of = clusters(tasks)
        lower_case = {word for task in tasks for word in _WORD.findall(task.text) if word.islower()}
        owners: dict[Phrase, list[str]] = defaultdict(list)
        for task in tasks:
            for phrase in set(_particulars(task, lower_case)):
                owners[phrase].append(task.id)
        few = min(3, max(1, len(set(cluster_of.values())) // 20))
        self._owners = {
            phrase: ids
            for phrase, ids in owners.items()
            if len({cluster_of[task] for task in ids}) <= few
        }
        self._lengths = sorted({len(phrase) for phrase in self._owners}, reverse=True)

    def find(self, text: str) -> Iterator[Leak]:
        words = _words(text)
        for length in self._lengths:
            for phrase in _runs(words, length):
                for task in self._owners.get(phrase, ()):
                    yield Leak(task, " ".join(phrase), length == 1 and phrase[0].isalpha())


def _particulars(task: Task, lower_case: set[str]) -> Iterator[Phrase]:
    right = [rollout.answer or "" for rollout in task.rollouts if rollout.score == 1]
    answers = [_words(answer) for answer in (task.reference or "", *right[:1])]
    text = _words(task.text)
    yield from _runs(text, QUOTE_WORDS)
    for words in (text, *answers):
        yield from ((word,) for word in words if _is_particular_number(word))
    names = map(_words, _NAME.findall(task.text))
    for phrase in (*names, *answers):
        telling = any(
            len(word) > 3 and word.isalpha() and word not in lower_case for word in phrase
        )
        if len(phrase) >= QUOTE_WORDS:
            yield phrase[: 3 * QUOTE_WORDS]
        elif telling or (len(phrase) > 1 and phrase in answers and _has_number(phrase)):
            yield phrase


def _has_number(phrase: Phrase) -> bool:
    return any(len(word.strip("0.")) > 1 and word[0].isdigit() for word in phrase)


def _is_particular_number(word: str) -> bool:
    """Three significant digits or more, and no year."""
    digits = word.replace(".", "", 1)
    return digits.isdigit() and len(digits.strip("0")) >= 3 and not _YEAR.fullmatch(word)


def _words(text: str) -> Phrase:
    return tuple(word.replace(",", "").casefold() for word in _WORD.findall(text))


def _runs(words: Phrase, length: int) -> Iterator[Phrase]:
    return (words[start : start + length] for start in range(len(words) - length + 1))
