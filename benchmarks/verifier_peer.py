"""Our LLM-as-a-Verifier beside the `llm-verifier` package, on one SIMULATED judge on loopback.

python -m benchmarks.verifier_peer TASKS... --peer PYTHON [--tasks N] [--seeds N] [--gap X]

PYTHON has `llm-verifier` installed. The judge knows each rollout's true score and blurs it with
an error that sticks to the rollout, fresh noise in every call and a liking for the first slot.
"""

import argparse
import json
import random
import subprocess
import threading
from collections import Counter
from pathlib import Path
from statistics import fmean

from dev_splits.load import load_tasks
from dev_splits.tasks import Task
from evolve.intervals import mean_gain
from evolve.pool_runner import labelled, score_of, scored_pools
from harness.case import blind
from harness.verifier.dossier import Dossier
from harness.verifier.method import LlmVerifier
from harness.verifier.settings import USUAL_CRITERIA, VerifierSettings
from skills_library.library import Library
from tests.support.judge import letter_chances, scored
from tests.support.model_server import ModelServer, Say, Seen

STICKY, NOISE, SLOT_BIAS = 0.1, 0.15, 0.08
BLOCK = 256  # characters: a provider caches a prompt's prefix in whole blocks

# The peer is at its best: the flag makes it read scores from the reply, which spares it two more
# calls for each, and a cache file lets it reuse the ring's comparisons.
PEER = """
import json, sys, tempfile
import llm_verifier, openai
client = openai.OpenAI(base_url=sys.argv[1], api_key="none")
client._llm_verifier_deepseek = True
for line in sys.stdin:
    with tempfile.TemporaryDirectory() as folder:
        options = dict(model="judge", max_workers=8, on_error="raise", cache=f"{folder}/c.json")
        chosen = llm_verifier.select(**json.loads(line), client=client, **options)
    print(chosen.index, flush=True)
"""


class Judge:
    """One pool's judge, with a perfect cache of prefixes."""

    def __init__(self, truth: dict[str, float], gap: float, seed: str) -> None:
        self.calls = self.uncached = 0
        self._truth, self._gap, self._seed = truth, gap, seed
        self._asked: Counter[object] = Counter()
        self._cached: set[int] = set()
        self._lock = threading.Lock()

    def __call__(self, seen: Seen) -> Say:
        prompt = seen.text
        shown = [text for text in self._truth if text in prompt]
        first, second = min(shown, key=prompt.find), max(shown, key=prompt.rfind)
        question = (first, second, next(c for c in USUAL_CRITERIA if c in prompt))
        with self._lock:
            self._bill(prompt)
            self._asked[question] += 1
            rng = random.Random(f"{self._seed} {question} {self._asked[question]}")
        a, b = (self._belief(text) + rng.gauss(0, NOISE) for text in (first, second))
        if seen.system:
            return scored(first=a + SLOT_BIAS, second=b)
        tokens = []
        for slot, top in (("A", letter_chances(a + SLOT_BIAS)), ("B", letter_chances(b))):
            tokens += [
                (f"<score_{slot}>", {}),
                (max(top, key=top.get), top),
                (f"</score_{slot}>", {}),
            ]
        return Say("".join(text for text, _ in tokens), logprobs=tokens)

    def _belief(self, text: str) -> float:
        sticky = random.Random(f"{self._seed} {text}").gauss(0, STICKY)
        return 0.5 + self._gap * (self._truth[text] - 0.5) + sticky

    def _bill(self, prompt: str) -> None:
        self.calls += 1
        key = 0
        for start in range(0, len(prompt), BLOCK):
            block = prompt[start : start + BLOCK]
            key = hash((key, block))
            if key not in self._cached or len(block) < BLOCK:
                self.uncached += len(block)
            self._cached.add(key)


def contest(
    task: Task, seed: int, gap: float, server: ModelServer, peer: subprocess.Popen[str]
) -> dict[str, tuple[float, int, int]]:
    """Each side's score, calls and uncached tokens. Both are shown the same texts."""
    case, pool = blind(task, seed), labelled(task, seed)
    dossier = Dossier(case)
    texts = {label: dossier.rollouts[label].text for label in pool}
    truth = {texts[label]: score_of(rollout) for label, rollout in pool.items()}

    def ours() -> str | None:
        return LlmVerifier(server.model(), VerifierSettings())(case, Library()).base

    def theirs() -> str:
        problem = f"{task.text}\n\n{dossier.inputs.text}"
        criteria = {text.partition(".")[0]: text for text in USUAL_CRITERIA}
        request = {"problem": problem, "candidates": [*texts.values()], "criteria": criteria}
        print(json.dumps(request | {"seed": seed}), file=peer.stdin, flush=True)
        return list(pool)[int(peer.stdout.readline())]

    results = {}
    for name, choose in (("llm-verifier 0.3.0", theirs), ("skillratchet", ours)):
        server.script = judge = Judge(truth, gap, f"{seed} {task.id}")
        results[name] = (score_of(pool[choose()]), judge.calls, judge.uncached // 4)
        server.requests.clear()
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--peer", required=True)
    parser.add_argument("--tasks", type=int, default=100, help="drawn from the mixed pools")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--gap", type=float, default=0.2, help="a right rollout's lead in score")
    options = parser.parse_args()
    print(
        "| Pools | Verifier | Accuracy | Less the peer's [95%] | Calls a task | Uncached tokens |"
    )
    print("|---" * 6 + "|")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with (
        ModelServer(None) as server,
        subprocess.Popen([options.peer, "-c", PEER, server.url], **pipes) as peer,
    ):
        for path in options.files:
            pools = scored_pools(load_tasks(path))
            mixed = [task for task in pools if len({r.score for r in task.rollouts}) > 1]
            drawn = random.Random(0).sample(mixed, min(options.tasks, len(mixed)))
            runs = [(task, seed) for task in drawn for seed in range(options.seeds)]
            results = [contest(task, seed, options.gap, server, peer) for task, seed in runs]
            chance = fmean(fmean(map(score_of, task.rollouts)) for task in drawn)
            title = f"{path.stem}, {len(drawn)} pools x {options.seeds} (chance {chance:.1%})"
            _report(title, results, [task.id for task, _ in runs])


def _report(title: str, results: list[dict[str, tuple[float, int, int]]], ids: list[str]) -> None:
    peer, ours = results[0]
    gap = mean_gain([result[ours][0] - result[peer][0] for result in results], ids)
    for name in (peer, ours):
        score, calls, tokens = map(fmean, zip(*(result[name] for result in results), strict=True))
        less = f"{gap.value:+.1%} [{gap.low:+.1%}, {gap.high:+.1%}]" if name == ours else ""
        print(
            f"| {title} | {name} | {score:.1%} | {less} | {calls:.0f} | {tokens:,.0f} |", flush=True
        )


if __name__ == "__main__":
    main()
