import pytest

from tests.support.cli import cli

TABLE = b"id,Question,answer,Mark\nq1,A,x,10\nq1,A,y,5\nq2,B,z,0\n"
MAPPING = ["--column", "task=Question", "--column", "score=Mark", "--score-max", "10"]


@pytest.fixture
def table(tmp_path):
    (tmp_path / "runs.csv").write_bytes(TABLE)
    return tmp_path / "runs.csv"


@pytest.mark.parametrize(("name", "options"), [("tasks.jsonl", []), ("pool", ["--pool-folder"])])
def test_import_then_check(table, name, options):
    out = table.with_name(name)
    imported = cli("data", "import", table, "--out", out, *MAPPING, *options, "--json").json
    assert cli("data", "check", out, "--json").json == imported
    assert [imported[key] for key in ("tasks", "rollouts", "single", "oracle")] == [
        2,
        3,
        0.375,
        0.5,
    ]
    assert "37.5%" in cli("data", "check", out).out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["import", "runs.csv", "--out", "runs.csv", "--overwrite"], "the source itself"),
        (["import", "runs.csv", "--out", "new.csv", *MAPPING], "must end in .jsonl"),
        (["import", "runs.csv", "--out", "new.jsonl", *MAPPING[:4]], "line 2: the score '10'"),
        (["check", "runs.csv", "--column", "task"], "NAME=VALUE"),
        (["check", "runs.csv", "--column", "Question=task"], "not one of the fields"),
        (["check", "absent.jsonl"], "no such file"),
        (["check", "."], "holds no pool folder"),
        (["get", "other", "--out", "new.jsonl"], "tatqa or spider"),
        (["get", "tatqa", "--out", "new.jsonl", "--from", "."], "No such file"),
    ],
)
def test_bad_input_exits_2_and_changes_nothing(table, monkeypatch, arguments, cause):
    monkeypatch.chdir(table.parent)
    ran = cli("data", *arguments)
    assert ran.status == 2
    assert cause in ran.err
    assert [path.read_bytes() for path in table.parent.iterdir()] == [TABLE]
