import subprocess
import sys
from io import BytesIO

import docx
import pptx
import pytest

from harness.artifacts import libreoffice
from harness.artifacts.__main__ import app, main
from harness.artifacts.render import render
from harness.artifacts.usage import USAGE
from harness.sandbox.command import run_confined
from harness.sandbox.probe import sandbox_problem
from tests.support.office import needs_libreoffice, parts, saved, workbook

PATCH = "diff --git a/{0} b/{0}\n--- a/{0}\n+++ b/{0}\n@@ -1 +1 @@\n-old\n+new\n"


@pytest.fixture
def run(capsys):
    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, "".join(capsys.readouterr())

    return run


@pytest.fixture
def book(tmp_path):
    path = tmp_path / "a.xlsx"
    path.write_bytes(workbook([[1, "=A1*2"]]))
    return path


def test_prompts_describe_every_command():
    assert all(f"\n  {command} " in USAGE for command in app if not command.startswith("-"))


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        (["-12.6"], "-12.6"),
        (["007"], '"007"'),
        (["1234567890123456"], '"1234567890123456"'),
        (["=1+1"], '"=1+1"'),
        (["12", "--kind", "text"], '"12"'),
        (["2025-03-31", "--kind", "date"], "2025-03-31"),
        (["=1+1", "--kind", "formula"], "=1+1 -> (not calculated)"),
        ([""], ""),
    ],
)
def test_set_cell_works_without_libreoffice_and_says_so(run, book, monkeypatch, arguments, shown):
    monkeypatch.setattr(libreoffice, "libreoffice", lambda: None)
    status, output = run("set-cell", book, "A1", *arguments)
    assert status == 0
    assert f"Data!A1: {shown}\n" in output
    assert "needs LibreOffice" in output


@needs_libreoffice
@pytest.mark.skipif(bool(sandbox_problem()), reason="needs a sandbox")
def test_in_the_sandbox_a_changed_cell_updates_its_dependents(book):
    command = [sys.executable, "-m", "harness.artifacts", "set-cell", book.name, "A1", "21"]
    done = run_confined(command, writable=[book.parent], cwd=book.parent)
    assert (done.status, done.stderr) == (0, "")
    assert "B1: =A1*2 -> 42" in render(book.name, book.read_bytes())


def test_a_refused_edit_leaves_the_file_alone(run, book):
    before = book.read_bytes()
    assert run("set-cell", book, "Nope!A1", "1")[0] == 2
    assert run("replace", book, "1", "2")[0] == 2
    assert run("show", book.with_name("absent.xlsx"))[0] == 2
    assert book.read_bytes() == before


def test_show_does_not_pass_control_codes_to_the_terminal(run, tmp_path):
    (tmp_path / "a.txt").write_text("\x1b[2J茶", encoding="utf-8")
    assert run("show", tmp_path / "a.txt")[1].endswith("\\x1b[2J茶\n")


def test_replacing_across_runs_keeps_each_words_formatting(run, tmp_path):
    document, path = docx.Document(), tmp_path / "a.docx"
    paragraph = document.add_paragraph("It was US")
    paragraph.add_run("D ")
    paragraph.add_run("100m").bold = True
    paragraph.add_run(" in all.")
    document.sections[0].footer.paragraphs[0].text = "USD 100m"
    path.write_bytes(before := saved(document))
    assert run("replace", path, "USD 100m", "<EUR> 120m") == (0, "Occurrences replaced: 2\n")
    runs = docx.Document(path).paragraphs[0].runs
    assert "".join(run.text for run in runs) == "It was <EUR> 120m in all."
    assert [run.text for run in runs if run.bold] == ["120m"]
    assert parts(path.read_bytes())["word/styles.xml"] == parts(before)["word/styles.xml"]
    assert run("replace", path, "USD", "EUR")[0] == 2


def test_replacing_reaches_slides_and_their_notes(run, tmp_path):
    deck, path = pptx.Presentation(), tmp_path / "a.pptx"
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = slide.notes_slide.notes_text_frame.text = "Up 5, then 5"
    path.write_bytes(saved(deck))
    assert run("replace", path, "5", "5 points") == (0, "Occurrences replaced: 4\n")
    (slide,) = pptx.Presentation(BytesIO(path.read_bytes())).slides
    assert slide.shapes.title.text == "Up 5 points, then 5 points"


def test_a_patch_is_checked_then_applied_even_inside_a_repository(run, tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    source, patch = tmp_path / "workspace/a.py", tmp_path / "fix.patch"
    source.parent.mkdir()
    source.write_bytes(b"old\n")
    patch.write_text(PATCH.format("a.py"), encoding="utf-8")
    status, output = run("patch", patch, source.parent)
    assert (status, source.read_bytes()) == (0, b"old\n")
    assert "1\t1\ta.py" in output
    assert run("patch", patch, source.parent, "--apply")[0] == 0
    assert source.read_bytes() == b"new\n"
    assert "does not apply" in run("patch", patch, source.parent)[1]


@pytest.mark.parametrize(
    "text",
    [
        PATCH.format("../outside"),
        PATCH.format("link/outside"),
        "diff --git a/l b/l\nnew file mode 120000\n--- /dev/null\n+++ b/l\n@@ -0,0 +1 @@\n+..\n",
    ],
)
def test_a_patch_cannot_leave_its_folder(run, tmp_path, text):
    folder = tmp_path / "workspace"
    folder.mkdir()
    (folder / "link").symlink_to(tmp_path)
    (tmp_path / "outside").write_bytes(b"old\n")
    (tmp_path / "p.diff").write_text(text, encoding="utf-8")
    assert run("patch", tmp_path / "p.diff", folder, "--apply")[0] == 2
    assert (tmp_path / "outside").read_bytes() == b"old\n"


def test_several_cells_are_set_in_one_call(run, book):
    assert "Cells set: 3" in run("set-cell", book, "D1", "north", "D2:D3", "-4")[1]
    shown = render(book.name, book.read_bytes())
    assert "north" in shown and shown.count("-4") == 2
    assert run("set-cell", book, "D1", "1", "D2")[0] == 2
