"""`report`."""

from pathlib import Path

from reports.page import write_report
from skillratchet.terminal import JsonFlag, note, show, show_json


def report(folder: Path, /, *, share: bool = False, as_json: JsonFlag = False) -> None:
    """Rebuild report.html from what the folder holds. Needs no model and no task file.

    Args:
        folder: The --out folder of a study, an evolution or a comparison.
        share: Write report-shared.html instead, which holds no text from the tasks.
    """
    path = write_report(folder, share=share)
    if share:
        note("It keeps the numbers, the data's credit and the names of the starting skills.")
    if as_json:
        show_json({"report": str(path)})
    else:
        show(str(path))
