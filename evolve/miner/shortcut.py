"""What mined checks would print, worked out in this process: it is the miner's own code."""

import json
from collections.abc import Sequence
from functools import lru_cache

from evolve.miner import signals
from evolve.miner.rule import SIGNALS, Rule
from evolve.miner.script import RULE_KEY, finding_of, is_rendered
from harness.case import Case
from skills_library.skill import Skill


def mined_outputs(case: Case, skills: Sequence[Skill]) -> dict[Skill, str]:
    """For those of the skills whose scripts are exactly what the miner writes."""
    rules = {skill: rule for skill in skills if (rule := _rule(skill))}
    if not rules:
        return {}
    tree = case.tree()
    pool = signals.Pool(tree, tree.__getitem__)
    return {skill: _output(rule, pool) for skill, rule in rules.items()}


@lru_cache(maxsize=4096)
def _rule(skill: Skill) -> Rule | None:
    return Rule.model_validate_json(skill.metadata[RULE_KEY]) if is_rendered(skill) else None


def _output(rule: Rule, pool: signals.Pool) -> str:
    if rule.when and rule.when not in signals.words(pool.task):
        return ""
    lines = []
    for label in pool.labels:
        repair = {"fix": signals.scaled(pool.answers[label], rule.factor)} if rule.factor else {}
        if rule.trait in SIGNALS[rule.signal](pool, label) and all(repair.values()):
            finding = {"rollout": label, "claim": "answer", **finding_of(rule), **repair}
            lines.append(f"{json.dumps(finding)}\n")
    return "".join(lines)
