"""A synthetic output folder, written straight from the record types. No model and no runs.

`mark` stands in every text that comes from a task, or from something that saw one.
"""

import random

from dev_splits.tasks import Task
from evolve.comparison.result import COMPARE_FILE, Agreement, Comparison, Row
from evolve.held_out import (
    Looks,
    RolloutCard,
    TaskCard,
    TaskCards,
    TaskResult,
    TaskResults,
    TaskScores,
)
from evolve.intervals import Estimate
from evolve.lineage import Candidate, Evidence, Lineage, Version
from evolve.scoreboard import STUDY_FILE, Entrant, Point, Setting, scoreboard
from evolve.stored import write_record
from harness import record
from harness.models.meter import Spend
from skills_library.library import Edit, Library
from skills_library.skill import Skill
from skills_library.store import LibraryStore

LABELS = {"A": "empty", "B": "human", "C": "evolved from A", "D": "evolved from B"}
SETTING = Setting(data="Synthetic tasks.", runner="a script", proposer="a script", seed=0)
ROLLOUTS = [f"r0{number}" for number in range(1, 6)]


def around(value, reach=0.03):
    return Estimate(value=value, low=value - reach, high=value + reach)


def write_study(folder, tasks=200, mark="", held_out_share=0.25):
    """C fixes each third held-out task and breaks the second. D stays at B, with a best guess."""
    draw = random.Random(0)
    ids = [f"{mark}t{number}" for number in range(tasks)]
    held_out = ids[: int(tasks * held_out_share)]
    cards = {task: _card(task, mark, draw, n < len(held_out)) for n, task in enumerate(ids)}
    write_record(folder / "tasks.json", TaskCards(tasks=cards))
    libraries, commits = _evolve(folder, mark, tuple(ids[-6:]))
    before = {task: float(place % 3 != 0) for place, task in enumerate(held_out)}
    after = dict.fromkeys(held_out, 1.0) | {held_out[1]: 0.0}
    entrants = {}
    for arm, label in LABELS.items():
        library, scores = libraries[arm], after if arm == "C" else before
        results = {task: _result(cards[task], scores[task], library, mark) for task in held_out}
        write_record(folder / "scores" / f"{library.digest}.json", TaskScores(scores=scores))
        write_record(folder / "records" / f"{library.digest}.json", TaskResults(results=results))
        entrants[arm] = Entrant.of(label, commits[arm], [library]), scores
    board = scoreboard(
        SETTING,
        [Task(id=task, text=task) for task in held_out],
        entrants,
        [("C", "A"), ("B", "A"), ("D", "B"), ("C", "B")],
    )
    points = {
        arm: Point(commit=commits[arm], round=2 * (arm == "C"), runs=0, score=own.score)
        for arm, own in board.arms.items()
    }
    extras = {
        "curves": {"C": (points["A"], points["C"]), "D": (points["B"],)},
        "baselines": {"single": 0.55, "best one system": 0.7, "oracle": 0.99},
        "runs": 1800,
        "errors": 3,
        "spend": {"resolver": Spend(calls=900, input_tokens=9000, output_tokens=800, dollars=12.5)},
    }
    write_record(folder / STUDY_FILE, board.model_copy(update=extras))
    write_record(folder / "looks.json", Looks(looks=("first", "second")))
    return folder


def write_comparison(folder, mark="", dollars=0.02):
    def row(score, calls=0):
        cost = calls and dollars and calls * dollars
        return Row(
            score=around(score),
            by_seed=(score,),
            held_out=around(score),
            gain=around(score - 0.55),
            over_majority=around(score - 0.65),
            tie_rate=None,
            by_band={"low": around(score - 0.55)},
            spend=Spend(calls=calls, input_tokens=1000 * calls, dollars=cost),
            hindsight=score > 0.9,
        )

    methods = {"single": row(0.55), "majority": row(0.65), "checks": row(0.66)}
    methods |= {"pairwise": row(0.7, 2000), "veriharness": row(0.76, 900), "oracle": row(0.95)}
    comparison = Comparison(
        data=SETTING.data,
        player="with a script",
        library="starter",
        seeds=(0,),
        tasks=200,
        groups=50,
        left_out=0,
        unscored=0,
        errors=0,
        methods=methods,
        bands={"low": 200},
        agreement=Agreement(
            consensus=0,
            disputed=200,
            consensus_wrong=None,
            dispute_holds_right=0.9,
            commonest_right=0.6,
        ),
        pool_sizes={"majority": {1: 0.55, 5: 0.65}},
        sweeps={"repeats": {1: row(0.68, 1000), 2: row(0.7, 2000)}},
        calibration=None,
        notes=(f"No method revised: task {mark} has no reference.",),
    )
    write_record(folder / COMPARE_FILE, comparison)
    return folder


