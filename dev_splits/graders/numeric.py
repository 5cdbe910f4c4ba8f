"""The numeric grader: the same amount, however it is written."""

import re
from dataclasses import dataclass
from decimal import Decimal

from dev_splits.errors import BadInput
from dev_splits.files import Tree
from dev_splits.grader import Grade
from dev_splits.graders.text import answer_of, reference_of
from dev_splits.tasks import Task

POWERS = {
    "k": 3,
    "thousand": 3,
    "m": 6,
    "mn": 6,
    "million": 6,
    "bn": 9,
    "billion": 9,
    "trillion": 12,
}
SYMBOLS = {"$": "USD", "€": "EUR", "£": "GBP", "¥": "JPY", "₹": "INR"}
CURRENCY = "[$€£¥₹]|USD|EUR|GBP|JPY|INR|CHF|CNY|CAD|AUD|SEK|NOK|DKK|PLN"
AMOUNT = re.compile(
    rf"""(?<![\w.])(?P<bracket>\()?(?P<minus>-)?(?:(?P<before>{CURRENCY})\s?)?(?P<inner_minus>-)?\+?
    (?P<digits>\d{{1,3}}(?:[ ']\d{{3}}(?!\d))+(?:[.,]\d+)?|\d+(?:[.,]\d+)*|\.\d+)
    (?P<exponent>e[-+]?\d{{1,3}}(?!\d))?(?(bracket)\))
    (?:\s?(?P<percent>%|percent\b)|\s?(?P<scale>{"|".join(POWERS)})s?\b)?
    (?:\s?(?P<after>{CURRENCY})(?![a-z]))?""",
    re.VERBOSE | re.IGNORECASE,
)
SIGNS = str.maketrans("\u2212\u00a0\u202f\u2019", "-  '")
THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{2,3})*,\d{3}")


@dataclass(frozen=True)
class Amount:
    number: Decimal  # as written, before its scale
    power: int
    percent: bool
    currency: str | None

    def matches(self, expected: "Amount") -> bool:
        """Equal to the reference's last decimal place, and to two places at least."""
        if self.currency and expected.currency and self.currency != expected.currency:
            return False
        number = self.number.scaleb(self.power - expected.power)
        as_fraction = number.scaleb(2 * (expected.percent - self.percent))
        places = max(2, -int(expected.number.as_tuple().exponent))
        slack = Decimal("0.5").scaleb(-places)
        return any(abs(value - expected.number) <= slack for value in (number, as_fraction))


def is_amount(text: str) -> bool:
    """Whether a text is one number, with at most a currency and a scale."""
    match = AMOUNT.fullmatch(text.translate(SIGNS).strip())
    return bool(match and _amount(match))


def grade_numeric(task: Task, artifact: Tree) -> Grade:
    """Compare the answer's last number with the reference's."""
    expected = _last_amount(reference_of(task))
    if expected is None:
        raise BadInput(f"task {task.id!r}: the numeric grader needs a number as the reference")
    given = _last_amount(answer_of(task, artifact))
    if given is None:
        return Grade(0.0, "the answer holds no number")
    return Grade(float(given.matches(expected)))


def _last_amount(text: str) -> Amount | None:
    matches = list(AMOUNT.finditer(text.translate(SIGNS)))
    return _amount(matches[-1]) if matches else None


def _amount(match: re.Match[str]) -> Amount | None:
    digits = re.sub("[ ']", "", match["digits"])
    if digits.rfind(",") > digits.rfind(".") and not THOUSANDS.fullmatch(digits):
        digits = digits.replace(".", "").replace(",", ".")  # a decimal comma
    if digits.count(".") > 1 or len(digits) > 400:  # a date, a version or a code
        return None
    accounting = match["bracket"] and match.start() == 0
    sign = "-" if match["minus"] or match["inner_minus"] or accounting else ""
    currency = (match["before"] or match["after"] or "").upper()
    return Amount(
        number=Decimal(sign + digits.replace(",", "") + (match["exponent"] or "")),
        power=POWERS.get((match["scale"] or "").casefold(), 0),
        percent=bool(match["percent"]),
        currency=SYMBOLS.get(currency, currency) or None,
    )
