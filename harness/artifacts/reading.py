"""One named error for every file that cannot be read."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePath

from dev_splits.errors import BadInput, SkillratchetError

WORKBOOKS = (".xlsx", ".xlsm")


class Unreadable(BadInput):
    """A file is corrupt, or past a limit. In a rollout, that is evidence against it."""


class PastLimit(Unreadable):
    """A file may be sound, but is larger than will be read."""


def suffix(name: str) -> str:
    return PurePath(name).suffix.lower()


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Name the file in whatever a reader raises; on damaged input that can be any exception."""
    try:
        yield
    except SkillratchetError:
        raise
    except ImportError as error:
        raise SkillratchetError(
            f"reading {name} needs the module {error.name}: pip install 'skillratchet[office]'"
        ) from error
    except Exception as error:
        raise Unreadable(f"{name} cannot be read: {type(error).__name__}: {error}") from error
