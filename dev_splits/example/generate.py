"""Write the example: back-office questions, each with a pool of scripted attempts."""

import tempfile
from pathlib import Path
from random import Random

from dev_splits.example.analyst import Analyst, Fault
from dev_splits.example.company import Company
from dev_splits.example.questions import KINDS, Question
from dev_splits.files import write_tree
from dev_splits.graders.choose import grader_for
from dev_splits.load import grade_pools
from dev_splits.save import write_tasks
from dev_splits.tasks import Rollout, Task

SOURCE = "Synthetic: invented companies, and rollouts from a scripted analyst. No model wrote them."
TASKS_PER_COMPANY = 4
POOL_SIZE = 10
# The share of a pool that makes its task's common fault -> the share of tasks that are like that.
DIFFICULTY = {0.15: 0.54, 0.65: 0.33, 1.0: 0.13}
OTHER_FAULTS = 0.15
ERROR_SIZES = (9, 10, 18, 20, 27)


def write_example(folder: Path, seed: int, tasks: int = 400) -> Path:
    """Write `tasks.jsonl` and its input files, the same for the same seed, and give its path."""
    out = folder / "tasks.jsonl"
    made: list[Task] = []
    with tempfile.TemporaryDirectory(prefix="skillratchet-example-") as scratch:
        while len(made) < tasks:
            number = len(made) // TASKS_PER_COMPANY
            made += _company_tasks(number, Random(f"{seed} {number}"), Path(scratch))
        write_tasks(grade_pools(made[:tasks], grader_for), out, copy_all=True)
    return out


def _company_tasks(number: int, rng: Random, scratch: Path) -> list[Task]:
    company = Company(number, rng)
    group = company.name.lower().replace(" ", "-")
    write_tree(scratch / group, company.files())
    questions = [kind(company, rng) for kind in rng.sample(KINDS, TASKS_PER_COMPANY)]
    return [
        Task(
            id=f"{group}-q{index}",
            text=question.text,
            group=group,
            workspace=scratch / group,
            reference=question.solve(Analyst(company, rng)),
            rollouts=_pool(question, company, rng),
            source=SOURCE,
        )
        for index, question in enumerate(questions, 1)
    ]


def _pool(question: Question, company: Company, rng: Random) -> tuple[Rollout, ...]:
    (share,) = rng.choices(list(DIFFICULTY), list(DIFFICULTY.values()))
    common, common_size = rng.choice(question.faults), rng.choice(ERROR_SIZES)
    if share == 1 and Fault.SLIP in question.faults and rng.random() < 0.6:
        common = Fault.SLIP
    pool = []
    for _ in range(POOL_SIZE):
        analyst = Analyst(company, rng)
        if rng.random() < share:
            analyst.fault, analyst.error_size = common, common_size
        elif rng.random() < OTHER_FAULTS:
            analyst.fault = rng.choice([*question.faults, Fault.NO_ANSWER])
            analyst.error_size = rng.choice(ERROR_SIZES)
        pool.append(_attempt(question, analyst))
    return tuple(pool)


def _attempt(question: Question, analyst: Analyst) -> Rollout:
    answer = question.solve(analyst)
    if analyst.fault is Fault.NO_ANSWER:
        return Rollout("", trajectory=f"{analyst.steps[0]}\nStopped: out of steps.")
    analyst.say(f"Answer: {answer}", f"Reporting {answer}")
    return Rollout(answer, trajectory="\n".join(analyst.steps))
