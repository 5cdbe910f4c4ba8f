"""`demo`, `study`, `evolve` and `prune`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from dev_splits.example.generate import write_example
from reports.page import REPORT_FILE, write_report
from skillratchet import evolving, studying
from skillratchet.bars import bars
from skillratchet.budget import EVOLUTION, STUDY
from skillratchet.dry_run import DryRunFlag, estimate_growth
from skillratchet.inputs import library_from
from skillratchet.settings import DEFAULTS, Settings
from skillratchet.tables import show_evolved, show_scoreboard
from skillratchet.terminal import JsonFlag, note


def demo(
    folder: Path = Path("demo"), /, *, settings: Settings = DEFAULTS, as_json: JsonFlag = False
) -> None:
    """Generate synthetic back-office tasks and run a study on them.

    Args:
        folder: Where the tasks, the library and the report go.
    """
    note("Generating the synthetic example.")
    study(
        write_example(folder / "example", settings.seed),
        out=folder,
        settings=settings,
        as_json=as_json,
    )


def study(
    tasks: Path,
    /,
    *,
    out: Path,
    human: str = "starter",
    folds: int = 1,
    curves: bool = False,
    dry_run: DryRunFlag = False,
    settings: Settings = DEFAULTS,
    as_json: JsonFlag = False,
) -> None:
    """Evolve C and D, score A, B, C and D on held-out tasks, and write the report.

    Args:
        tasks: JSON Lines, a table or a pool folder.
        out: The folder for the results. The same one again resumes.
        human: Library B: a folder of skills, or the name of a shipped library.
        folds: Rotate the held-out part this many ways, and pool the results.
        curves: Also score every version on held-out. Where runs are free it is always done.
    """
    if dry_run:
        estimate_growth(STUDY, tasks, settings, library_from(human), folds, as_json)
        return
    with bars() as progress:
        board = studying.study(
            tasks, out, human=human, folds=folds, curves=curves, progress=progress, **vars(settings)
        )
    show_scoreboard(board, as_json)
    note(f"The report is {out / REPORT_FILE}, and the history is in {out / 'library'}.")


def evolve(
    tasks: Path,
    /,
    *,
    out: Path,
    start: Annotated[str, Parameter(name="--from")] = "empty",
    dry_run: DryRunFlag = False,
    settings: Settings = DEFAULTS,
    as_json: JsonFlag = False,
) -> None:
    """Grow one library on the dev tasks: C from nothing, or D from a library.

    Args:
        tasks: JSON Lines, a table or a pool folder.
        out: The folder for the results. The same one again resumes, or takes in new tasks.
        start: A folder of skills, or the name of a shipped library.
    """
    if dry_run:
        estimate_growth(EVOLUTION, tasks, settings, library_from(start), 1, as_json)
        return
    with bars() as progress:
        result = evolving.evolve(tasks, start=start, out=out, progress=progress, **vars(settings))
    write_report(out)
    show_evolved(result, as_json)


def prune(
    folder: Path,
    rev: str | None = None,
    /,
    *,
    tasks: Path | None = None,
    settings: Settings = DEFAULTS,
    as_json: JsonFlag = False,
) -> None:
    """Retire the skills that dev tasks show not to pay their way, on the branch `pruned`.

    Args:
        folder: The --out folder of a study or evolution, whose settings apply; or a new one.
        rev: A version, or a folder of skills. By default the current version.
        tasks: By default the folder's own.
    """
    with bars() as progress:
        result = evolving.prune(folder, rev, tasks=tasks, progress=progress, **vars(settings))
    write_report(folder)
    show_evolved(result, as_json)
