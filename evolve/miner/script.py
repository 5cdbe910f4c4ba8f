"""A rule as a skill, whose check is cut from the source that the miner itself ran."""

import ast
import inspect
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from evolve.miner import signals, wording
from evolve.miner.rule import SIGNALS, Rule
from skills_library.skill import CHECK_SCRIPT, Skill

RULE_KEY = "mined-rule"
SOURCE = inspect.getsource(signals)


def render(rule: Rule, weight: float) -> Skill:
    return Skill(
        name=wording.name(rule),
        description=wording.sentence(rule),
        body=wording.body(rule),
        files={CHECK_SCRIPT: _script(rule).encode()},
        metadata={"weight": f"{weight:g}", RULE_KEY: rule.model_dump_json(exclude_none=True)},
    )


def is_rendered(skill: Skill) -> bool:
    """Whether a skill's files are exactly what the miner writes, and so safe with no sandbox."""
    try:
        rule = Rule.model_validate_json(skill.metadata[RULE_KEY])
        return dict(skill.files) == render(rule, 1).files
    except (KeyError, IndexError, ValueError):
        return False


def finding_of(rule: Rule) -> dict[str, str]:
    return {"verdict": rule.verdict, "evidence": f"a rollout {wording.wording(rule).clause}"}


def _script(rule: Rule) -> str:
    """Text from the data enters only through `repr`, so it is never code."""
    arguments = [
        f"signal={SIGNALS[rule.signal].__name__}",
        f"trait={rule.trait!r}",
        f"when={rule.when!r}",
        f"finding={finding_of(rule)!r}",
    ]
    if rule.factor:
        arguments.append(f"fix=lambda pool, label: scaled(pool.answers[label], {rule.factor!r})")
    call = "".join(f"        {argument},\n" for argument in arguments)
    main = f'if __name__ == "__main__":\n    report(\n{call}    )\n'
    heading = '"""A mined check; its rule is at the end. Usage: check.py TASK_FOLDER"""'
    return f"{heading}\n{_source_for(_mentions(ast.parse(main)))}\n\n\n{main}"


@cache
def _source_for(names: frozenset[str]) -> str:
    """The source of `signals`, less every definition that these names do not lead to."""
    parts = list(_parts(ast.parse(SOURCE).body))
    while more := {name for p in parts if p.defines & names for name in p.mentions} - names:
        names |= more
    dropped = {line for part in parts if not part.defines & names for line in part.lines}
    kept = (text for line, text in enumerate(SOURCE.splitlines(), 1) if line not in dropped)
    return "\n".join(kept)


class _Part(NamedTuple):
    defines: frozenset[str]
    mentions: frozenset[str]
    lines: range


def _parts(statements: list[ast.stmt]) -> Iterator[_Part]:
    """What may be left out, each with the blank lines above it. A class's frame always stays."""
    end = 0
    for statement in statements:
        start, end = end + 1, statement.end_lineno or 0
        own = range(statement.lineno, end + 1)
        match statement:
            case ast.ClassDef(body=body):
                yield from list(_parts(body))[1:]  # all but its docstring
            case ast.FunctionDef(name=name):
                defines = frozenset({"Pool" if name == "__init__" else name})
                yield _Part(defines, _mentions(statement), range(start, end + 1))
            case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
                yield _Part(frozenset(alias.name for alias in aliases), frozenset(), own)
            case ast.Assign(targets=[target]):
                yield _Part(_mentions(target), frozenset(), own)
            case _:
                yield _Part(frozenset(), frozenset(), own)


def _mentions(tree: ast.AST) -> frozenset[str]:
    return frozenset(
        node.id if isinstance(node, ast.Name) else node.attr
        for node in ast.walk(tree)
        if isinstance(node, ast.Name | ast.Attribute)
    )
