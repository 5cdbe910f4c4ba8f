"""Computing formulas with LibreOffice. Only the values come back; its copy is thrown away."""

import os
import re
import shutil
import signal
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from dev_splits.errors import RunError, SkillratchetError
from dev_splits.files import write_tree
from harness.artifacts.archive import Archive
from harness.artifacts.dependents import dependents
from harness.artifacts.ranges import Address
from harness.artifacts.sheet_xml import BookXml, store
from harness.artifacts.workbook import Book, Cell, read_book

SECONDS = 120

_SETTINGS = [
    ("Calc/Formula/Load", "OOXMLRecalcMode", "0"),  # always
    ("Calc/Content/Update", "Link", "1"),  # never
    ("Common/Security/Scripting", "DisableMacrosExecution", "true"),
    ("Common/Security/Scripting", "BlockUntrustedRefererLinks", "true"),
]
_PROFILE = '<oor:items xmlns:oor="http://openoffice.org/2001/registry">{}</oor:items>'.format(
    "".join(
        f'<item oor:path="/org.openoffice.Office.{path}">'
        f'<prop oor:name="{name}"><value>{value}</value></prop></item>'
        for path, name, value in _SETTINGS
    )
)
_READS_OUTSIDE = re.compile(r"(?<![\w\]])\[\d+\]|\b(?:WEBSERVICE|DDE|RTD)\(", re.IGNORECASE)
_NOT_UNDERSTOOD = re.compile(r"_xlfn\.[a-z_.]+\(")  # LibreOffice lowers a name that it lacks


def libreoffice() -> str | None:
    """The path of LibreOffice's program, if it is installed."""
    return shutil.which("soffice") or shutil.which(
        "/Applications/LibreOffice.app/Contents/MacOS/soffice"
    )


def recalculate(
    name: str, content: bytes, *, only_missing: bool = False, seconds: float = SECONDS
) -> bytes:
    """The workbook with fresh saved values for its formulas, or for those that have none.

    A formula that LibreOffice cannot compute keeps what it had, as do those that depend on it.
    """
    book, xml = read_book(name, content), BookXml(name, content)
    formulas = [at for at, cell in book.cells.items() if cell.formula]
    wanted = book.uncalculated() if only_missing else book.filled_by(formulas)
    if not wanted:
        return content
    computed = _convert(name, _without_outside_links(name, content), seconds)
    results, results_xml = read_book(name, computed), BookXml(name, computed)
    failed = book.filled_by(at for at in formulas if _failed(book, results, at))
    xml.forget_values(book.uncalculated())
    for at in sorted(wanted - failed - dependents(book, xml, failed)):
        result = results_xml.cell(at)
        if result.get("t") in {"s", "str"}:
            store(xml.cell(at), results.cells.get(at, Cell("")).text, "str")
        else:
            store(xml.cell(at), result.findtext("{*}v"), result.get("t", "n"))
    xml.calculate_on_opening()
    return xml.save()


def _failed(book: Book, results: Book, at: Address) -> bool:
    before, after = book.cells[at], results.cells.get(at, Cell())
    needs_macro = after.value == "#NAME?" and before.value not in (None, after.value)
    return bool(
        needs_macro
        or after.value is None
        or _READS_OUTSIDE.search(before.formula or "")
        or _NOT_UNDERSTOOD.search(after.formula or "")
    )


def _without_outside_links(name: str, content: bytes) -> bytes:
    archive = Archive(name, content)
    for part in [part for part in archive.parts if part.endswith(".rels")]:
        links = archive.xml(part)
        links[:] = [link for link in links if link.get("TargetMode") != "External"]
    return archive.save()


def _convert(name: str, content: bytes, seconds: float) -> bytes:
    """Open and save in a profile of its own, apart from the user's LibreOffice and their keys."""
    if not (program := libreoffice()):
        raise SkillratchetError(
            f"computing the formulas of {name} needs LibreOffice: "
            "apt install libreoffice-calc, or brew install --cask libreoffice"
        )
    with TemporaryDirectory(prefix="skillratchet-") as scratch:
        folder = Path(scratch)
        settings = "profile/user/registrymodifications.xcu"
        write_tree(folder, {"book.xlsx": content, settings: _PROFILE.encode()})
        command = [
            program,
            f"-env:UserInstallation={(folder / 'profile').as_uri()}",
            *("--headless", "--infilter=Calc MS Excel 2007 XML", "--convert-to", "xlsx"),
            *("--outdir", "out", "book.xlsx"),
        ]
        output = _run(command, folder, seconds)
        if not (folder / "out/book.xlsx").exists():
            raise RunError(f"LibreOffice did not compute {name}: {output}")
        return (folder / "out/book.xlsx").read_bytes()


def _run(command: list[str], folder: Path, seconds: float) -> str:
    with subprocess.Popen(
        command,
        cwd=folder,
        env={"PATH": os.defpath, "HOME": str(folder), "TMPDIR": str(folder), "LANG": "C.UTF-8"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        process_group=0,  # the launcher starts a child, which must end with it
    ) as process:
        try:
            return process.communicate(timeout=seconds)[0].strip()
        except subprocess.TimeoutExpired:
            raise RunError(f"LibreOffice ran past the limit of {seconds:g} s") from None
        finally:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)
