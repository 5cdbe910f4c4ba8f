"""`data get`, `data import` and `data check`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from dev_splits.errors import BadInput
from dev_splits.formats.pool_folder import write_pool_folder
from dev_splits.formats.rows import Layout
from dev_splits.load import load_tasks, read_tasks
from dev_splits.public.get import write_public_set
from dev_splits.save import write_tasks
from dev_splits.summary import summarise
from dev_splits.tasks import Task
from skillratchet.settings import pairs
from skillratchet.terminal import JsonFlag, note, show, show_json

Columns = Annotated[
    tuple[str, ...],
    Parameter(help="FIELD=NAME reads one of our fields from your column NAME. Repeat as needed."),
]
ScoreMax = Annotated[float, Parameter(help="The top score, where it is not 1.")]
Sheet = Annotated[str | None, Parameter(help="The sheet to read, where several hold tasks.")]
Overwrite = Annotated[bool, Parameter(help="Replace a different file that stands at --out.")]


def get(
    name: str,
    *,
    out: Path,
    copy: Annotated[Path | None, Parameter(name="--from")] = None,
    overwrite: Overwrite = False,
    as_json: JsonFlag = False,
) -> None:
    """Download a public set, or convert a local copy.

    Args:
        name: tatqa or spider.
        out: The JSON Lines file to write.
        copy: A folder that already holds the set's files.
    """
    _check_name(out)
    write_public_set(name, out, copy, overwrite=overwrite)
    note(f"wrote {out}")
    _show_summary(read_tasks(out), as_json)


def import_(
    source: Path,
    *,
    out: Path,
    column: Columns = (),
    score_max: ScoreMax = 1.0,
    sheet: Sheet = None,
    pool_folder: bool = False,
    overwrite: Overwrite = False,
    as_json: JsonFlag = False,
) -> None:
    """Turn a table or another tool's logs into tasks.

    Args:
        source: A table, JSON Lines, a Harbor job, ATIF or Inspect logs, or SpreadsheetBench.
        out: The JSON Lines file to write.
        pool_folder: Write a VeriHarness pool folder instead.
    """
    if out.exists() and source.exists() and out.samefile(source):
        raise BadInput(f"--out is the source itself, {source}; choose another file")
    tasks = read_tasks(source, Layout(pairs("column", column), score_max, sheet))
    if pool_folder:
        write_pool_folder(tasks, out)
    else:
        _check_name(out)
        write_tasks(tasks, out, overwrite=overwrite)
    note(f"wrote {out}")
    _show_summary(tasks, as_json)


def check(
    tasks: Path,
    *,
    grader: str | None = None,
    column: Columns = (),
    score_max: ScoreMax = 1.0,
    sheet: Sheet = None,
    as_json: JsonFlag = False,
) -> None:
    """Validate tasks and show their pool statistics.

    Args:
        tasks: Anything that `data import` reads.
        grader: Fills in missing scores: exact, numeric, spans, sql or "command:YOUR PROGRAM".
    """
    _show_summary(
        load_tasks(tasks, grader, Layout(pairs("column", column), score_max, sheet)), as_json
    )


def _check_name(out: Path) -> None:
    if out.suffix != ".jsonl":
        raise BadInput(f"--out is written as JSON Lines, so its name must end in .jsonl: {out}")


def _show_summary(tasks: list[Task], as_json: bool) -> None:
    summary = summarise(tasks)
    sources = list(dict.fromkeys(task.source for task in tasks if task.source))
    if as_json:
        show_json(asdict(summary) | {"sources": sources})
        return
    show(f"{summary.tasks:,} tasks in {summary.groups:,} groups")
    show(f"{summary.rollouts:,} rollouts, {summary.unscored:,} unscored")
    if summary.single is not None:
        show(f"{summary.winnable:,} pools whose scores differ")
        show(f"single           {summary.single:.1%}")
        if len(summary.systems) > 1:
            best, score = next(iter(summary.systems.items()))
            show(f"best one system  {score:.1%} ({best})")
        show(f"oracle           {summary.oracle:.1%}")
    for source in sources[:5]:
        show(source)
