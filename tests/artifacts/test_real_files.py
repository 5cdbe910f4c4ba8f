import re
from dataclasses import replace

import pytest
from lxml import etree

from dev_splits.load import read_tasks
from evolve.graders.select import choose_grader
from harness.artifacts.archive import Archive
from harness.artifacts.render import is_rich, render
from harness.artifacts.replace import replace_text
from harness.artifacts.set_cells import set_cells
from harness.artifacts.workbook import read_book, sheet_parts
from tests.support.office import parts


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_every_file_opens_and_one_changed_cell_leaves_the_rest_of_a_workbook(shared):
    folders = (shared / "data/office", shared / "data/spreadsheetbench")
    paths = [path for folder in folders for path in folder.rglob("*") if is_rich(path.name)]
    assert len(paths) == 215
    for path in paths:
        assert render(path.name, path.read_bytes()), path
        if path.suffix == ".xlsx":
            check_revision(path.name, path.read_bytes())


def test_each_golden_workbook_passes_and_each_input_fails(shared):
    tasks = read_tasks(shared / "data/spreadsheetbench")[::5]  # benchmarks.workbooks takes all
    assert len(tasks) == 20
    for task in tasks:
        grade = choose_grader(task)
        assert grade(task, {"out.xlsx": task.reference_file.read_bytes()}).score == 1, task.id
        assert grade(task, task.inputs()).score == 0, task.id


def test_replacing_a_word_changes_that_word_alone(shared):
    paths = list((shared / "data/office").glob("*/*.[dp][op][ct]x"))
    assert len(paths) == 6
    for path in paths:
        before = render(path.name, path.read_bytes())
        word = re.search(r"(?:Quarterly|uniform|paragraph|swim|Second|framework)", before)[0]
        content, _ = replace_text(path.name, path.read_bytes(), word, "CHANGED")
        assert render(path.name, content) == before.replace(word, "CHANGED"), path


def check_revision(name, before):
    old = read_book(name, before)
    arrays = old.filled_by(at for at, cell in old.cells.items() if cell.array)
    candidates = [at for at, cell in old.cells.items() if at not in arrays]
    # A formula is the harder case: it may be shared, and is in the calculation chain.
    target = next((at for at in candidates if old.cells[at].formula), candidates[-1])
    after = set_cells(name, before, {str(target): "revised"})
    new = read_book(name, after)

    assert new.cells[target] == replace(
        old.cells[target], value="revised", formula=None, is_error=False
    )
    stale = new.uncalculated()
    assert old.cells.keys() - stale == new.cells.keys() - stale, name
    for at, cell in new.cells.items():
        kept = replace(old.cells[at], value=None, is_error=False) if at in stale else old.cells[at]
        assert at == target or cell == kept, (name, at)

    old_parts, new_parts = parts(before), parts(after)
    changed = {part for part in old_parts if old_parts[part] != new_parts.get(part)}
    sheets = set(sheet_parts(Archive(name, before)).values())
    chain = {"xl/calcChain.xml", "xl/_rels/workbook.xml.rels", "[Content_Types].xml"}
    assert changed - sheets <= {"xl/workbook.xml", *chain}, name
    for part in changed & {*sheets, "xl/workbook.xml"}:
        assert without_contents(old_parts[part]) == without_contents(new_parts[part]), (name, part)


def without_contents(xml):
    """Styles, widths, merges, validations and all else but values and formulas."""
    root = etree.fromstring(xml)
    etree.strip_elements(root, "{*}v", "{*}is", "{*}calcPr")
    for cell in root.iter("{*}c"):
        etree.strip_elements(cell, "{*}f")
        etree.strip_attributes(cell, "t", "vm")
    return etree.tostring(root, method="c14n")
