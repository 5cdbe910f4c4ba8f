"""The baseline with no gate: a coding agent reads all of dev, and all its checks are kept."""

import json
from pathlib import Path

from dev_splits.files import write_tree
from dev_splits.split import split_tasks
from evolve.pool_runner import labelled
from evolve.proposers.briefing import Briefing
from evolve.proposers.drafts import EditDraft
from harness.agents.inbox import Inbox
from harness.agents.job import Job
from harness.case import blind
from skillratchet import Library, load_tasks
from skills_library.folder import library_tree

PROMPT = """\
This job differs from the above in one way: nothing that you write is measured or filtered. All of
it becomes the library, which is then scored on new tasks of the same kind. Put up to ten skills in
your one candidate, to make that score as high as you can. `tasks/` holds every task that is
available, and `key.json` their scores and references.
"""


def write_ungated(source: Path, seed: int, inbox: Path, reply: Path) -> None:
    """Hand out the job, or store its reply. Raises Waiting until there is one."""
    tasks = load_tasks(source)
    files, key = {}, {}
    for number, task in enumerate(split_tasks(tasks, seed).sides(tasks)[0]):
        files |= {f"tasks/{number}/{path}": text for path, text in blind(task, seed).tree().items()}
        scores = {label: rollout.score for label, rollout in labelled(task, seed).items()}
        key[number] = {"scores": scores, "reference": task.reference}
    files["key.json"] = json.dumps(key, indent=1).encode()
    job = Job("baseline", Briefing("vote", revises=True).instructions(), PROMPT, EditDraft, files)
    reply.write_text(Inbox(inbox).play(job).reply.model_dump_json(indent=1), encoding="utf-8")


def ungated_library(reply: Path, folder: Path) -> Path:
    edit = EditDraft.model_validate_json(reply.read_bytes()).edit(Library())
    write_tree(folder, library_tree(Library(edit.put)))
    return folder
