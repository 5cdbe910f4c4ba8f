import pytest

from skills_library.library import Library
from skills_library.store import LibraryStore
from tests.support import real_runs

HEAVY = {"dspy", "git", "jinja2", "numpy", "pandas", "pydantic", "ray", "scipy"}


@pytest.mark.parametrize("command", ["--help", "log .", "diff . A A"])
def test_quick_commands_load_no_heavy_library(tmp_path, command):
    store = LibraryStore(tmp_path / "library")
    store.set_ref("A", store.commit(Library(), "Start"))
    (tmp_path / "skillratchet.toml").write_text("max_runs = 900", encoding="utf-8")
    process = real_runs.start(*command.split(), cwd=tmp_path, PYTHONPROFILEIMPORTTIME=1)
    loaded = {line.rpartition("|")[2].strip() for line in process.communicate()[1].splitlines()}
    assert process.returncode == 0 and "cyclopts" in loaded and not loaded & HEAVY
