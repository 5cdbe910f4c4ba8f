"""One canonical form for the many ways of writing the same short value."""

import re
import unicodedata
from collections.abc import Mapping
from decimal import Context, Decimal

_SCALES = {"k": 3, "thousand": 3, "m": 6, "mn": 6, "million": 6, "bn": 9, "billion": 9}
_SYMBOLS = {"$": "usd", "€": "eur", "£": "gbp"}
_SYNONYMS = {"true": "yes", "false": "no"}
_MARKS = str.maketrans("\u2212\u2013\u2018\u2019\u201c\u201d", "--''\"\"", "\ufeff")
_LEAST_ROUNDED_PLACES = 2
_WITHOUT_FLOAT_NOISE = Context(prec=14)

_PREAMBLE = re.compile(r"^(?:(?:the )?(?:final )?answer(?: is:?|:) ?|the )")
_WRAPPED = re.compile(r"(\*\*|[`\"'])((?:(?!\1).)+)\1")
_CURRENCY = r"[$€£]|usd|eur|gbp|jpy|chf|cad|aud|cny|inr"
_QUANTITY = re.compile(
    rf"""(?P<sign>[-+])?\ ?(?P<before>{_CURRENCY})?\ ?(?P<inner_sign>-)?
    (?P<digits>(?:(?:[1-9]\d{{0,2}}(?:,\d{{3}})+|[1-9]\d*|0)(?:\.\d+)?|\.\d+)(?:e[-+]\d\d?)?)
    \ ?(?:(?P<scale>{"|".join(_SCALES)})s?(?<!ms))?
    \ ?(?:(?P<percent>%|per\ ?cent)|(?P<after>{_CURRENCY}))?""",
    re.VERBOSE,
)
_PLAIN = re.compile(
    rf"(?P<number>-?(?:0|[1-9]\d*)(?:\.\d+)?)(?P<percent>%)?(?: (?P<currency>{_CURRENCY}))?"
)
_IN_BRACKETS = re.compile(rf"((?:{_CURRENCY})? ?)\(([^()]+)\)(.*)")


def canonical(text: str) -> str:
    """Case, spacing, framing and number formats fall away. Signs, units and currencies stay."""
    text = unicodedata.normalize("NFC", text).translate(_MARKS).casefold()
    text = _PREAMBLE.sub("", _unwrapped(" ".join(text.split())))
    text = _unwrapped(text)
    return _quantity(text) or _SYNONYMS.get(text, text)


def _unwrapped(text: str) -> str:
    text = text.removesuffix(".")
    wrapped = _WRAPPED.fullmatch(text)
    return wrapped[2].removesuffix(".") if wrapped else text


def _quantity(text: str) -> str | None:
    if loss := _IN_BRACKETS.fullmatch(text):  # as accountants write a negative amount
        text = "-" + "".join(loss.groups())
    found = _QUANTITY.fullmatch(text)
    if not found:
        return None
    number = Decimal(found["digits"].replace(",", ""))
    if "." in found["digits"] and number < 10**9:
        number = _WITHOUT_FLOAT_NOISE.plus(number)
    exact = Context(prec=len(text))
    number = number.scaleb(_SCALES.get(found["scale"], 0), exact).normalize(exact)
    sign = "-" if number and "-" in (found["sign"], found["inner_sign"]) else ""
    currency = found["before"] or found["after"]
    unit = f" {_SYMBOLS.get(currency, currency)}" if currency else ""
    return f"{sign}{number:f}{'%' if found['percent'] else ''}{unit}"


def reconciled(values: Mapping[str, str | None]) -> dict[str, str | None]:
    """Canonical values by rollout, where a number joins the one fuller form of it in the pool.

    `0.78` joins `0.7828`, and `120` joins `120 usd` unless the pool also holds `120 eur`.
    """
    numbers = {
        value: found for value in values.values() if (found := _PLAIN.fullmatch(value or ""))
    }
    fuller = {
        value: {other for other in numbers if _abridges(numbers[value], numbers[other])}
        for value in numbers
    }
    fullest = {value for value in numbers if fuller[value] == {value}}
    joined = {}
    for value in numbers:
        if len(forms := fuller[value] & fullest) == 1:
            joined[value] = forms.pop()
    return {label: joined.get(value, value) for label, value in values.items()}


def _abridges(short: re.Match[str], full: re.Match[str]) -> bool:
    if short["percent"] != full["percent"] or short["currency"] not in (None, full["currency"]):
        return False
    number, other = Decimal(short["number"]), Decimal(full["number"])
    places = len(short["number"].partition(".")[2])
    close = Decimal("0.5").scaleb(-places) if places >= _LEAST_ROUNDED_PLACES else 0
    return abs(number - other) <= close and len(short["number"]) <= len(full["number"])
