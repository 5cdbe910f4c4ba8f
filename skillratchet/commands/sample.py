"""`data sample`."""

from pathlib import Path

from dev_splits.summary import summarise
from skillratchet import sampling
from skillratchet.bars import bars
from skillratchet.settings import DEFAULTS, Settings
from skillratchet.terminal import JsonFlag, show, show_json


def sample(
    tasks: Path,
    /,
    *,
    out: Path | None = None,
    rollouts: int = 10,
    library: str = "empty",
    settings: Settings = DEFAULTS,
    as_json: JsonFlag = False,
) -> None:
    """Draw rollouts with --model or --run-cmd, and grade them. The same command resumes.

    Args:
        tasks: JSON Lines, a table or a pool folder. It is left as it is.
        out: The JSON Lines file to write. By default NAME.sampled.jsonl beside the tasks.
        rollouts: How many to add to each task.
        library: The skills that the agent works with.
    """
    named = tasks if tasks.stem.strip(".") else tasks.resolve()
    out = out or named.with_name(f"{named.stem}.sampled.jsonl")
    with bars() as progress:
        done = sampling.sample(
            tasks, out, rollouts=rollouts, library=library, progress=progress, **vars(settings)
        )
    pools = summarise(done.tasks)
    if as_json:
        show_json({"out": str(out), "drawn": done.drawn, "missing": done.missing, **vars(pools)})
        return
    show(f"Wrote {out}: {done.drawn:,} new rollouts; {done.missing:,} failed or ran past a limit.")
    if pools.single is not None:
        show(f"single {pools.single:.1%}, oracle {pools.oracle:.1%}")
