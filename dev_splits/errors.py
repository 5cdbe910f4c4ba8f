"""Every way in which work stops, and the exit status that each gives."""


class SkillratchetError(Exception):
    """A fault that ends the command, with a message that names the cause and the fix."""

    exit_status = 1


class BadInput(SkillratchetError, ValueError):
    """A file, option or argument cannot be used as given."""

    exit_status = 2


class Paused(SkillratchetError):
    """Work stopped early, and running the same command again continues it."""

    exit_status = 3


class Waiting(Paused):
    """A job awaits its reply in the inbox. The rest of the batch still goes ahead."""


class RunError(Exception):
    """One run failed through no fault of its skills. It is retried, never scored or cached."""


class Overrun(Exception):
    """One run passed a limit on time or context, which counts against the library it carried."""
