"""Ties and accuracy of a real model's expected scores, beside the whole scores that it states.

python -m benchmarks.verifier_ties TASKS --api-base URL [--model NAME] [--pairs N]

Each pair is a right and a wrong rollout of one task. One reply gives both kinds of score.
"""

import argparse
import random
from pathlib import Path

from dev_splits.errors import Overrun, RunError
from dev_splits.load import load_tasks
from evolve.pool_runner import labelled, score_of, scored_pools
from harness.cache import Cache
from harness.case import blind
from harness.models.model import Model
from harness.models.settings import ModelSettings
from harness.verifier.dossier import Dossier
from harness.verifier.questions import pair_question
from harness.verifier.scale import Scale
from harness.verifier.scoring import Ask, score
from harness.verifier.settings import USUAL_CRITERIA

SEED = 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("--api-base", required=True)
    parser.add_argument("--model", default="openai/small")
    parser.add_argument("--pairs", type=int, default=30)
    options = parser.parse_args()
    model = Model(ModelSettings(options.model, options.api_base, temperature=0), Cache())
    mixed = [
        t for t in scored_pools(load_tasks(options.tasks)) if len({*map(score_of, t.rollouts)}) > 1
    ]
    margins: dict[str, list[float]] = {"stated": [], "expected": []}
    unread = 0
    for number, task in enumerate(random.Random(SEED).sample(mixed, options.pairs)):
        pool = labelled(task, SEED)
        wrong, *_, right = sorted(pool, key=lambda label: score_of(pool[label]))
        order = 1 if number % 2 else -1  # the right one takes each slot in turn
        first, second = (right, wrong)[::order]
        question = pair_question(
            Dossier(blind(task, SEED)), first, second, USUAL_CRITERIA[0], Scale(20)
        )
        try:
            good, bad = score(model, Ask(question, 0), "benchmark")[::order]
        except (RunError, Overrun):
            good = bad = None
        if good is None or good.expected is None or bad.expected is None:
            unread += 1
            continue
        margins["stated"].append(good.stated - bad.stated)
        margins["expected"].append(good.expected - bad.expected)
    print(f"{unread} pairs with an error or no logprobs are left out.\n")
    print("| Score | Pairs | Ties | Right | Wrong |\n" + "|---" * 5 + "|")
    for name, own in margins.items():
        ties, right = own.count(0), sum(margin > 0 for margin in own)
        print(f"| {name} | {len(own)} | {ties} | {right} | {len(own) - ties - right} |")


if __name__ == "__main__":
    main()
