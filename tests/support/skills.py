"""Skills, plain git and crashes, for tests of the library."""

import multiprocessing
import os
import signal
import subprocess
import sys

from hypothesis import strategies as st

from skills_library.library import Library
from skills_library.skill import Skill

_AWKWARD = ["---", "\n---\n", "\r\n", "\n", ": ", " #", "*", "'", '"', "\\", "\0", "\x85", "\ufeff"]
_TYPED = ["true", "null", "no", "1.10", "1.5", "007", "~", "2024-01-01", "<<", "[a]", "é日本😀"]
texts = st.lists(st.sampled_from(_AWKWARD + _TYPED) | st.text(max_size=4), max_size=5).map("".join)
_paths = st.sampled_from(["scripts/check.py", "scripts.txt", "a b/日本.md", "r/SKILL.md", "r-1"])
skills = st.builds(
    Skill,
    name=st.sampled_from(["a", "a-b", "10", "true", "null", "1e3", "Not_Valid"]),
    description=texts,
    body=texts,
    files=st.dictionaries(_paths, st.binary(max_size=8), max_size=3),
    metadata=st.dictionaries(texts | st.just("phase"), texts, max_size=3),
    extra=st.dictionaries(
        st.sampled_from(["license", "allowed-tools", "user-invocable"]),
        texts | st.booleans() | st.integers(0, 99) | st.lists(texts, max_size=2),
    ),
    executable=st.frozensets(_paths),
)


def skill(name, body="Check it.\n", **fields):
    return Skill(name, f"When to use {name}.", body, **fields)


def library(**bodies):
    return Library(skill(name, body) for name, body in bodies.items())


def git(folder, *arguments):
    """Plain git, as a user runs it."""
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    command = ["git", "-c", "user.name=User", "-c", "user.email=user@example.com", *arguments]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode().strip()


def killed_at(step, work):
    """Run work in a child that is killed before its nth rename. False if it finished first."""

    def doomed():
        renames = iter(range(step))

        def watch(event, _):
            if event == "os.rename" and next(renames, None) is None:
                os.kill(os.getpid(), signal.SIGKILL)

        sys.addaudithook(watch)
        work()

    child = multiprocessing.get_context("fork").Process(target=doomed)
    child.start()
    child.join()
    assert child.exitcode in (0, -signal.SIGKILL)
    return child.exitcode != 0
