import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.claims import align
from harness.fields import fields
from harness.revise import apply_fixes
from harness.values import canonical
from tests.support.checks import file_pool, pool


@pytest.mark.parametrize(
    "forms",
    [
        ["1200000", "1,200,000.00", "1.2 million", "The answer is: **1.2m**.", "1.2e+06"],
        ["-$12.6", "$-12.60", "($12.6)", "$(12.6)", "\u221212.6 USD", "-12.600000000000001"],
        ["12%", "12.0 percent", "+12 %"],
        ["The Blue  Team.", '"blue team"', "\ufeffblue team\r\n"],
        ["Yes.", "true"],
        ["0.78", "0.782833"],
    ],
)
def test_equivalent_answers_are_a_consensus(forms):
    [claim] = align(pool(*forms)).claims
    assert claim.entropy == 0


@pytest.mark.parametrize(
    "forms",
    [
        ["USD 120m", "EUR 120m", "120m", "120"],
        ["12", "-12", "12%", "12 ms", "12.4", "012", ""],
        ["1,2", "12", "1.2"],
        ["1234567890123456789012345678901", "1234567890123456789012345678902"],
        ["0.78", "0.781", "0.784"],
    ],
)
def test_different_answers_stay_apart(forms):
    [claim] = align(pool(*forms)).claims
    assert len(claim.camps) == len(forms)


@given(st.text("0123456789.,-+e%$() mk\u0663", max_size=12) | st.text())
def test_any_text_has_a_value(text):
    assert canonical(f" {text}\n") == canonical(text)


def test_json_fields_are_claims_and_an_omission_is_a_value():
    claims = align(pool('{"a": {"b": 1.0}, "c": "X"}', '{"a": {"b": "1"}}')).claims
    assert [(c.name, c.values["r02"], c.entropy) for c in claims] == [
        ("answer#/a/b", "1", 0),
        ("answer#/c", None, 1),
    ]


def test_tables_align_however_they_were_saved(tmp_path):
    plain = {"t.csv": "name,total\nann,1200\nbo,5\n"}
    from_excel = {"t.csv": '\ufeffname;total\r\nbo;6\r\nann;"1,200"\r\n;\r\n'}
    claims = align(file_pool(tmp_path, plain, from_excel)).claims
    assert [claim.name for claim in claims if claim.entropy] == ["t.csv#bo/total"]


def test_long_and_opaque_files_are_left_to_a_model(tmp_path):
    files = {"report.md": "word " * 500, "a.png": b"\x89\0", "bad.xlsx": b"PK", "note.md": "ok"}
    assert set(align(file_pool(tmp_path, files)).unaligned) == files.keys() - {"note.md"}


def test_lone_files_with_different_names_are_rival_answers(tmp_path):
    [claim] = align(file_pool(tmp_path, {"a.txt": "1"}, {"b.md": "1.0"})).claims
    assert (claim.name, claim.entropy) == ("answer", 0)


@given(st.lists(st.tuples(st.text('a,;"\n é'), st.text('a,;"\n é')), max_size=4))
def test_cells_are_read_as_the_csv_module_wrote_them(rows):
    text = io.StringIO()
    csv.writer(text).writerows([["k", "a", "b"], *([n, *row] for n, row in enumerate(rows))])
    found = fields("t.csv", text.getvalue())
    assert [(found[f"{n}/a"].value, found[f"{n}/b"].value) for n in range(len(rows))] == rows


@given(st.dictionaries(st.text(), st.lists(st.integers() | st.text())), st.text())
def test_a_json_fix_changes_its_field_alone(rest, fix):
    before = json.dumps({"rest": rest, "x": "old"}, indent=3)
    changes, unplaced = apply_fixes({"a.json": before.encode()}, {"a.json#/x": fix})
    assert json.loads(changes.get("a.json", before)) == {"rest": rest, "x": fix}
    assert not unplaced


@pytest.mark.parametrize(
    ("file", "before", "fixes", "after"),
    [
        ("answer.txt", "12\n", {"answer": "-12"}, "-12\n"),
        ("a.json", '{ "n":1.50,  "m" : [2] }', {"a.json#/m/0": "3"}, '{ "n":1.50,  "m" : [3] }'),
        ("a.json", '{"n": 1}', {"a.json#/n": "NaN"}, '{"n": "NaN"}'),
        ("t.csv", '\ufeffk,v\r\n"a",1\r\n', {"t.csv#a/v": "1,2"}, '\ufeffk,v\r\n"a","1,2"\r\n'),
        ("t.csv", "k,v\na,1", {"t.csv#a/k": "bb", "t.csv#a/v": "2"}, "k,v\nbb,2"),
    ],
)
def test_a_fix_leaves_every_other_byte(file, before, fixes, after):
    assert apply_fixes({file: before.encode()}, fixes) == ({file: after.encode()}, [])


@pytest.mark.parametrize(
    ("file", "content", "claim"),
    [
        ("report.md", b"word " * 500, "answer"),
        ("a.json", b'{"n": 1}', "answer"),
        ("t.csv", b"k,v\na,1", "t.csv"),
        ("a.json", b'{"n": 1}', "a.json#/absent"),
        ("a.png", b"\x89PNG", "a.png"),
        ("answer.txt", b"1", "../outside.txt"),
    ],
)
def test_a_fix_with_no_place_changes_nothing(file, content, claim):
    assert apply_fixes({file: content}, {claim: "7"}) == ({}, [claim])
