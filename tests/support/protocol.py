"""Cases, skills, replies and a scripted agent for tests of the protocol."""

import json

from dev_splits.files import write_tree
from harness.agents.job import Played
from harness.case import Attempt, Case
from skills_library.skill import Skill


def pool(*answers, files=None, text="What was the total?"):
    attempts = tuple(Attempt(f"r{n:02d}", answer) for n, answer in enumerate(answers, 1))
    return Case(text, None, {"data.txt": "total: 12"} if files is None else files, attempts)


def pool_of_files(folder, *trees):
    attempts = []
    for number, tree in enumerate(trees, 1):
        write_tree(folder / str(number), tree)
        attempts.append(Attempt(f"r{number:02d}", deliverables=folder / str(number)))
    return Case("Write the report.", None, {"data.txt": "total: 12"}, tuple(attempts))


def skill(name, phase="", body="Look twice.", applies_to="", prints=()):
    """`prints` are the findings of its check, whatever the task."""
    lines = "\n".join(map(json.dumps, prints))
    files = {"scripts/check.py": f"print({lines!r})".encode()} if prints else {}
    metadata = {k: v for k, v in {"phase": phase, "applies-to": applies_to}.items() if v}
    return Skill(name, f"About {name}.", body, files, metadata)


def verdict(*cited, claim="answer", outcome="upheld", value="12", contradicted=()):
    return {
        "claim": claim,
        "suspicion": "It may be misread.",
        "check": "Looked it up.",
        "evidence": [{"source": source, "quote": quote} for source, quote in cited],
        "outcome": outcome,
        "value": value,
        "contradicted": list(contradicted),
    }


def report(*verdicts):
    return {"verdicts": list(verdicts)}


def step(change="Write 12.", *rests_on, file="answer.txt"):
    return {"file": file, "change": change, "rests_on": list(rests_on)}


def ruling(base="r01", **fields):
    empty = {"verdicts": [], "plan": [], "unresolved": [], "rebuild": False}
    return empty | {"base": base, "reason": "It fits the evidence."} | fields


def claims(**positions):
    """claims(total={"12": ["r01"], "13": ["r02"]})"""
    return {
        "claims": [
            {"name": name, "positions": [{"value": v, "rollouts": r} for v, r in held.items()]}
            for name, held in positions.items()
        ]
    }


DEFAULTS = {
    "claims": claims(total={"12": ["r01"]}),
    "adjudicator": ruling(),
    "reviser": {"summary": "Done."},
}


class Scripted:
    """An agent with a script per role: a reply, a Played, an error, or a function of the job."""

    identity = "scripted"

    def __init__(self, **scripts):
        self.scripts = DEFAULTS | scripts
        self.jobs = []

    @property
    def roles(self):
        return sorted(job.role for job in self.jobs)

    def job(self, role):
        return next(job for job in reversed(self.jobs) if job.role == role)

    def seen_by(self, role):
        """All the text that the role's latest job holds."""
        job = self.job(role)
        files = (
            f"{name} {content.decode(errors='replace')}" for name, content in job.files.items()
        )
        return "\n".join([job.instructions, job.prompt, *files])

    def play(self, job):
        self.jobs.append(job)
        script = self.scripts.get(job.role, report())
        result = script(job) if callable(script) else script
        if isinstance(result, Exception):
            raise result
        played = result if isinstance(result, Played) else Played(result, draft=job.draft or {})
        return Played(**vars(played) | {"reply": job.reply_type.model_validate(played.reply)})
