"""The library's history, and its way out."""

import re
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from textwrap import indent

from dev_splits.errors import BadInput
from dev_splits.files import digest
from skillratchet import evidence, terminal
from skillratchet.terminal import JsonFlag, show_json
from skills_library.diff import SkillChange, diff_libraries
from skills_library.folder import load_library
from skills_library.library import Library
from skills_library.skill import Skill
from skills_library.skill_md import render_skill
from skills_library.store import Commit, LibraryStore


def log(folder: Path, rev: str | None = None, /, *, as_json: JsonFlag = False) -> None:
    """List the library's versions, newest first.

    Args:
        folder: The --out folder of a study or evolution.
        rev: List only this version and those before it.
    """
    store = _store(folder)
    versions = _versions(store, store.history(rev))
    if as_json:
        show_json({"current": store.current_ref(), "versions": versions})
        return
    for version in versions:
        _show_block(_heading(version), version["message"].strip().splitlines()[1:])


def diff(
    first: str, second: str, third: str | None = None, /, *, as_json: JsonFlag = False
) -> None:
    """Show what changed: `diff DIR OLD NEW` for two versions, `diff OLD NEW` for two folders.

    Args:
        first: DIR, or the old library's folder.
        second: The old version, or the new library's folder.
        third: The new version.
    """
    scores, dev = None, {}
    if third is None:
        if _is_run(first) or _is_run(second):
            raise BadInput("to compare versions, name two: skillratchet diff DIR OLD NEW")
        old, new = load_library(first), load_library(second)
    else:
        store = _store(Path(first))
        old, new = store.read(second), store.read(third)
        scores = evidence.score_change(Path(first), old, new)
        measured = evidence.version_evidence(Path(first))
        steps = reversed(store.between(second, third))
        dev = {commit.id: measured[commit.id] for commit in steps if commit.id in measured}
    changes = diff_libraries(old, new)
    if as_json:
        skills = [_change_json(change) for change in changes]
        show_json({"changes": skills, "held_out": scores and asdict(scores), "dev": dev})
        return
    _show_block("\n".join(change.title for change in changes) or "The skills are the same.")
    if scores:
        _show_block("\n".join(scores.describe()))
    elif third is not None and changes:
        _show_block("No held-out score is stored for both; `skillratchet eval` measures it.")
    for commit, measure in dev.items():
        _show_block(f"Version {commit[:8]}: " + "\n".join(evidence.describe_evidence(measure)))
    for change in changes:
        for file in change.files:
            _show_block(f"{change.name}/{file.path}", file.unified())


def show(folder: Path, skill: str, /, *, rev: str | None = None, as_json: JsonFlag = False) -> None:
    """Show one skill, with its history and evidence.

    Args:
        folder: The --out folder of a study or evolution.
        skill: The skill's name. It may be retired, or only ever proposed.
        rev: The version to read. By default the current one, or else the last that held it.
    """
    store = _store(folder)
    commits = store.history(rev, skill=skill)
    proposals = evidence.proposals(folder, skill)
    current = store.current_ref()
    places = [rev] if rev else [*([current] if current else []), *(c.id[:8] for c in commits)]
    place, found = _first_with(store, places, skill)
    if found is None and (rev or not proposals):
        names = {each.name for ref in ([rev] if rev else store.refs()) for each in store.read(ref)}
        raise BadInput(
            f"there is no skill {skill!r}; there are: {', '.join(sorted(names)) or 'none'}"
        )
    text, files = (render_skill(found).decode(), sorted(found.files)) if found else (None, [])
    versions = _versions(store, commits)
    if as_json:
        about = {"name": skill, "version": place, "text": text, "files": files}
        show_json({**about, "history": versions, "proposals": proposals})
        return
    _show_block(f"{skill}, as in {place}" if place else f"{skill} was proposed and never kept")
    _show_block(text or "")
    if files:
        _show_block("Files", files)
    if versions:
        _show_block("History", map(_heading, versions))
    for proposal in proposals:
        _show_proposal(proposal)


def revert(folder: Path, rev: str, /, *, on: str | None = None, as_json: JsonFlag = False) -> None:
    """Return to an earlier version, as a new commit.

    Args:
        folder: The --out folder of a study or evolution.
        rev: The version to restore.
        on: The branch to commit on. By default C for a version like C~1, else the current one.
    """
    from skillratchet.lock import locked

    store = _store(folder)
    target = store.resolve(rev)
    with locked(folder):
        refs, base = store.refs(), re.split(r"[~^]", rev)[0]
        branch = on or (base if base != rev and base in refs else store.current_ref())
        if branch is None:
            raise BadInput(f"no branch is checked out; name one of {', '.join(refs)} with --on")
        commit = store.revert(target, branch)
    changed = commit != refs[branch]
    if as_json:
        show_json({"ref": branch, "commit": commit, "restored": target, "changed": changed})
    elif changed:
        terminal.show(f"{branch} now holds the skills of {target[:8]}, as commit {commit[:8]}.")
    else:
        terminal.show(f"{branch} already holds the skills of {target[:8]}.")


