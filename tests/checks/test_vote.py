from io import BytesIO

import openpyxl
import pytest

from dev_splits.errors import BadInput
from harness.checks_only import ChecksOnly
from harness.method import delivered
from harness.record import Record
from skills_library.library import Library
from tests.support.checks import check, file_pool, pool


@pytest.fixture
def verify(checks):
    return lambda case, *skills, mode="revise": ChecksOnly(checks, mode)(case, Library(skills))


def refuting(rollout, fix, name="probe", claim="answer"):
    return check(f"say({rollout!r}, claim={claim!r}, verdict='refutes', fix={fix!r})", name)


@pytest.mark.parametrize(
    ("answers", "base"),
    [(["1", "2.0", "2"], "r02"), (["1", "2"], "r01"), (["", "", "3"], "r03"), ([], None)],
)
def test_the_empty_library_gives_the_majority(verify, answers, base):
    record = verify(pool(*answers))
    assert (record.method, record.base, record.changes) == ("checks only, no LLM", base, {})


def test_a_tie_keeps_both_readings(verify):
    assert verify(pool("1", "2")).unresolved == (
        "answer: kept '1', which stands no higher than '2'",
    )


def test_a_field_that_most_omit_is_outvoted(verify):
    assert verify(pool('{"a": 1, "b": 2}', '{"a": 1}', '{"a": 1}')).base == "r02"


def test_trajectories_alone_give_no_claims_but_a_base(verify):
    case = pool(None, None, trajectory="ran the tests")
    assert (verify(case).claims, verify(case).base) == ((), "r01")
    assert verify(case, check("say(verdict='doubts')")).base == "r02"


@pytest.mark.parametrize(
    ("verdict", "weight", "base"),
    [
        ("doubts", "1", "r01"),
        ("doubts", "3", "r04"),
        ("refutes", "1", "r04"),
        ("refutes", "0", "r01"),
    ],
)
def test_verdicts_count_by_strength_and_weight(verify, verdict, weight, base):
    skill = check(f"for n in '123': say('r0' + n, verdict={verdict!r})", weight=weight)
    assert verify(pool("1", "1", "1", "2"), skill).base == base


def test_repeating_a_verdict_adds_nothing(verify):
    skill = check("for _ in range(9): say('r04', verdict='supports')")
    assert verify(pool("1", "1", "1", "2"), skill).base == "r01"


@pytest.mark.parametrize("weight", ["heavy", "-1", "nan"])
def test_a_bad_weight_is_named(verify, weight):
    with pytest.raises(BadInput, match="weight of the skill probe"):
        verify(pool("1"), check("say(verdict='doubts')", weight=weight))


@pytest.mark.parametrize("claim", ["answer", "q.sql"])
def test_values_regroup_the_pool(verify, tmp_path, claim):
    case = file_pool(tmp_path, *({"q.sql": text} for text in "aabcd"))
    record = verify(case, check(f"for n in '345': say('r0' + n, claim={claim!r}, value='same')"))
    assert (record.base, len(record.claims)) == ("r03", 1)


def test_a_refuted_consensus_is_revised_but_not_in_select(verify):
    case, skill = pool("12.6", "12.60"), refuting("r02", "-12.6")
    record = verify(case, skill)
    assert delivered(case, record) == {"answer.txt": b"-12.6"}
    assert (record.unresolved, record.skills_used) == ((), ("probe",))
    assert Record.model_validate_json(record.model_dump_json()) == record
    selected = verify(case, skill, mode="select")
    assert (selected.changes, len(selected.unresolved)) == ({}, 1)


def test_a_rollout_that_holds_the_fix_is_delivered_as_it_is(verify):
    record = verify(pool("1", "1", "3", "3", "$2"), refuting("r01", "2"))
    assert (record.base, record.changes) == ("r05", {})


def test_conflicting_fixes_stay_unresolved(verify):
    record = verify(pool("1", "1"), refuting("r01", "2", "a"), refuting("r02", "3", "b"))
    assert record.changes == {}
    assert all(reading in record.unresolved[0] for reading in ("'1'", "'2'", "'3'"))


def test_a_value_that_the_same_check_supports_is_not_fixed(verify):
    record = verify(
        pool("1", "1"), check("say(verdict='refutes', fix=2); say('r02', verdict='supports')")
    )
    assert (record.base, record.changes) == ("r02", {})


def test_a_field_is_fixed_on_a_copy(verify, tmp_path):
    files = {"out.json": '{"total": 5, "unit": "kg"}', "notes.md": "kept"}
    case = file_pool(tmp_path, files)
    record = verify(case, refuting("r01", "6", claim="total"))
    assert delivered(case, record) == {
        "out.json": b'{"total": 6, "unit": "kg"}',
        "notes.md": b"kept",
    }
    assert b"5" in (tmp_path / "r01/out.json").read_bytes()


def workbook(*row):
    book, saved = openpyxl.Workbook(), BytesIO()
    book.active.append(row)
    book.save(saved)
    return {"b.xlsx": saved.getvalue()}


def test_workbook_cells_are_voted_on_and_fixed(verify, tmp_path):
    case = file_pool(tmp_path, workbook("a", 1), workbook("b", 1), workbook("b", 1))
    record = verify(case, refuting("r01", "2.5", claim="Sheet!B1"))
    sheet = openpyxl.load_workbook(BytesIO(record.changes["b.xlsx"])).active
    assert (record.base, list(sheet.values)) == ("r02", [("b", 2.5)])
