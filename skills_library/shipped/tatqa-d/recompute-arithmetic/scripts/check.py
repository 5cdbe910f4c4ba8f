"""Recompute the equation behind each delivered figure. Usage: python check.py TASK_FOLDER"""

import ast
import json
import math
import operator
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

TEXT = (".txt", ".md")
MAX_SHORT_CHARS = 200
OPERATIONS: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
NOTATION = str.maketrans("\u2212\u2013\u00d7\u00f7\u2248", "--*/=", "$€£")
NUMBER = re.compile(r"(?<![\w.,])-?\d+(?:,\d{3})*(?:\.\d+)?")
EQUATION = re.compile(
    r"""(?<![\w.,)%^])(?P<left>[-(\d][-+*/()\d.,x ]{2,400}?)(?<=[\d)])\ *
    (?:=|\bis\b|\bequals\b)\ *(?P<right>-?\d+(?:,\d{3})*(?:\.\d+)?)
    (?![.,]?\d|e[-+]?\d|\ *[-+*/x^]\ *[\d(])""",
    re.VERBOSE,
)
# What comes before shows that the expression starts earlier, with a term that is not a number.
CONTINUED = re.compile(r"(?:[\w%)] *[-+*/^]|\d|\d ?(?:%|k|m|bn|thousand|million|billion)) *$")
PERIOD = re.compile(r"(?:19|20)\d\d ?[-/] ?(?:19|20)?\d\d|\d+([-/])\d+\1\d+|\d+-\d+")
UNBRACKETED_MEAN = re.compile(r"([^()*/]+\+[^()*/]+)(/ *\d\d?)")
# A result may be restated as a percentage, or in thousands or millions.
SCALES = (1, 100, 1e-2, 1e3, 1e-3, 1e6, 1e-6)


def evaluate(node: ast.expr) -> float:
    match node:
        case ast.Constant(int(value) | float(value)):
            return float(value)
        case ast.UnaryOp(ast.USub(), operand):
            return -evaluate(operand)
        case ast.BinOp(left, operation, right) if type(operation) in OPERATIONS:
            return OPERATIONS[type(operation)](evaluate(left), evaluate(right))
    raise ValueError("not arithmetic")


def number(text: str) -> float:
    return float(text.replace(",", ""))


def places(text: str) -> int:
    return len(text.partition(".")[2])


def equations(text: str) -> Iterator[tuple[str, str, float]]:
    """Each expression, its stated result and its true one."""
    for found in EQUATION.finditer(text):
        left, start = found["left"], found.start()
        if CONTINUED.search(text[max(start - 16, 0) : start]) or PERIOD.fullmatch(left):
            continue
        if left.count("(") > left.count(")"):  # an aside in brackets
            left = left.removeprefix("(")
        source = re.sub(r"(?<=\d),(?=\d{3}\b)", "", left).replace("x", "*")
        if (mean := UNBRACKETED_MEAN.fullmatch(source)) and int(mean[2][1:]) == source.count(
            "+"
        ) + 1:
            source = f"({mean[1]}){mean[2]}"
        try:
            tree = ast.parse(source, mode="eval").body
            if isinstance(tree, ast.BinOp):
                yield left, found["right"], evaluate(tree)
        except (SyntaxError, ValueError, ArithmeticError):
            continue


def holds(stated: str, result: float) -> bool:
    """Whether the figure is the result, rounded or cut off at the places shown."""
    figure, unit = number(stated), 10.0 ** -places(stated)
    excess = [
        (result * scale - figure) * math.copysign(1, result) / unit
        for scale in (SCALES if figure else (1,))
    ]
    return any(-0.501 < each < 0.999 for each in excess) or math.isclose(
        result, figure, rel_tol=1e-13
    )


def corrected(stated: str, result: float, is_percentage: bool) -> str:
    """The true result, written as the stated one was."""
    if is_percentage and abs(result * 100 - number(stated)) < abs(result - number(stated)):
        result *= 100
    decimals = max(places(stated), places(f"{result:.2f}".rstrip("0")))
    return f"{result:{',' if ',' in stated else ''}.{decimals}f}"


def judge(delivered: str, working: str) -> dict[str, str] | None:
    """Refute a delivered figure if the last equation that states it does not hold."""
    plain = delivered.translate(NOTATION)
    figures = {number(figure) for figure in NUMBER.findall(plain)}
    last = {number(each[1]): each for each in equations(f"{working.translate(NOTATION)}\n{plain}")}
    for figure, (left, stated, result) in last.items():
        if figure in figures and not holds(stated, result):
            finding = {"verdict": "refutes", "evidence": f"{left} is {result:.10g}, not {stated}"}
            return finding | fix(delivered, stated, result)
    return None


def fix(delivered: str, stated: str, result: float) -> dict[str, str]:
    """A short answer with the figure replaced, where it stands there just once."""
    found = [each for each in NUMBER.finditer(delivered) if number(each[0]) == number(stated)]
    if len(found) != 1 or len(delivered) > MAX_SHORT_CHARS:
        return {}
    before, after = delivered[: found[0].start()], delivered[found[0].end() :]
    if before.rstrip("$€£ ").endswith(("-", "\u2212", "(")):  # its sign is written apart from it
        return {}
    figure = corrected(found[0][0], result, after.lstrip().startswith(("%", "percent")))
    return {"fix": f"{before}{figure}{after}".strip()}


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")


def main(task: Path) -> None:
    for rollout in sorted(task.glob("rollouts/*")):
        working = "\n".join(read(p) for p in sorted(rollout.glob("trajectory/*")) if p.is_file())
        deliverables = rollout / "deliverables"
        for path in sorted(deliverables.rglob("*")):
            if path.suffix in TEXT and path.is_file() and (finding := judge(read(path), working)):
                claim = path.relative_to(deliverables).as_posix()
                print(json.dumps({"rollout": rollout.name, "claim": claim} | finding))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
