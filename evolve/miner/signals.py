"""What can be observed of a rollout without knowing the answer.

A signal gives the traits that one rollout has. The miner calls these functions, and a mined
check is a copy of those that it needs, so this file may use the standard library alone.
"""

import json
import math
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from functools import cached_property
from itertools import permutations
from pathlib import Path

MAX_BYTES = 100_000  # how much of a file is looked at
WORD = r"[\u4e00-\u9fff]|[^\W\d_\u4e00-\u9fff]{2,}"  # an ideograph, or a run of letters
NUMBER = r"(?<![\w.])(?:-[^\w\s-]?)?\d+(?:[,_]\d{3})*(?:\.\d+)?"


class Pool:
    """A task with its rollouts, from the paths of a task folder and a way to read them."""

    def __init__(self, paths: Iterable[str], read: Callable[[str], bytes]) -> None:
        self.paths, self.read = sorted(paths), read
        self.labels = sorted({p.split("/")[1] for p in self.paths if p.startswith("rollouts/")})
        self.task = self.text("spec/")

    def names(self, folder: str) -> list[str]:
        return [path.removeprefix(folder) for path in self.paths if path.startswith(folder)]

    def text(self, prefix: str) -> str:
        files = (self.read(path)[:MAX_BYTES] for path in self.paths if path.startswith(prefix))
        return "\n".join(file.decode("utf-8", "replace") for file in files if b"\0" not in file)

    @cached_property
    def answers(self) -> dict[str, str]:
        """Each rollout's short answer, or else the text of all that it delivered."""
        return {
            label: self.text(f"rollouts/{label}/deliverables/answer.txt").strip()
            or self.text(f"rollouts/{label}/deliverables/").strip()
            for label in self.labels
        }

    @cached_property
    def trajectories(self) -> dict[str, str]:
        return {label: self.text(f"rollouts/{label}/trajectory/") for label in self.labels}

    @cached_property
    def figures(self) -> dict[str, float]:
        """The answers that are a single number, perhaps with a unit."""
        found = {label: figure(answer) for label, answer in self.answers.items()}
        return {label: number for label, number in found.items() if number is not None}

    @cached_property
    def backers(self) -> dict[str, int]:
        """How many rollouts give each one's number, rounding and units aside."""
        return {
            label: sum(close(own, other) or close(other, own) for other in self.figures.values())
            for label, own in self.figures.items()
        }

    @cached_property
    def tokens(self) -> dict[str, set[str]]:
        return {x: set(re.findall(r"\w+", answer.lower())) for x, answer in self.answers.items()}

    @cached_property
    def overlaps(self) -> dict[str, float]:
        """How much of its wording each answer shares with the pool."""
        return {
            label: sum(len(own & other) / len(own | other) for other in self.tokens.values())
            for label, own in self.tokens.items()
            if own
        }

    @cached_property
    def inputs(self) -> str:
        return self.text("workspace/").lower()

    @cached_property
    def input_numbers(self) -> set[float]:
        return {abs(number) for number in numbers(self.inputs)}


def words(text: str) -> list[str]:
    return re.findall(WORD, text.lower())


def terms(text: str) -> set[str]:
    """The words and the symbols of a text."""
    return {*words(text), *re.findall(r"[^\w\s]", text)}


def parse(number: str) -> Decimal:
    return Decimal(re.sub(r"[^\d.-]", "", number))


def numbers(text: str) -> list[float]:
    return [float(parse(number)) for number in re.findall(NUMBER, text)]


def figure(text: str) -> float | None:
    found = numbers(text) if len(text.split()) <= 4 else []
    return found[0] if len(found) == 1 else None


def close(one: float, other: float) -> bool:
    """Equal, allowing for rounding to two decimals."""
    return abs(one - other) <= min(0.0051, abs(other) / 100)


def leads(label: str, sizes: Mapping[str, float], pick: Callable[..., float]) -> bool:
    return len(set(sizes.values())) > 1 and sizes.get(label) == pick(sizes.values())


def held(traits: dict[str, object]) -> set[str]:
    return {trait for trait, holds in traits.items() if holds}


def answer_form(pool: Pool, label: str) -> set[str]:
    answer = pool.answers[label]
    count = len(numbers(answer))
    return held(
        {
            "empty": not answer,
            "one-number": label in pool.figures,
            "several-numbers": count > 1,
            "no-number": answer and not count,
            "sentence": len(answer.split()) >= 8,
            "several-lines": "\n" in answer,
            "restates-task": len(set(words(answer)) & set(words(pool.task))) >= 4,
        }
    )


def number_form(pool: Pool, label: str) -> set[str]:
    if (number := pool.figures.get(label)) is None:
        return set()
    return held(
        {
            "negative": number < 0,
            "positive": number > 0,
            "zero": number == 0,
            "below-one": 0 < abs(number) < 1,
            "whole": number.is_integer(),
            "unrounded": re.search(r"\.\d{4}", pool.answers[label]),
        }
    )


def answer_term(pool: Pool, label: str) -> set[str]:
    return terms(pool.answers[label])


