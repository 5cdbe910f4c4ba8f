"""Tasks and libraries, from whatever a caller names them by."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from dev_splits.errors import BadInput
from dev_splits.formats.rows import Layout
from dev_splits.load import read_tasks
from dev_splits.split import SPLIT_FILE, Split, read_split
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
        for task in tasks:
            if problem := _problem(task):
                raise BadInput(f"task {task.id!r}: {problem}")
        [(commonest, count)] = Counter(task.id for task in tasks).most_common(1)
        if count > 1:
            raise BadInput(f"duplicate task id {commonest!r}")
    _keep_out_of_sight(out, tasks)
    return tasks


def stored_split(out: Path) -> Split | None:
    return read_split(out / SPLIT_FILE) if (out / SPLIT_FILE).exists() else None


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


def _problem(task: Task) -> str | None:
    """What would be refused in a file, in a task that a caller built."""
    optional = (task.group, task.reference, *(r.answer for r in task.rollouts))
    texts = (task.id, task.text, *task.files.values(), *(t for t in optional if t is not None))
    if not all(isinstance(text, str) for text in texts):
        return "its id, text, group, reference, files and answers must be strings"
    for path in filter(None, (task.reference_file, *_shown(task))):
        if not isinstance(path, Path) or not path.exists():
            return f"{path!r} must be a Path that exists"
    if not all(r.score is None or 0 <= r.score <= 1 for r in task.rollouts):
        return "a rollout's score must be from 0 to 1, or None"
    return None


def _shown(task: Task) -> list[Path | None]:
    return [task.workspace, *(path for r in task.rollouts for path in (r.deliverables, r.state))]


def _keep_out_of_sight(out: Path, tasks: Sequence[Task]) -> None:
    """The output folder holds scores, so it cannot lie where an agent looks."""
    for folder in {path for task in tasks for path in _shown(task) if path}:
        if out.resolve().is_relative_to(folder.resolve()):
            raise BadInput(f"--out lies in {folder}, where an agent would see its scores")
