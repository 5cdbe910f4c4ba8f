"""A disk that really fills, and a locale that is not UTF-8."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.support import real_runs
from tests.support.cli import cli


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """A study's command, and its result where nothing is wrong."""
    folder = tmp_path_factory.mktemp("study")
    tasks, human = real_runs.write_pools(folder, 40), real_runs.write_library(folder / "human")
    command = ("study", tasks, "--human", human, "--json", "--out")
    expected = cli(*command, folder / "out").json
    assert expected["arms"]["A"]["score"] < expected["arms"]["B"]["score"] == 1
    return command, expected


def assert_stops_clearly(process):
    _, err = process.communicate()
    assert process.returncode == 1 and "Traceback" not in err
    assert err.splitlines()[-1].startswith("error: the disk is full")


@pytest.mark.parametrize("room", ["8k", "1m"])
def test_a_full_disk_stops_the_study_and_it_resumes_with_room(study, tmp_path, room):
    (command, expected), small, large = study, tmp_path / "small", tmp_path / "large"
    small.mkdir()
    copying = f"cp -R {small} {large}"
    within = real_runs.mounted("-t tmpfs -o", f"size={room}", "none", small, then=copying)
    assert_stops_clearly(real_runs.start(*command, small, within=within))
    real_runs.assert_sound(large / "library")
    if room == "1m":
        with closing(sqlite3.connect(large / "cache.sqlite")) as kept:
            assert kept.execute("SELECT 1 FROM entries WHERE kind = 'outcome'").fetchone()
    assert cli(*command, large).json == expected


def test_checks_on_a_full_temporary_disk_leave_no_result(study, tmp_path):
    (command, expected), small = study, tmp_path / "small"
    small.mkdir()
    within = real_runs.mounted("-t tmpfs -o size=4400k none", small)
    assert_stops_clearly(real_runs.start(*command, tmp_path / "out", within=within, TMPDIR=small))
    assert cli(*command, tmp_path / "out").json == expected


def test_a_damaged_cache_is_named(study, tmp_path):
    command, _ = study
    shutil.copy(command[1], tmp_path / "cache.sqlite")
    ran = cli(*command, tmp_path)
    assert ran.status == 1 and "cache.sqlite cannot be used" in ran.err


def test_an_ascii_locale_gives_the_same_result(study, tmp_path):
    command, expected = study
    plain = {"LC_ALL": "C", "PYTHONUTF8": 0, "PYTHONCOERCECLOCALE": 0}
    assert real_runs.result(real_runs.start(*command, tmp_path, **plain)) == expected
    shown = real_runs.start("show", tmp_path, "ledger", **plain).communicate()[0]
    assert "核对账本" in shown and "📒" in shown