def trajectory_term(pool: Pool, label: str) -> set[str]:
    return terms(pool.trajectories[label])


def answer_source(pool: Pool, label: str) -> set[str]:
    answer = pool.answers[label].lower()
    stated = {abs(number) for number in numbers(answer)}
    cited = {abs(number) for number in numbers(pool.trajectories[label])}
    return held(
        {
            "quoted": answer and answer in pool.inputs,
            "numbers-in-inputs": stated and stated <= pool.input_numbers,
            "numbers-not-in-inputs": stated - pool.input_numbers,
            "beyond-trajectory": cited and stated - cited,
            "cites-inputs": (cited - stated) & pool.input_numbers,
            "cites-other-numbers": cited - stated - pool.input_numbers,
        }
    )


def arithmetic(pool: Pool, label: str) -> set[str]:
    """The ways in which the answer follows from two input numbers that the trajectory cites."""
    if not (number := abs(pool.figures.get(label, 0))):
        return set()
    cited = dict.fromkeys(abs(number) for number in numbers(pool.trajectories[label]))
    operands = [operand for operand in cited if operand and operand in pool.input_numbers]
    found = set()
    for a, b in permutations(operands[-8:], 2):
        results = (a + b, a - b, a * b, a / b, (a + b) / 2, 100 * a / b, 100 * abs(a - b) / b)
        if any(close(number, result) for result in results):
            found.add("follows")
    return found or held({"does-not-follow": len(operands) > 1})


def pool_rank(pool: Pool, label: str) -> set[str]:
    answers = {other: len(text) for other, text in pool.answers.items()}
    workings = {other: len(text) for other, text in pool.trajectories.items()}
    return held(
        {
            "longest-answer": leads(label, answers, max),
            "shortest-answer": leads(label, answers, min),
            "longest-trajectory": leads(label, workings, max),
            "shortest-trajectory": leads(label, workings, min),
            "largest-number": leads(label, pool.figures, max),
            "smallest-number": leads(label, pool.figures, min),
        }
    )


def rival_number(pool: Pool, label: str) -> set[str]:
    if not (number := pool.figures.get(label)):
        return set()
    rivals = {other for other in pool.figures.values() if other and not close(number, other)}
    powers = [10**exponent for exponent in range(1, 10)]
    return held(
        {
            "negated": number < 0 and any(close(-number, other) for other in rivals),
            "sign-dropped": number > 0 and any(close(-number, other) for other in rivals),
            "scaled-up": any(close(number / power, other) for other in rivals for power in powers),
            "scaled-down": any(
                close(number, other / power) for other in rivals for power in powers
            ),
            "near-rival": any(math.isclose(number, other, rel_tol=0.02) for other in rivals),
        }
    )


def rival_text(pool: Pool, label: str) -> set[str]:
    own, rivals = pool.tokens[label], pool.tokens.values()
    return held(
        {
            "extends-rival": any(other and other < own for other in rivals),
            "part-of-rival": any(own and own < other for other in rivals),
        }
    )


def agreement(pool: Pool, label: str) -> set[str]:
    """Agreement that a vote on exact values misses."""
    return held(
        {
            "commonest-number": leads(label, pool.backers, max),
            "lone-number": pool.backers.get(label) == 1,
            "central-wording": label not in pool.figures and leads(label, pool.overlaps, max),
        }
    )


def input_used(pool: Pool, label: str) -> set[str]:
    trajectory = pool.trajectories[label]
    used = [name for name in pool.names("workspace/") if Path(name).name in trajectory]
    return set(words(" ".join(used)))


def input_skipped(pool: Pool, label: str) -> set[str]:
    return set(words(" ".join(pool.names("workspace/")))) - input_used(pool, label)


def delivered_file(pool: Pool, label: str) -> set[str]:
    return set(words(" ".join(pool.names(f"rollouts/{label}/deliverables/"))))


def scaled(answer: str, factor: str) -> str | None:
    """A single number multiplied, with the text around it kept. None for any other answer."""

    def multiply(found: re.Match[str]) -> str:
        currency = re.sub(r"[\d.,_-]", "", found[0])
        return f"{currency}{(parse(found[0]) * Decimal(factor)).normalize():f}"

    return re.sub(NUMBER, multiply, answer) if figure(answer) else None


def report(
    signal: Callable[[Pool, str], set[str]],
    trait: str,
    when: str | None,
    finding: dict[str, str],
    fix: Callable[[Pool, str], str | None] | None = None,
) -> None:
    """Print the finding for each rollout with the trait, if the task has the word `when`."""
    root = Path(sys.argv[1])
    paths = [path.relative_to(root).as_posix() for path in root.rglob("*") if path.is_file()]
    pool = Pool(paths, lambda path: (root / path).read_bytes())
    if when and when not in words(pool.task):
        return
    for label in pool.labels:
        repair = {"fix": fix(pool, label)} if fix else {}
        if trait in signal(pool, label) and all(repair.values()):
            print(json.dumps({"rollout": label, "claim": "answer", **finding, **repair}))
