import csv
import io
from xml.etree import ElementTree

import pytest
from PIL import Image
from playwright.sync_api import expect

from reports import browser as task_browser
from reports.page import write_report
from tests.support.chromium import PROGRAM, chromium, opened
from tests.support.stored_run import write_comparison, write_study

pytestmark = pytest.mark.skipif(PROGRAM is None, reason="needs Chromium or Chrome on PATH")

MARKUP = "=1+1 |</script><script>alert(1)</script><img src=x onerror=alert(2)>\"'<!-- 数据🙂"


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return write_report(write_comparison(write_study(tmp_path_factory.mktemp("plain"), 600)))


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    return write_report(write_study(tmp_path_factory.mktemp("marked"), 40, MARKUP))


def open_everything(page):
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    page.locator("#task-list .story").first.wait_for()


def export(page, title, kind):
    with page.expect_download() as download:
        page.locator(f'[data-title="{title}"] [data-export={kind}]').click()
    return download.value.path().read_bytes()


def csv_rows(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def test_markup_in_tasks_skills_and_replies_shows_as_text(browser, marked):
    with opened(browser, marked) as page:
        open_everything(page)
        for place in (
            "#task-list summary",
            "#task-list blockquote",
            "#skills .prose",
            "#versions .diff.both",
            "#rejected .story",
        ):
            expect(page.locator(place).first).to_contain_text(MARKUP)
        assert page.locator("img").count() == 0
        assert page.locator("script:not([type])").count() == 1


def test_search_filters_and_paging(browser, plain):
    with opened(browser, plain) as page:
        position = page.locator("#position")
        expect(position).to_have_text("1 to 15 of 600")
        page.click("#next")
        expect(position).to_have_text("16 to 30 of 600")
        page.select_option("#view", label="Fixed by C, against A (50)")
        expect(position).to_have_text("1 to 15 of 50")
        page.fill("#search", "ASKED t147?")
        expect(position).to_have_text("1 to 1 of 1")
        page.fill("#search", "t148?")
        expect(position).to_have_text("No task matches.")
        page.fill("#search", "")
        page.select_option("#view", index=0)
        page.select_option("#skill", label="doubt-drafts (150)")
        expect(position).to_have_text("1 to 15 of 150")


def test_a_task_shows_each_librarys_claims_checks_and_verdicts(browser, plain):
    with opened(browser, plain) as page:
        page.fill("#search", "t149?")  # in the second block of details
        row = page.locator("#task-list details")
        row.locator("summary").click()
        for text in ("disputed", "read-units doubts r01, r02", "overturned", "Recomputed the"):
            expect(row).to_contain_text(text)
        ending = row.locator(".prose").inner_text()[-40:]
        expect(row.locator("blockquote")).to_contain_text(ending)
        row.get_by_role("button", name="With C").click()
        expect(row).to_contain_text("doubt-drafts doubts")


def test_a_count_of_tasks_leads_to_those_tasks(browser, plain):
    with opened(browser, plain) as page:
        page.locator("#versions summary", has_text="on held-out").first.click()
        page.locator("#versions a", has_text="1 broken").nth(1).click()
        expect(page.locator("#task-list summary")).to_contain_text(["t1?"])
        expect(page.locator("#position")).to_have_text("1 to 1 of 1")


def test_past_the_size_limit_a_task_keeps_its_scores(browser, tmp_path, monkeypatch):
    monkeypatch.setattr(task_browser, "MAX_DETAIL_BYTES", 0)
    with opened(browser, write_report(write_study(tmp_path, 40))) as page:
        row = page.locator("#task-list details").first
        row.locator("summary").click()
        expect(row).to_contain_text("C ✓")
        expect(row).to_contain_text("left out of this file")


def test_exported_tables_keep_numbers_as_numbers_and_text_as_text(browser, marked):
    with opened(browser, marked) as page:
        gain = csv_rows(export(page, "Gains on held-out", "CSV"))[0]
        assert (gain["Library"], gain["Gain"]) == ("C", "30")
        assert float(gain["Gain low"]) < 0
        tasks = csv_rows(export(page, "Tasks", "CSV"))
        assert len(tasks) == 40
        assert (tasks[0]["Task"], tasks[0]["A"], tasks[0]["C"]) == (f"'{MARKUP}t0", "0", "100")
        lines = export(page, "Rejected candidates", "Markdown").decode().splitlines()
        assert len(lines) == 4
        assert len({line.replace(r"\|", "").count("|") for line in lines}) == 1
        assert r"\<script\>" in lines[2]


def test_exported_charts_stand_alone(browser, plain):
    with opened(browser, plain) as page:
        svg = ElementTree.fromstring(export(page, "Held-out score", "SVG"))
        assert {"Held-out score", "C · evolved from A", "99.3"} <= set(svg.itertext())
        with Image.open(io.BytesIO(export(page, "Held-out score", "PNG"))) as picture:
            assert picture.width == 2 * int(svg.get("width"))
            colours = {colour for _, colour in picture.convert("RGB").getcolors(1 << 24)}
        assert (0x17, 0x94, 0x8B) in colours  # C's bar


def test_it_fits_a_phone_and_follows_the_theme(browser, plain):
    phone = {"viewport": {"width": 360, "height": 740}, "color_scheme": "dark"}
    with opened(browser, plain, **phone) as page:
        open_everything(page)
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        expect(page.locator("body")).to_have_css("background-color", "rgb(20, 22, 26)")
        page.click("#theme")
        expect(page.locator("body")).to_have_css("background-color", "rgb(251, 250, 247)")


def test_the_copy_for_sharing_and_a_lone_comparison_open_cleanly(browser, marked, tmp_path):
    with opened(browser, write_report(marked.parent, share=True)) as page:
        expect(page.locator("#task-list summary").first).to_contain_text("task 1")
    with opened(browser, write_report(write_comparison(tmp_path))) as page:
        assert b"veriharness" in export(page, "Score against cost", "SVG")
