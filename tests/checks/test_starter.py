import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from harness.checks_only import ChecksOnly
from skills_library.folder import SHIPPED, load_library
from skills_library.rules import format_problems
from tests.support.checks import file_pool, pool

STARTER = load_library("starter")


@pytest.fixture
def findings(checks):
    def run(name, case):
        results = checks.run(case, [STARTER[name]])
        assert results.errors == {}
        return results.findings

    return run


@pytest.fixture
def database(tmp_path):
    path = tmp_path / "shop #1.sqlite"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript("CREATE TABLE t(a, b); INSERT INTO t VALUES (1, 'x'), (4321, 'y')")
    return path


def test_checks_are_valid_skills_that_say_who_wrote_them():
    skills = [skill for skill in STARTER if skill.has_check]
    assert len(skills) >= 4
    assert all(not format_problems(s) and s.metadata["origin"] == "model-written" for s in skills)


def test_a_check_runs_by_hand_on_the_standard_library(tmp_path):
    pool("12.6", trajectory="44.1 - 56.7 = 12.6").lay_out(tmp_path)
    script = SHIPPED / "starter/recompute-arithmetic/scripts/check.py"
    printed = subprocess.check_output([sys.executable, "-S", script, tmp_path])
    assert json.loads(printed)["fix"] == "-12.6"


@pytest.mark.parametrize(
    ("working", "answer", "fix"),
    [
        ("So 44.1 - 56.7 is 12.6.", "12.6 million", "-12.6 million"),
        ("($1,200 + $1,300) \u00d7 2 = $5,100", "USD 5,100", "USD 5,000"),
        ("30 / 120 = 27%", "27%", "25%"),
        ("(49+3+12)/3 = 22", "22", "21.33"),
        ("10 + 11 = 22", "10 + 11 = 22", "10 + 11 = 21"),
    ],
)
def test_a_slip_is_refuted_with_its_fix(findings, working, answer, fix):
    [finding] = findings("recompute-arithmetic", pool(answer, trajectory=working))
    assert (finding.verdict, finding.fix) == ("refutes", fix)


@pytest.mark.parametrize(
    ("working", "answer"),
    [
        ("10 / 3 = 3.33", "3.33"),
        ("2 / 3 = 66.6%", "66.6%"),
        ("2 + 2 = 5, no: 2 + 3 = 5", "5"),
        ("2 + 2 = 5 was a dead end", "7"),
        ("Rent for 2025 - 2029 is 181", "181"),
        ("The balance on 31/12/2024 is 50", "50"),
        ("base + 2 * 3 = 16", "16"),
        ("20% * 50 + 5 = 15", "15"),
        ("2^3 + 1 = 9", "9"),
        ("2 * 3 + 4 = 6 + 4 = 10", "6 and 10"),
        ("10 + 20 / 2 = 15", "15"),
        ("1 / 0 = 4", "4"),
    ],
)
def test_sound_working_and_lookalikes_are_left_alone(findings, working, answer):
    assert findings("recompute-arithmetic", pool(answer, trajectory=working)) == ()


def test_only_figures_without_source_or_derivation_are_doubted(findings, database):
    answers = ["1.452 million", "4,321", "987", "9876", "9876 = 9000 + 876", "12"]
    case = pool(*answers, files={"t.csv": "1,987\n1452,2"}, workspace=database)
    assert [(f.rollout, f.verdict) for f in findings("trace-numbers", case)] == [("r04", "doubts")]


def test_nothing_is_doubted_when_an_input_cannot_be_searched(findings):
    assert findings("trace-numbers", pool("9876", files={"a.pdf": "%PDF-1.7"})) == ()


def test_queries_are_grouped_by_result(checks, database):
    case = pool(
        *["SELECT missing FROM t"] * 3,
        "SELECT a, b FROM t WHERE a = 1",
        "SELECT a, b FROM t",
        "```sql\nselect b, a * 1.0 from t order by a desc;\n```",
        "SELECT a FROM t WHERE b = 'X'",
        "WITH q AS (SELECT 1) DELETE FROM t",
        workspace=database,
    )
    record = ChecksOnly(checks, "select")(case, STARTER)
    assert record.base == "r05"
    assert ["r05", "r06"] in record.claims[0].camps.values()
    verdicts = {finding.rollout: finding.verdict for finding in record.findings}
    assert [verdicts[label] for label in ("r01", "r07", "r08")] == ["refutes", "doubts", "refutes"]


def test_empty_and_malformed_deliverables_are_found(findings, tmp_path):
    good = {"a.json": "\ufeff{}", "t.csv": 'a,b\n"1,2",3,\n', "__init__.py": ""}
    faulty = [{"a.json": '{"a":'}, {"a.json": " "}, {"t.csv": "a,b\n1,2,3"}, {"b.xlsx": "text"}]
    case = file_pool(tmp_path, good, {}, *(good | files for files in faulty))
    assert [(f.rollout, f.claim) for f in findings("check-deliverables", case)] == [
        ("r02", "answer"),
        ("r03", "a.json"),
        ("r04", "a.json"),
        ("r05", "t.csv"),
        ("r06", "b.xlsx"),
    ]
    assert findings("check-deliverables", pool(None, None, trajectory="done")) == ()
