"""Expected scores and the tournament, against examples worked by hand."""

import math
import random
from collections import Counter

import pytest

from harness.models.completion import Token
from harness.record import Bout
from harness.verifier.scale import Scale
from harness.verifier.tournament import leaders, ring, tournament, win_rates


def token(text, chances=None):
    top = tuple((other, math.log(chance)) for other, chance in (chances or {}).items())
    return Token(text, dict(top).get(text, math.log(0.1)), top)


def read(*tokens, letter="A", granularity=5):
    made = [each if isinstance(each, Token) else token(each) for each in tokens]
    return Scale(granularity).read("first", letter, made)


def test_a_score_is_the_expectation_over_the_letters():
    reading = read('{"first": "', token("A", {"A": 0.5, "B": 0.3, "E": 0.2}), '"}')
    assert reading.stated == 1
    assert reading.value == pytest.approx(0.5 * 1 + 0.3 * 0.75 + 0.2 * 0)


def test_spellings_add_up_and_words_are_no_letters():
    chances = {"A": 0.2, " A": 0.1, "a": 0.1, "T": 0.1, "The": 0.3, "An": 0.1, "Z": 0.1}
    reading = read('{"first": "', token("A", chances), '"}', granularity=20)
    assert reading.value == pytest.approx(0.4 / 0.5)


def test_a_space_or_a_quote_before_the_letter_does_not_hide_it():
    spaced = read(
        '{"first": "', token(" ", {" ": 0.9, "E": 0.1}), token("A", {"A": 0.5, "C": 0.5}), '"'
    )
    fused = read('{"first":', token(' "A', {' "A': 0.5, ' "C': 0.5}), '"}')
    assert spaced.value == fused.value == pytest.approx(0.75)


def test_a_rehearsal_in_the_reasoning_is_passed_over():
    rehearsal = ('<think>"first": "', token("A", {"A": 0.1, "E": 0.9}), '"</think>')
    reading = read(*rehearsal, '{"first": "', token("A", {"A": 0.5, "B": 0.5}), '"}')
    assert reading.value == pytest.approx(0.875)


def test_the_written_letter_counts_when_it_is_not_among_the_top():
    assert read('{"first": "', token("A", {"E": 0.3}), '"}').value == pytest.approx(0.25)


@pytest.mark.parametrize("tokens", [(), ("thinking",), ('{"first": "', "B", '"}')])
def test_without_logprobs_for_the_letter_the_score_is_marked_as_sampled(tokens):
    reading = read(*tokens, letter="B")
    assert (reading.expected, reading.value) == (None, 0.75)


def by_worth(worth):
    return lambda pairs: [
        Bout(first=a, second=b, scores=(worth[a], worth[b]), calls=1) for a, b in pairs
    ]


def test_a_tournament_of_three():
    """The ring plays all three pairs, and the pivot a meets b and c again."""
    bouts = tournament("abc", 1, random.Random(0), by_worth({"a": 1, "b": 0.5, "c": 0}))
    half, whole = 0.6224593, 0.7310586  # the sigmoid of 0.5 and of 1
    assert win_rates(bouts) == pytest.approx(
        {
            "a": (2 * half + 2 * whole) / 4,
            "b": (2 * (1 - half) + half) / 3,
            "c": (2 * (1 - whole) + (1 - half)) / 3,
        }
    )


@pytest.mark.parametrize(("n", "k"), [(2, 1), (2, 2), (5, 2), (15, 2), (15, 4), (4, 9)])
def test_the_number_of_comparisons(n, k):
    worth = {f"r{i}": i / n for i in range(n)}
    bouts = tournament(list(worth), k, random.Random(1), by_worth(worth))
    k = min(k, n)
    assert len(bouts) == n + k * (n - k) + k * (k - 1) // 2


def test_the_ring_puts_each_rollout_once_in_each_slot():
    firsts, seconds = zip(*ring("abcdef", random.Random(3)), strict=True)
    assert Counter(firsts) == Counter(seconds) == Counter("abcdef")


def test_a_tie_goes_to_the_earlier_label():
    assert leaders("cab", {"a": 0.5, "b": 0.7, "c": 0.5}, 2) == ["b", "c"]
