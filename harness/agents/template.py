"""A user's command line, filled in without a shell."""

import os
import re
import shlex
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from dev_splits.errors import BadInput

PLACEHOLDER = re.compile(r"\{(prompt|prompt_file|folder|skills)\}")
_WHOLE_PROMPT = re.compile(r"(--[\w-]+=)?\{prompt\}")
_RUNS_CODE = re.compile(r"((ba|da|z|k|fi)?sh|python[\d.]*|node|perl|ruby)( -\S+)* -\w*[ce]$")
_SHELL_SYNTAX = {"|", "||", "&&", ";", "<", ">", ">>", "2>&1"}
_SCRIPTS = {".py", ".sh", ".js", ".mjs", ".ts", ".rb"}


def split_command(command: str) -> list[str]:
    """The command's words. Raises BadInput for one that could not work, or not safely."""
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise BadInput(f"the agent's command cannot be split into words: {error}") from None
    if not words:
        raise BadInput("the agent's command is empty")
    for index, word in enumerate(words):
        if word in _SHELL_SYNTAX:
            raise BadInput(f"no shell runs the agent's command, so put its {word!r} in a script")
        is_code = _RUNS_CODE.search(" ".join(words[:index]))
        if "{prompt}" in word and (is_code or not _WHOLE_PROMPT.fullmatch(word)):
            raise BadInput(
                "{prompt} must be an argument of its own, never part of a script, where a task's "
                "text could run as code. Use {prompt_file} or standard input"
            )
    return words


def anchored(words: Sequence[str]) -> list[str]:
    """Make the program and its scripts absolute, since it will run in another folder."""
    program = shutil.which(words[0])
    if program is None:
        raise BadInput(f"the agent's program {words[0]!r} was not found, or is not executable")
    arguments = [str(Path(word).absolute()) if is_script(word) else word for word in words[1:]]
    return [str(Path(program).absolute()), *arguments]


def is_script(word: str) -> bool:
    looks_local = word.startswith(("./", "../", "/")) or Path(word).suffix in _SCRIPTS
    return looks_local and os.path.isfile(word)  # noqa: PTH113 - Path raises on a long word


def filled(words: Sequence[str], values: Mapping[str, str]) -> list[str]:
    """One pass, so that a placeholder within a value stays text."""
    if values["prompt"].startswith("-"):  # or it would be read as an option
        values = {**values, "prompt": f" {values['prompt']}"}
    return [PLACEHOLDER.sub(lambda found: values[found[1]], word) for word in words]
