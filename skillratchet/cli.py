"""The command line: the table of commands, and errors as exit statuses."""

import io
import sys
from collections.abc import Sequence
from contextlib import nullcontext

from cyclopts import App, CycloptsError, Parameter

from dev_splits.disk import stopping_if_full
from dev_splits.errors import BadInput, Paused, SkillratchetError
from skillratchet.config_file import read_config
from skillratchet.process import own_process
from skillratchet.terminal import note

COMMANDS = {
    "demo": ("growing:demo", "Run a study on generated example tasks. No key, no network."),
    "study": ("growing:study", "Evolve C and D, then score A, B, C and D on held-out tasks."),
    "evolve": ("growing:evolve", "Grow one library, on the dev tasks only."),
    "prune": ("growing:prune", "Retire the skills that are shown not to pay their way."),
    "eval": ("scoring:evaluate", "Score library versions on held-out tasks."),
    "verify": ("scoring:verify", "Deliver an artifact and a record for each task."),
    "compare": ("compare:compare", "Score every available method on the same pools."),
    "progress": ("compare:progress", "Score each step along the rollouts' trajectories."),
    "report": ("report:report", "Rebuild report.html."),
    "log": ("history:log", "List the library's versions."),
    "diff": ("history:diff", "Show what changed between two versions or folders."),
    "show": ("history:show", "Show one skill, with its history and evidence."),
    "revert": ("history:revert", "Return to an earlier version, as a new commit."),
    "export": ("history:export", "Install a version in an agent, a folder or a zip."),
    "doctor": ("doctor:doctor", "Try the model, sandbox, grader and git, and name each fix."),
}
DATA_COMMANDS = {
    "get": ("data:get", "Download a public set, or convert a local copy."),
    "import": ("data:import_", "Turn another tool's logs into tasks."),
    "check": ("data:check", "Validate tasks and show their pool statistics."),
    "sample": ("sample:sample", "Draw and grade new rollouts."),
}


def main(arguments: Sequence[str] | None = None) -> int:
    """With no `arguments`, this process is taken to be the command's own."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with stopping_if_full(), own_process() if arguments is None else nullcontext():
            command, bound, _ = _app().parse_args(arguments, exit_on_error=False, print_error=False)
            command(*bound.args, **bound.kwargs)
    except CycloptsError as error:
        note(f"error: {error}")
        return BadInput.exit_status
    except SkillratchetError as error:
        note(f"{'stopped' if isinstance(error, Paused) else 'error'}: {error}")
        return error.exit_status
    except KeyboardInterrupt:
        note("stopped: interrupted. Run the same command to continue.")
        return Paused.exit_status
    except BrokenPipeError:  # the reader, such as `head`, has all that it wants
        sys.stdout = io.StringIO()
    except OSError as error:
        note(f"error: {error}")
        return SkillratchetError.exit_status
    return 0


def _app() -> App:
    app = App(
        name="skillratchet",
        help="Grow an agent's skill library from its failures, and measure the gain.",
        help_format="plaintext",
        config=read_config(),
        default_parameter=Parameter(negative=()),
        verbose=False,
    )
    data = App(name="data", help="Get, import, check and sample tasks.", sort_key=len(COMMANDS))
    for parent, commands in ((app, COMMANDS), (data, DATA_COMMANDS)):
        for place, (name, (target, summary)) in enumerate(commands.items()):
            parent.command(
                f"skillratchet.commands.{target}", name=name, help=summary, sort_key=place
            )
    app.command(data)
    return app
