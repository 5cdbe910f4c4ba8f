"""A lineage's versions in git, each with a message that says why it exists."""

from collections.abc import Sequence
from dataclasses import dataclass

from evolve.lineage import Evidence, Version
from evolve.selection.docket import Entry
from evolve.selection.gate import Look
from skills_library.library import Library
from skills_library.store import LibraryStore

NAMED_TASKS = 8
SUBJECT_LENGTH = 72


@dataclass
class _Step:
    library: Library
    round: int
    runs: int
    subject: str
    paragraphs: list[str]
    evidence: Evidence


class History:
    """Steps wait until the gate is passed. If it never is, they form the promising branch."""

    def __init__(self, name: str, start: Library, start_commit: str, store: LibraryStore) -> None:
        self.versions = [Version(commit=start_commit, round=0, runs=0, summary="Start")]
        self._name, self._store = name, store
        self._start = self._latest = start
        self._members: Sequence[Entry] = ()
        self._steps: list[_Step] = []
        if name not in store.refs():
            store.set_ref(name, start_commit)

    def add(
        self, library: Library, members: Sequence[Entry], evidence: Evidence, round: int, runs: int
    ) -> None:
        """Note a new best guess, with its evidence against the one before."""
        paragraphs = [_story(entry) for entry in members if entry not in self._members]
        if left := [entry for entry in self._members if entry not in members]:
            paragraphs.append("\n".join(f"Withdraws {_names(e)}: {e.reason}." for e in left))
        paragraphs.append(f"Round {round}, against the previous version: {describe(evidence)}")
        subject = _subject(self._latest, library)
        self._steps.append(_Step(library, round, runs, subject, paragraphs, evidence))
        self._latest, self._members = library, members

    def confirm(self, look: Look) -> None:
        step = self._steps[-1]
        step.evidence = look.evidence
        step.paragraphs.append(
            f"Passed the gate (p = {look.p:.2g}, risk {look.risk:.2g}). On sealed tasks, against "
            f"the start: {describe(look.evidence)}"
        )

    def commit(self) -> None:
        """Advance the lineage over the waiting steps."""
        self.versions += self._write()
        self._steps = []
        self._store.set_ref(self._name, self.versions[-1].commit)

    def close(self) -> str | None:
        """Set the branches. A best guess that is still waiting gets its own, and is returned."""
        branch, head = f"{self._name}-promising", self.versions[-1].commit
        self._store.set_ref(self._name, head)
        waiting = self._steps and self._latest != self._start
        commit = self._write("Promising, not proven.")[-1].commit if waiting else None
        if commit or branch in self._store.refs():
            self._store.set_ref(branch, commit or head)
        return commit

    def _write(self, *notes: str) -> list[Version]:
        versions, commit = [], self.versions[-1].commit
        for step in self._steps:
            message = "\n\n".join([step.subject, *step.paragraphs, *notes])
            commit = self._store.commit(step.library, message, commit)
            versions.append(
                Version(
                    commit=commit,
                    round=step.round,
                    runs=step.runs,
                    summary=step.subject,
                    evidence=step.evidence,
                )
            )
        return versions


def describe(evidence: Evidence) -> str:
    effect, kind = evidence.effect, "confirmatory" if evidence.confirmatory else "exploratory"
    lines = [
        f"{100 * effect.value:+.1f} points [{100 * effect.low:+.1f}, {100 * effect.high:+.1f}] "
        f"on {evidence.tasks:,} dev tasks ({kind})."
    ]
    for label, tasks in (("Fixed", evidence.fixed), ("Broken", evidence.broken)):
        if tasks:
            lines.append(f"  {label}: {_some(tasks)}")
    return "\n".join(lines)


def _story(entry: Entry) -> str:
    lines = [f"{_names(entry)}: {_one_line(entry.edit.rationale) or entry.reason}"]
    if entry.prompted_by:
        lines.append(f"  Prompted by failures on {_some(entry.prompted_by)}")
    if entry.evidence:
        lines.append(f"  Effect, for {entry.evidence.tokens:+,} tokens: {describe(entry.evidence)}")
    return "\n".join(lines)


def _subject(old: Library, new: Library) -> str:
    changes = {
        "add": [skill.name for skill in new if skill.name not in old],
        "rewrite": [s.name for s in new if s.name in old and s != old[s.name]],
        "retire": [skill.name for skill in old if skill.name not in new],
    }
    subject = "; ".join(f"{verb} {', '.join(names)}" for verb, names in changes.items() if names)
    if len(subject) > SUBJECT_LENGTH:
        subject = "; ".join(
            f"{verb} {len(names)} skill{'s' * (len(names) > 1)}"
            for verb, names in changes.items()
            if names
        )
    return subject[:1].upper() + subject[1:]


def _names(entry: Entry) -> str:
    return ", ".join(entry.edit.names)


def _some(tasks: Sequence[str]) -> str:
    more = len(tasks) - NAMED_TASKS
    named = map(_one_line, tasks[:NAMED_TASKS])
    return ", ".join(named) + (f" and {more:,} more" if more > 0 else "")


def _one_line(text: str) -> str:
    """Text from a task or a proposer cannot pose as a line of ours."""
    return " ".join(text.split())
