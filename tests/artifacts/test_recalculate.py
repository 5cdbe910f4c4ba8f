import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from dev_splits.errors import RunError
from harness.artifacts import libreoffice
from harness.artifacts.recalculate import recalculate
from harness.artifacts.workbook import cell_values, read_book
from tests.support.office import needs_libreoffice, parts, with_rows, workbook

pytestmark = needs_libreoffice


@pytest.mark.parametrize("libraries", [libreoffice._KIT_LIBRARIES, ()], ids=["kit", "program"])
def test_stale_and_missing_values_are_computed_and_nothing_else_changes(libraries, monkeypatch):
    monkeypatch.setattr(libreoffice, "_KIT_LIBRARIES", libraries)
    before = with_rows(
        '<row><c><v>3</v></c><c><f>A1*2</f><v>99</v></c><c><f>A1&gt;1</f></c><c><f>""</f></c>'
        '<c><f>1/0</f></c><c><f t="array" ref="F1:G1">A1:B1&amp;"茶"</f></c></row>'
    )
    after = recalculate("a.xlsx", before)
    assert list(cell_values("a.xlsx", after).values()) == [
        "3",
        "6",
        "TRUE",
        "#DIV/0!",
        "3茶",
        "6茶",
    ]
    assert not read_book("a.xlsx", after).uncalculated()
    changed = {part for part, content in parts(after).items() if content != parts(before)[part]}
    assert changed == {"xl/workbook.xml", "xl/worksheets/sheet1.xml"}


def test_what_libreoffice_cannot_compute_is_not_given_a_wrong_value():
    before = with_rows(
        "<row><c><f>IFERROR(_xlfn.NOTYET(),0)</f></c><c><f>A1+1</f></c>"
        "<c><f>FromAMacro()</f><v>5</v></c><c><f>Mistyped()</f></c>"
        "<c><f>MATCH(9^9,C1:D1)</f></c></row>"
    )
    values = list(cell_values("a.xlsx", recalculate("a.xlsx", before)).values())
    assert values == ["=IFERROR(_xlfn.NOTYET(),0)", "=A1+1", "5", "#NAME?", "=MATCH(9^9,C1:D1)"]


def test_a_formula_cannot_reach_a_server_or_another_file(tmp_path):
    requests = []

    class Recorder(BaseHTTPRequestHandler):
        def parse_request(self):
            requests.append(self.raw_requestline)

    private = tmp_path / "private.xlsx"
    private.write_bytes(workbook([["a secret"]]))
    with HTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        formulas = [
            f'=_xlfn.WEBSERVICE("http://127.0.0.1:{server.server_port}/")',
            f"=INDIRECT(\"'{private.as_uri()}'#$Data.A1\")",
        ]
        try:
            computed = libreoffice.resave("a.xlsx", workbook([formulas]), 60)
        finally:
            server.shutdown()
    assert not requests
    assert not any(b"a secret" in content for content in parts(computed).values())


def test_libreoffice_is_stopped_at_the_time_limit():
    with pytest.raises(RunError, match="past the limit"):
        recalculate("a.xlsx", workbook([["=1"]]), seconds=0.001)
