"""Formulas as people type them, checked and spelled as a file must hold them."""

from dataclasses import dataclass

from openpyxl.formula.tokenizer import Token, Tokenizer, TokenizerError

from dev_splits.errors import BadInput

# Functions newer than the file format, which Excel reads as #NAME? without their prefix.
_NEWER = """
    AGGREGATE CEILING.MATH CHOOSECOLS CHOOSEROWS CONCAT COVARIANCE.P COVARIANCE.S DAYS DROP EXPAND
    FLOOR.MATH FORECAST.LINEAR FORMULATEXT HSTACK IFNA IFS ISFORMULA ISOWEEKNUM MAXIFS MINIFS
    MODE.MULT MODE.SNGL NORM.DIST NORM.INV NORM.S.DIST NORM.S.INV NUMBERVALUE PERCENTILE.EXC
    PERCENTILE.INC QUARTILE.EXC QUARTILE.INC RANK.AVG RANK.EQ SEQUENCE SORTBY STDEV.P STDEV.S SWITCH
    TAKE TEXTAFTER TEXTBEFORE TEXTJOIN TEXTSPLIT TOCOL TOROW UNICHAR UNICODE UNIQUE VAR.P VAR.S
    VSTACK WRAPCOLS WRAPROWS XLOOKUP XMATCH XOR
"""
_PREFIXES = dict.fromkeys(_NEWER.split(), "_xlfn.") | dict.fromkeys(
    ("FILTER", "SORT"), "_xlfn._xlws."
)


@dataclass(frozen=True)
class Formula:
    """Asks for a formula. A plain string is always text, whatever it starts with."""

    text: str
    array: bool = False

    def stored(self) -> str:
        """Refuses the slips that would make Excel call the whole file damaged."""
        try:
            tokens = Tokenizer(f"={self.text.strip().removeprefix('=')}").items
        except (TokenizerError, IndexError):
            tokens = []
        if not tokens or not _is_complete(tokens):
            raise BadInput(
                f"{self.text!r} is not a whole formula: check its brackets and quotes, "
                "and separate arguments with commas"
            )
        return "=" + "".join(map(_spelled, tokens))


def _is_complete(tokens: list[Token]) -> bool:
    brackets = []
    for token in tokens:
        if token.subtype == Token.OPEN:
            brackets.append(token.type)
        elif token.subtype == Token.CLOSE:
            brackets.pop()
        elif token.value == ";" and brackets[-1:] != [Token.ARRAY]:
            return False
    return not brackets and tokens[-1].type not in {Token.OP_IN, Token.OP_PRE}


def _spelled(token: Token) -> str:
    function = token.value.upper().removesuffix("(") if token.type == Token.FUNC else ""
    if function in {"LET", "LAMBDA"}:
        raise BadInput(f"{function} cannot be written: spell the formula out without it")
    return f"{_PREFIXES[function]}{function}(" if function in _PREFIXES else token.value
