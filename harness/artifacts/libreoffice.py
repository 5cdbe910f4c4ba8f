"""Running LibreOffice apart from the user's own profile, keys and open documents."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from dev_splits.errors import RunError, SkillratchetError
from dev_splits.files import write_tree
from harness.artifacts import office_kit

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
_KIT_LIBRARIES = ("libsofficeapp.so", "libmergedlo.so")


def libreoffice() -> str | None:
    """The path of LibreOffice's program, if it is installed."""
    return shutil.which("soffice") or shutil.which(
        "/Applications/LibreOffice.app/Contents/MacOS/soffice"
    )


def resave(name: str, content: bytes, seconds: float) -> bytes:
    """A workbook as LibreOffice saves it after computing every formula."""
    if not (program := libreoffice()):
        raise SkillratchetError(
            f"computing the formulas of {name} needs LibreOffice: "
            "apt install libreoffice-calc, or brew install --cask libreoffice"
        )
    with TemporaryDirectory(prefix="skillratchet-") as scratch:
        folder = Path(scratch)
        source, target = folder / "book.xlsx", folder / "out/book.xlsx"
        settings = "profile/user/registrymodifications.xcu"
        write_tree(folder, {source.name: content, settings: _PROFILE.encode()})
        target.parent.mkdir()
        output = _run(_command(program, folder / "profile", source, target), folder, seconds)
        if not target.exists():
            raise RunError(f"LibreOffice did not compute {name} (is Calc installed?): {output}")
        return target.read_bytes()


def _command(program: str, profile: Path, source: Path, target: Path) -> list[str]:
    """The embedding library where there is one, since it also works in the sandbox."""
    for name in _KIT_LIBRARIES:
        if (library := Path(program).resolve().with_name(name)).exists():
            urls = [path.as_uri() for path in (profile, source, target)]
            return [sys.executable, "-I", office_kit.__file__, str(library), *urls]
    options = ["--headless", "--convert-to", "xlsx", "--outdir", str(target.parent)]
    return [program, f"-env:UserInstallation={profile.as_uri()}", *options, str(source)]


def _run(command: list[str], folder: Path, seconds: float) -> str:
    environment = {
        "PATH": os.defpath,
        "HOME": str(folder),
        "TMPDIR": str(folder),
        "LC_ALL": "C.UTF-8",
        "UNO_SHARED_PACKAGES_CACHE": (folder / "extensions").as_uri(),  # so that none loads
    }
    with subprocess.Popen(
        command,
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        process_group=0,  # soffice starts a child, which must end with it
    ) as process:
        try:
            return process.communicate(timeout=seconds)[0].strip()
        except subprocess.TimeoutExpired:
            raise RunError(f"LibreOffice ran past the limit of {seconds:g} s") from None
        finally:
            if process.returncode is None:
                with suppress(ProcessLookupError):  # the sandbox lets no process have a group
                    os.killpg(process.pid, signal.SIGKILL)
                process.kill()
