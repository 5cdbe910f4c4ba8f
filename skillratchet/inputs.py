"""Tasks and libraries, from whatever a caller names them by."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from dev_splits.errors import BadInput
from dev_splits.formats.rows import Layout
from dev_splits.load import read_tasks
from dev_splits.tasks import Task
from skillratchet.settings import Settings, pairs
from skills_library.folder import load_library, shipped_names
from skills_library.library import Library
from skills_library.skill import Skill
from skills_library.store import LibraryStore

TaskSource = str | Path | Iterable[Task]
LibrarySource = str | Path | Iterable[Skill]


def tasks_from(source: TaskSource, settings: Settings, out: Path) -> list[Task]:
    """Tasks as they are stored, ungraded. Bad input is refused before `out` is touched."""
    if isinstance(source, str | Path):
        layout = Layout(pairs("column", settings.column), settings.score_max, settings.sheet)
        tasks = read_tasks(Path(source), layout)
    else:
        tasks = list(source)
        if not tasks or not all(isinstance(task, Task) for task in tasks):
            raise BadInput("tasks are a path, or a list of one Task or more")
        [(commonest, count)] = Counter(task.id for task in tasks).most_common(1)
        if count > 1:
            raise BadInput(f"duplicate task id {commonest!r}")
    _keep_out_of_sight(out, tasks)
    return tasks


def library_from(source: LibrarySource) -> Library:
    return load_library(source) if isinstance(source, str | Path) else Library(source)


def find_version(store: LibraryStore, name: str) -> tuple[Library, str | None]:
    """A version and its commit; or else a folder or a shipped library, which has none."""
    try:
        commit = store.resolve(name)
    except BadInput:
        if name in shipped_names() or Path(name).is_dir():
            return load_library(name), None
        raise
    return store.read(commit), commit


def describe_library(source: LibrarySource) -> str:
    if source == "empty":
        return "empty"
    return f"{source} (model-written)" if source in shipped_names() else "human"


def describe_data(tasks: Sequence[Task]) -> str:
    sources = dict.fromkeys(task.source for task in tasks if task.source)
    return " ".join(list(sources)[:3]) or "Your own tasks."


def _keep_out_of_sight(out: Path, tasks: Sequence[Task]) -> None:
    """The output folder holds scores, so it cannot lie where an agent looks."""
    shown = {task.workspace for task in tasks}
    shown.update(path for t in tasks for r in t.rollouts for path in (r.deliverables, r.state))
    for folder in filter(None, shown):
        if out.resolve().is_relative_to(folder.resolve()):
            raise BadInput(f"--out lies in {folder}, where an agent would see its scores")
