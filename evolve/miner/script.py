"""A rule as a skill, whose check is cut from the source that the miner itself ran."""

import ast
import inspect
from functools import cache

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


def _script(rule: Rule) -> str:
    """Text from the data enters only through `repr`, so it is never code."""
    evidence = f"a rollout {wording.wording(rule).clause}"
    arguments = [
        "sys.argv[1]",
        f"signal={SIGNALS[rule.signal].__name__}",
        f"trait={rule.trait!r}",
        f"when={rule.when!r}",
        f"finding={ {'verdict': rule.verdict, 'evidence': evidence}!r}",
    ]
    if rule.factor:
        arguments.append(f"fix=lambda answer: scaled(answer, {rule.factor!r})")
    call = "".join(f"        {argument},\n" for argument in arguments)
    main = f'if __name__ == "__main__":\n    report(\n{call}    )\n'
    heading = '"""A mined check; its rule is at the end. Usage: check.py TASK_FOLDER"""'
    return f"{heading}\n\nimport sys\n{_source_for(_mentions(ast.parse(main)))}\n\n\n{main}"


@cache
def _source_for(names: frozenset[str]) -> str:
    """The statements of `signals` that define these names, and all that those need."""
    statements = ast.parse(SOURCE).body
    while True:
        needed = [statement for statement in statements if _defines(statement) & names]
        grown = names.union(*map(_mentions, needed))
        if grown == names:
            break
        names = grown
    lines, pieces = SOURCE.splitlines(), []
    for statement in needed:
        gap = "\n\n" if isinstance(statement, ast.FunctionDef | ast.ClassDef) else ""
        pieces.append(gap + "\n".join(lines[statement.lineno - 1 : statement.end_lineno]))
    return "\n".join(pieces)


def _defines(statement: ast.stmt) -> frozenset[str]:
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return frozenset({name})
        case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
            return frozenset(alias.name for alias in aliases)
        case ast.Assign(targets=[target]):
            return _mentions(target)
    return frozenset()


def _mentions(tree: ast.AST) -> frozenset[str]:
    return frozenset(node.id for node in ast.walk(tree) if isinstance(node, ast.Name))
