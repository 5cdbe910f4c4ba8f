"""Opening a report in the machine's own headless Chromium."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

PROGRAM = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=PROGRAM)


@contextmanager
def opened(browser, path, **options):
    """The page, once ready. Any request for more than the file, error or dialog is a failure."""
    with browser.new_context(offline=True, **options) as context:
        page, trouble = context.new_page(), []
        own = (path.as_uri(), "data:", "blob:")
        page.on("request", lambda sent: sent.url.startswith(own) or trouble.append(sent.url))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", trouble.append)
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.goto(path.as_uri())
        if page.locator("#tasks").count():
            page.locator("#position:not(:empty)").wait_for()
        yield page
        assert not trouble
