"""The manual's commands are run as they are written, each page's in order."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.cli import cli
from tests.support.ledgers import AGENT, write_ledgers
from tests.support.office import workbook
from tests.support.toy import pool_rows, write_rows

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
OWN_TEST = ("guide.md", "benchmarks.md")  # the benchmarks' commands need the public data
COMMAND = re.compile(r"(?:^ {0,4}|`)skillratchet (?=[a-z-]+ |demo|doctor)([^`\n]+)(.*)", re.M)


def commands(page):
    """Each command's arguments, and whether its line says that it needs something."""
    for command, rest in COMMAND.findall(page.read_text(encoding="utf-8")):
        arguments = shlex.split(command, comments=True) if "'s" not in command else ["prose"]
        if cli(arguments[0], "--help").out.startswith(f"Usage: skillratchet {arguments[0]}"):
            yield arguments, bool(re.search(r"needs (a|the) ", command + rest))


@pytest.fixture(scope="module")
def studied(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    tasks = write_rows(folder / "tasks.jsonl", pool_rows())
    assert cli("study", tasks, "--out", folder / "DIR").status == 0
    shutil.copytree(folder / "DIR/library", folder / "LIB", ignore=shutil.ignore_patterns(".git"))
    rows = [["id", "Question", "answer", "Mark"], ["q1", "Total?", "4", 10]]
    (folder / "runs.xlsx").write_bytes(workbook(rows))
    return folder


@pytest.mark.parametrize("page", [p for p in PAGES if p.name not in OWN_TEST], ids=lambda p: p.name)
def test_every_command_runs(page, studied, tmp_path, monkeypatch):
    shutil.copytree(studied, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    for arguments, needs_more in commands(page):
        if not needs_more and arguments != ["demo"]:  # test_install.py runs the demo
            ran = cli(*("execute-sql" if word == "SKILL" else word for word in arguments))
            assert ran.status == 0, (arguments, ran.err)


def test_the_guide_leads_from_a_table_to_an_installed_library(tmp_path, monkeypatch):
    claude = tmp_path / "bin" / "claude"
    claude.parent.mkdir()
    claude.write_text(f'#!/bin/sh\nexec {AGENT} "$@"\n', encoding="utf-8")
    claude.chmod(0o755)
    monkeypatch.setenv("PATH", f"{claude.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.chdir(tmp_path)
    write_ledgers(tmp_path, 40).rename("other.csv")
    write_ledgers(tmp_path, 32)

    steps = [arguments for arguments, _ in commands(ROOT / "docs" / "guide.md")]
    for number, arguments in enumerate(steps, 1):
        ran = cli(*arguments)
        assert ran.status == 0, (arguments, ran.err)
        if number == 4:
            assert Path(".claude/skills/skip-void/SKILL.md").is_file()
    spend = cli("eval", "run", "--json").json["spend"]
    assert len(steps) > 4 and 0 < sum(stage["dollars"] for stage in spend.values()) <= 50


def test_the_python_example_runs(tmp_path):
    [code] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.S)
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, encoding="utf-8")
    assert printed == "['A mile is 1.609 km.']\n"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https:)([^)#]*)(?:#([^)]+))?\)", page.read_text(encoding="utf-8"))
    for path, anchor in links:
        target = page.parent / (path or page.name)
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
