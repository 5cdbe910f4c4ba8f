"""How long work tells its caller what it is doing. The base class tells no one."""


class Progress:
    def say(self, message: str) -> None:
        """A line worth keeping on screen."""

    def begin(self, stage: str, steps: int) -> None:
        """A batch of this many steps starts."""

    def advance(self) -> None:
        """One step of the batch is done."""


SILENT = Progress()