def export(
    source: str | None = None,
    rev: str | None = None,
    /,
    *,
    to: str,
    home: bool = False,
    dry_run: bool = False,
    rollback: bool = False,
    as_json: JsonFlag = False,
) -> None:
    """Install a version in an agent, a folder or a zip. Your own skills are never replaced.

    Args:
        source: An --out folder, a folder of skills, or a shipped library such as `protocol`.
        rev: The version, where the source is an --out folder.
        to: claude, codex, gemini, a folder, or a file ending in .zip.
        home: Install for all projects, in the home folder, rather than for this one.
        dry_run: Print the plan and change nothing.
        rollback: Undo the last export to the target.
    """
    from skills_library.export import exportable, locate, write_zip
    from skills_library.install import Step, install, roll_back

    destination = locate(to, home=home)
    if rollback:
        steps = roll_back(destination, dry_run=dry_run)
    elif source is None:
        raise BadInput("name what to export: skillratchet export DIR REV --to TARGET")
    else:
        library = exportable(_library(source, rev), destination)
        if destination.suffix.lower() == ".zip":
            write_zip(library, destination, dry_run=dry_run)
            steps = [Step("add", skill.name) for skill in library]
        else:
            origin = digest(str(Path(source).resolve())) if Path(source).exists() else source
            steps = install(library, destination, origin, dry_run=dry_run)
    if as_json:
        plan = [asdict(step) for step in steps]
        show_json({"target": str(destination), "dry_run": dry_run, "steps": plan})
        return
    lines = [f"{s.action:<10}{s.skill}" + (f": {s.reason}" if s.reason else "") for s in steps]
    heading = "Would do, in" if dry_run else "Done, in"
    _show_block(f"{heading} {destination}:", lines or ["nothing: there are no skills"])


def _store(folder: Path) -> LibraryStore:
    return LibraryStore(folder / "library")


def _is_run(source: str) -> bool:
    return Path(source, "library", ".git").is_dir()


def _library(source: str, rev: str | None) -> Library:
    store = _store(Path(source))
    if rev is None and _is_run(source):
        raise BadInput(f"name the version to export, such as one of {', '.join(store.refs())}")
    return load_library(source) if rev is None else store.read(rev)


def _first_with(
    store: LibraryStore, revisions: list[str], skill: str
) -> tuple[str, Skill] | tuple[None, None]:
    for revision in revisions:
        if skill in (library := store.read(revision)):
            return revision, library[skill]
    return None, None


def _versions(store: LibraryStore, commits: list[Commit]) -> list[evidence.Json]:
    refs = store.refs()
    return [
        {
            "commit": commit.id,
            "parents": commit.parents,
            "refs": [name for name, tip in refs.items() if tip == commit.id],
            "subject": commit.subject,
            "message": commit.message,
            "by_user": commit.by_user,
        }
        for commit in commits
    ]


def _change_json(change: SkillChange) -> evidence.Json:
    files = [{"path": file.path, "diff": file.unified()} for file in change.files]
    return {"kind": change.kind, "name": change.name, "old_name": change.old_name, "files": files}


def _heading(version: evidence.Json) -> str:
    marks = ", ".join([*version["refs"], *(["yours"] if version["by_user"] else [])])
    return f"{version['commit'][:8]} {f'({marks}) ' if marks else ''}{version['subject']}"


def _show_proposal(proposal: evidence.Json) -> None:
    lines = [proposal["rationale"], proposal["reason"]]
    if proposal["prompted_by"]:
        lines.append(f"prompted by {evidence.some_tasks(proposal['prompted_by'])}")
    if proposal["evidence"]:
        lines += evidence.describe_evidence(proposal["evidence"])
    heading = f"Proposed for {proposal['lineage']} in round {proposal['round']}"
    _show_block(f"{heading}: {proposal['status']}", filter(None, lines))


def _show_block(heading: str, lines: Iterable[str] = ()) -> None:
    """A heading and its indented lines, then a blank one."""
    body = indent("\n".join(lines).strip("\n"), "    ")
    terminal.show(f"{heading}\n{body}".strip("\n") + "\n")
