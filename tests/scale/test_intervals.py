"""Seeded properties of the intervals that every score and gain is shown with."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from evolve.intervals import mean_gain, mean_score

seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)
HUNDREDTHS = st.integers(-100, 100).map(lambda value: value / 100)
SAMPLES = st.lists(st.tuples(HUNDREDTHS, st.integers(0, 7)), min_size=1, max_size=30)


def bounds(estimate):
    return estimate.low, estimate.value, estimate.high


def gain(sample):
    return bounds(mean_gain(*zip(*sample, strict=True)))


def close(expected):
    return pytest.approx(expected, abs=1e-9)


@seeded
@given(SAMPLES)
def test_an_interval_holds_the_mean_and_stays_on_the_scale(sample):
    values, groups = zip(*sample, strict=True)
    low, value, high = gain(sample)
    assert -1 <= low <= value <= high <= 1 and value == close(np.mean(values))
    low, value, high = bounds(mean_score(np.abs(values), groups))
    assert 0 <= low <= value <= high <= 1


@seeded
@given(SAMPLES, st.randoms())
def test_order_and_the_names_of_groups_do_not_matter(sample, random):
    renamed = [(value, f"g{9 - group}") for value, group in random.sample(sample, len(sample))]
    assert gain(renamed) == close(gain(sample))


@seeded
@given(SAMPLES)
def test_swapping_the_arms_mirrors_the_interval(sample):
    low, value, high = gain(sample)
    assert gain([(-own, group) for own, group in sample]) == close((-high, -value, -low))


@seeded
@given(SAMPLES, st.integers(2, 5))
def test_copies_within_groups_are_no_new_evidence(sample, copies):
    assert gain(sample * copies) == close(gain(sample))


@seeded
@given(st.lists(HUNDREDTHS, min_size=1, max_size=30))
def test_one_group_proves_nothing(values):
    assert not mean_gain(values, ["only"] * len(values)).proven


@seeded
@given(st.lists(HUNDREDTHS, min_size=2, max_size=30, unique=True))
def test_with_no_groups_it_is_students_interval(values):
    low, high = stats.ttest_1samp(values, 0).confidence_interval()
    assert gain([(v, v) for v in values])[::2] == close((max(-1, low), min(1, high)))


@pytest.mark.parametrize("groups", [5, 20, 100])
def test_coverage_with_very_uneven_groups_that_move_together(groups):
    """The hard case: it covers about 91% with 5 such groups and 93% with 20, not the full 95%."""
    rng, covered, trials = np.random.default_rng(groups), 0, 600
    for _ in range(trials):
        members = np.repeat(np.arange(groups), rng.geometric(0.2, groups))
        scores = rng.random(len(members)) < rng.beta(3, 2, groups)[members]
        estimate = mean_score(scores.astype(float), members)
        covered += estimate.low <= 0.6 <= estimate.high
    assert covered / trials >= (0.88 if groups == 5 else 0.9)
