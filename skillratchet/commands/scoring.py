"""`eval` and `verify`."""

from pathlib import Path

from dev_splits.errors import BadInput, SkillratchetError
from evolve.scoreboard import Scoreboard
from reports.page import write_report
from skillratchet import evaluating, verifying
from skillratchet.bars import bars
from skillratchet.dry_run import DryRunFlag, estimate_verifying
from skillratchet.settings import DEFAULTS, Settings
from skillratchet.tables import show_scoreboard, show_verified
from skillratchet.terminal import JsonFlag


def evaluate(
    folder: Path,
    /,
    *revs: str,
    tasks: Path | None = None,
    max_drop: float | None = None,
    min_score: float | None = None,
    settings: Settings = DEFAULTS,
    as_json: JsonFlag = False,
) -> None:
    """Score library versions on held-out tasks, with each one's gain over the first.

    Args:
        folder: The --out folder of a study or evolution, whose settings apply.
        revs: Versions, or folders of skills. By default A, B, C and D.
        tasks: Score on these instead, to see whether a library transfers.
        max_drop: Exit 1 if a version scores more than this (0 to 1) below the first.
        min_score: Exit 1 if the last version scores below this (0 to 1).
    """
    if not all(limit is None or 0 <= limit <= 1 for limit in (max_drop, min_score)):
        raise BadInput("--max-drop and --min-score run from 0 to 1, so two points are 0.02")
    if max_drop is not None and len(set(revs)) == 1:
        raise BadInput("--max-drop compares versions with the first, so name two or more")
    with bars() as progress:
        board = evaluating.evaluate(folder, revs, tasks=tasks, progress=progress, **vars(settings))
    write_report(folder)
    show_scoreboard(board, as_json)
    _fail_on_regression(board, max_drop, min_score)


def _fail_on_regression(board: Scoreboard, max_drop: float | None, min_score: float | None) -> None:
    for name, gain in board.gains.items():
        if max_drop is not None and gain.value < -max_drop:
            raise SkillratchetError(
                f"regression: {name} is {gain.value:+.3f}, past --max-drop {max_drop:g}"
            )
    name, last = list(board.arms.items())[-1]
    if min_score is not None and last.score.value < min_score:
        raise SkillratchetError(
            f"regression: {name} scores {last.score.value:.3f}, under --min-score {min_score:g}"
        )


def verify(
    tasks: Path,
    /,
    *,
    out: Path,
    library: str | None = None,
    dry_run: DryRunFlag = False,
    settings: Settings = DEFAULTS,
    as_json: JsonFlag = False,
) -> None:
    """Deliver an artifact and a record for each task, in OUT/verified/. No score is needed.

    Args:
        tasks: JSON Lines, a table or a pool folder.
        out: The folder for the results. The same one again resumes.
        library: A folder of skills, or a shipped one. By default starter; none for llm-verifier.
    """
    if dry_run:
        estimate_verifying(tasks, settings, verifying.chosen_library(library, settings), as_json)
        return
    with bars() as progress:
        done = verifying.verify(tasks, out, library=library, progress=progress, **vars(settings))
    show_verified(done, out, as_json)
    if done.errors:
        task, error = min(done.errors.items())
        raise SkillratchetError(
            f"{len(done.errors)} tasks have no result, such as {task!r}: {error}. "
            "The same command tries them again"
        )
