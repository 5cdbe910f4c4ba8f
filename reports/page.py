"""Write a folder's report: one HTML file that needs nothing else, and may fetch nothing."""

import base64
import gc
import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from dev_splits.files import write_atomically
from reports import charts, kinship, stories, tables, versions, words
from reports.answer import answer
from reports.browser import Browser
from reports.run import Run, read_run
from reports.sharing import for_sharing
from skills_library.text import printable

REPORT_FILE, SHARED_FILE = "report.html", "report-shared.html"
_ASSETS = Path(__file__).with_name("assets")


def write_report(folder: Path, *, share: bool = False) -> Path:
    """With `share`, write a separate file that holds no text from the tasks."""
    path = folder / (SHARED_FILE if share else REPORT_FILE)
    with _collector_paused():
        run = read_run(folder)
        write_atomically(path, _render(for_sharing(run) if share else run))
    return path


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Records hold no cycles, yet searching them for some would take over half of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _render(run: Run) -> str:
    environment = Environment(
        loader=PackageLoader("reports"),
        autoescape=True,
        undefined=StrictUndefined,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters.update(
        counted=words.counted, interval=words.interval, percent=words.percent, points=words.points
    )
    environment.globals.update(
        run=run,
        browser=Browser(run),
        charts=charts,
        kinship=kinship,
        stories=stories,
        tables=tables,
        versions=versions,
    )
    style, script = _joined("*.css"), _joined("*.js")
    policy = (
        f"default-src 'none'; style-src {_allowed(style)}; script-src {_allowed(script)}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    page = environment.get_template("page.html")
    return page.render(answer=answer(run), policy=policy, style=style, script=script)


def _joined(pattern: str) -> Markup:
    paths = sorted(_ASSETS.glob(pattern))
    return Markup("\n".join(path.read_text(encoding="utf-8") for path in paths))


def _allowed(source: str) -> str:
    """The policy admits our own style and script by their hashes, and so nobody else's."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
