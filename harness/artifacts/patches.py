"""Code patches, read and applied by `git apply`, which keeps them inside their folder."""

import os
import re
import subprocess
from pathlib import Path

from dev_splits.errors import BadInput

_MAKES_LINK = re.compile(rb"^(?:new (?:file )?mode|index \S+) 120000", re.MULTILINE)


def touched(patch: bytes, folder: Path) -> str:
    """Each file with its lines added and removed, then creations, deletions and renames."""
    return _git_apply(patch, folder, "--numstat", "--summary")


def apply_patch(patch: bytes, folder: Path, *, check_only: bool = False) -> None:
    """Apply all of a patch, or none of it and say why."""
    if _MAKES_LINK.search(patch):
        raise BadInput("the patch makes a symbolic link, which could lead out of its folder")
    _git_apply(patch, folder, "--check" if check_only else "--apply")


def _git_apply(patch: bytes, folder: Path, *options: str) -> str:
    done = subprocess.run(
        ["git", "-c", "core.quotePath=false", "apply", "--whitespace=nowarn", *options],
        input=patch if patch.endswith(b"\n") else patch + b"\n",
        cwd=folder,
        capture_output=True,
        # Inside a repository, git would take paths from its root and skip them without a word.
        env={
            "PATH": os.environ.get("PATH", os.defpath),
            "GIT_DIR": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
        },
        check=False,
    )
    if done.returncode:
        reason = done.stderr.decode("utf-8", "replace").strip()
        raise BadInput(f"the patch does not apply to {folder}: {reason}")
    return done.stdout.decode("utf-8", "replace").rstrip()
