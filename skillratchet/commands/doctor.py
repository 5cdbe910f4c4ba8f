"""`doctor`: try everything that a run depends on, before a run does."""

import shutil
from collections.abc import Iterator
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path

from dev_splits.errors import SkillratchetError
from dev_splits.tasks import Task
from evolve.work_runner import try_graders
from harness.artifacts.libreoffice import libreoffice
from harness.models.probes import Probe, probe_model
from harness.sandbox.probe import sandbox_problem
from skillratchet.engine import Engine, scratch_engine
from skillratchet.inputs import tasks_from
from skillratchet.settings import DEFAULTS, Settings
from skillratchet.terminal import JsonFlag, show_json, show_table


def doctor(
    tasks: Path | None = None, /, *, settings: Settings = DEFAULTS, as_json: JsonFlag = False
) -> None:
    """Try the model, logprobs, sandbox, grader and git, and name each fix.

    Args:
        tasks: Try the grader on these.
    """
    with scratch_engine(settings) as (engine, scratch):
        trial = tasks_from(tasks, settings, scratch) if tasks else [_SAMPLE]
        probes = [*_machine(), _grader(engine, trial), *_players(engine)]
    failed = [probe.name for probe in probes if probe.required and not probe.ok]
    if as_json:
        show_json({"ok": not failed, "checks": [asdict(probe) for probe in probes]})
    else:
        show_table(("Check", "", "Found"), [_row(probe) for probe in probes])
    if failed:
        raise SkillratchetError(f"these need fixing: {', '.join(failed)}")


_SAMPLE = Task("doctor", "What is 2 + 2?", reference="4")


def _machine() -> Iterator[Probe]:
    git, problem, office = shutil.which("git"), sandbox_problem(), libreoffice()
    yield Probe("git", bool(git), git or "not on PATH", "Install git.")
    yield Probe("sandbox", not problem, problem or "scripts run confined")
    readers = all(find_spec(module) for module in ("docx", "pptx", "pypdfium2"))
    fix = "For docx, pptx and pdf, install skillratchet with its `office` extra."
    yield Probe("office readers", readers, "installed" if readers else "missing", fix, False)
    fix = "Install LibreOffice to recalculate workbooks."
    yield Probe("recalculation", bool(office), str(office or "no LibreOffice"), fix, False)


def _grader(engine: Engine, tasks: list[Task]) -> Probe:
    try:
        try_graders(tasks, engine.grader)
    except SkillratchetError as error:
        return Probe("grader", False, str(error), "Check --grader, and the tasks' references.")
    return Probe("grader", True, f"graded task {tasks[0].id!r}")


def _players(engine: Engine) -> Iterator[Probe]:
    settings = engine.settings
    if settings.model:
        yield from probe_model(engine.model_settings)
    else:
        yield Probe("model", False, "none: checks only, no LLM", "Name one with --model.", False)
    commands = {settings.agent, settings.run_cmd, *engine.cast.values()} - {"model", "inbox"}
    for command in sorted(filter(None, commands)):
        try:
            engine.program(command)
        except SkillratchetError as error:
            yield Probe("agent", False, str(error))
        else:
            yield Probe("agent", True, f"{command} can be started; its login was not tried")


def _row(probe: Probe) -> tuple[str, str, str]:
    if probe.ok:
        return probe.name, "ok", probe.detail
    return (
        probe.name,
        "FAIL" if probe.required else "note",
        f"{probe.detail.rstrip('.')}. {probe.fix}",
    )
