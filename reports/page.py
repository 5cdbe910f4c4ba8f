"""Write a folder's report: one HTML file that needs nothing else."""

from pathlib import Path

from jinja2 import Template

from dev_splits.files import write_atomically
from evolve.scoreboard import EVAL_FILE, STUDY_FILE, Scoreboard
from evolve.stored import read_record

REPORT_FILE = "report.html"
_PAGE = """<!doctype html><meta charset="utf-8"><title>skillratchet report</title>
{% for board in boards %}<ul>{% for name, arm in board.arms.items() %}
<li>{{ name }}, {{ arm.label }}: {{ "%.1f" % (100 * arm.score.value) }}</li>
{% endfor %}</ul>{% endfor %}"""


def write_report(folder: Path) -> Path:
    paths = (folder / name for name in (STUDY_FILE, EVAL_FILE))
    boards = [read_record(path, Scoreboard) for path in paths if path.exists()]
    write_atomically(folder / REPORT_FILE, Template(_PAGE, autoescape=True).render(boards=boards))
    return folder / REPORT_FILE
