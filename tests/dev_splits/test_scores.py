import pytest

from dev_splits.errors import BadInput
from dev_splits.scores import Scale


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        ([True, False, "TRUE", " no "], [1, 0, 1, 0]),
        (["Pass", "FAIL", "", None], [1, 0, None, None]),
        (["C", "I", "P", "N"], [1, 0, 0.5, 0]),
        (["P", "F"], [1, 0]),
        (["85%", "12,5 %", "1%"], [0.85, 0.125, 0.01]),
        ([0, "0,5", ".25", "1e-1", "4/5"], [0, 0.5, 0.25, 0.1, 0.8]),
    ],
)
def test_spellings(column, expected):
    assert list(map(Scale.of(column).read, column)) == expected


def test_a_stated_maximum_scales_bare_numbers_only():
    assert list(map(Scale(10).read, [1, "7,5", "50%", "pass"])) == [0.1, 0.75, 0.5, 1]


@pytest.mark.parametrize("score", [85, -1, "101%", "1/0", "0/0", "1e999", "inf", "n/a", "P", [1]])
def test_what_is_no_score_is_refused(score):
    with pytest.raises(BadInput, match="the score"):
        Scale.of([score]).read(score)
