"""The demo, from a built wheel, outside the checkout."""

import json
import subprocess
import sys
import zipfile
from pathlib import Path

from skills_library.store import LibraryStore

ROOT = Path(__file__).parents[1]


def test_the_wheel_alone_runs_the_demo(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    site = tmp_path / "site"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)

    demo = [sys.executable, "-m", "skillratchet", "demo", tmp_path / "demo", "--json"]
    result = json.loads(subprocess.check_output(demo, cwd=site))
    scores = {name: arm["score"] for name, arm in result["arms"].items()}
    assert scores["A"] < scores["B"] < scores["D"] and result["gains"]["C-A"]["proven"]
    assert result["setting"]["data"].startswith("Synthetic")
    assert len(LibraryStore(tmp_path / "demo" / "library").history("C")) >= 3
    assert (tmp_path / "demo" / "report.html").is_file()