def _evolve(folder, mark, dev):
    store = LibraryStore(folder / "library")
    human = Skill("read-units", "Use for amounts.", "Read the unit line.\nThen the footnotes.\n")
    sharper = Skill(human.name, human.description, f"Read the unit line.\nThen {mark} the scale.\n")
    script = {"scripts/check.py": f"# {mark}\n".encode(), f"references/{_slug(mark)}.bin": b"\0"}
    drafts = Skill("doubt-drafts", f"Use for {mark} drafts.", f"Open {mark} the final.\n", script)
    evidence = Evidence(effect=around(0.1), tasks=60, fixed=dev[:3], broken=dev[3:4], fired=0.5)

    def candidate(skill, status, reason, evidence=evidence):
        edit = Edit((skill,), rationale=f"Because {mark} failed.")
        return Candidate(
            edit=edit, round=2, prompted_by=dev, status=status, reason=reason, evidence=evidence
        )

    libraries = {"A": Library(), "B": Library([human]), "C": Library([drafts])}
    libraries["D"] = libraries["B"]
    commits = {arm: store.commit(libraries[arm], f"Start {arm}") for arm in "AB"}
    commits["C"] = store.commit(libraries["C"], f"Add {mark}", commits["A"])
    commits["D"] = commits["B"]
    commits["D-promising"] = store.commit(Library([sharper]), f"Rewrite {mark}", commits["B"])
    for ref, commit in commits.items():
        store.set_ref(ref, commit)
    leaky = Skill(f"recall-{_slug(mark)}", mark, f"The answer is {mark}.")
    passed = evidence.model_copy(update={"confirmatory": True})
    versions = {
        "C": [
            Version(commit=commits["A"], round=0, runs=0, summary="Start"),
            Version(commit=commits["C"], round=2, runs=800, summary=mark, evidence=passed),
        ],
        "D": [Version(commit=commits["B"], round=0, runs=0, summary="Start")],
    }
    candidates = {
        "C": [
            candidate(drafts, "kept", f"it helped {mark}"),
            candidate(leaky, "rejected", f"leak: it quotes {mark}", None),
            candidate(Skill("idle", mark, mark), "rejected", f"{mark}: no gain"),
        ],
        "D": [candidate(sharper, "promising", "it seems to help")],
    }
    for name in "CD":
        lineage = Lineage(
            name=name,
            versions=versions[name],
            candidates=candidates[name],
            promising=commits.get(f"{name}-promising"),
            runs=800,
            errors=0,
            risk=0.1,
            forecast="A gain of 8 points could be seen.",
            stopped="The budget ended.",
            opened=dev,
        )
        write_record(folder / "lineages" / f"{name}.json", lineage)
    return libraries, commits


def _slug(mark):
    return "".join(filter(str.isalpha, mark.lower()))[:30] or "notes"


def _prose(draw, words):
    """Random words, which compress worse than real text does."""
    return " ".join(f"w{draw.randrange(20_000):x}" for _ in range(words))


def _card(task, mark, draw, with_pool):
    rollouts = {
        label: RolloutCard(artifact=f"{mark} {_prose(draw, 8)}", score=place % 2, system=mark)
        for place, label in enumerate(ROLLOUTS if with_pool else ())
    }
    text = f"{mark} What is asked in {task}? {_prose(draw, 30)}"
    return TaskCard(text=text, group=f"{mark} group", reference=f"{mark} 42", rollouts=rollouts)


def _result(card, score, library, mark):
    verdict = record.Verdict(
        id="R1",
        claim="answer",
        suspicion=mark,
        check=f"{mark} Recomputed the total.",
        evidence=[record.Evidence(source="t1", quote=f"{mark} {card.text[-60:]}", found=True)],
        outcome="overturned",
        value=f"{mark} 42",
        contradicted=["r01"],
        supported=True,
    )
    call = record.ToolCall(id="t1", tool="python", arguments=mark, output=card.text)
    values = {label: rollout.artifact for label, rollout in card.rollouts.items()}
    findings = [
        record.Finding(skill=skill.name, rollout=label, verdict="doubts", evidence=f"{mark} seen")
        for skill in library
        for label in ROLLOUTS[:2]
    ]
    verified = record.Record(
        method="veriharness",
        base="r02",
        claims=[record.Claim(name=f"answer{mark}", values=values)],
        findings=findings,
        check_errors={"idle": mark} if mark else {},
        plan=[f"set {mark}"],
        skills_used=[skill.name for skill in library],
        stages=[record.Stage(role="resolver", verdicts=[verdict], calls=[call], summary=mark)],
        adjudication=record.Adjudication(base="r02", reason=mark),
    )
    return TaskResult(score=score, feedback=mark, record=verified, revised=mark)
