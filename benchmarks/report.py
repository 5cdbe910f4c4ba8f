"""What a report of 20,000 synthetic tasks costs to build, and to use in headless Chromium."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import Browser

from reports.page import REPORT_FILE
from tests.support.chromium import chromium, opened
from tests.support.stored_run import write_study

TASKS = 20_000
HELD_OUT_SHARES = (0.25, 1.0)  # a plain study, and one with folds


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def measure(browser: Browser, folder: Path) -> list[str]:
    command = [sys.executable, "-m", "skillratchet", "report", str(folder)]
    before = sum(os.times()[2:4])
    build = seconds(lambda: subprocess.run(command, check=True, capture_output=True))
    processor = sum(os.times()[2:4]) - before
    start = time.perf_counter()
    with opened(browser, folder / REPORT_FILE) as page:
        load = time.perf_counter() - start
        search = seconds(lambda: page.fill("#search", "asked t12"))
        row = page.locator("#task-list details").first
        task = seconds(
            lambda: (row.evaluate("row => row.open = true"), row.locator(".tabs").wait_for())
        )
        detailed = page.evaluate(
            "document.querySelectorAll('.task-block').length * browser.blockTasks"
        )
    size = (folder / REPORT_FILE).stat().st_size / 1e6
    steps = (f"{1000 * taken:.0f} ms" for taken in (search, task))
    return [
        f"{detailed:,}",
        f"{build:.1f} s ({processor:.1f} s)",
        f"{size:.1f} MB",
        f"{load:.1f} s",
        *steps,
    ]


def main() -> None:
    print("| Held-out tasks | With details | Build (CPU) | File | Load | Search | Open a task |")
    print("|---|---|---|---|---|---|---|")
    with chromium() as browser:
        for share in HELD_OUT_SHARES:
            with tempfile.TemporaryDirectory() as temporary:
                folder = write_study(Path(temporary), TASKS, held_out_share=share)
                print(f"| {int(TASKS * share):,} | {' | '.join(measure(browser, folder))} |")


if __name__ == "__main__":
    main()
