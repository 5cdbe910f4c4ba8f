"""Progress on stderr: a bar on a terminal, and lines alone elsewhere."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress
from rich.console import Console

from evolve.progress import Progress
from skills_library.text import printable


class Bars(Progress):
    def __init__(self, display: progress.Progress) -> None:
        self._display = display
        self._bar = display.add_task("", visible=False)

    def say(self, message: str) -> None:
        self._display.console.print(printable(message), soft_wrap=True)

    def begin(self, stage: str, steps: int) -> None:
        self._display.reset(self._bar, total=steps, description=printable(stage), visible=True)

    def advance(self) -> None:
        self._display.advance(self._bar)


@contextmanager
def bars() -> Iterator[Progress]:
    console = Console(stderr=True, markup=False, emoji=False, highlight=False)
    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    ) as display:
        yield Bars(display)
