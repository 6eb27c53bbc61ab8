"""The main paths, through the real command and Chromium."""

import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urljoin

import pytest
from browsing import find_axe_violations
from playwright.sync_api import expect

IMPORT_TIMEOUT_MS = 180_000


@contextmanager
def run_explorer(path):
    command = [sys.executable, "-m", "papeles", "explore", path, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[1]
        finally:
            server.send_signal(signal.SIGINT)
        assert "Traceback" not in server.stderr.read()
    assert server.returncode == 0


@pytest.fixture(scope="module")
def explorer(browser, store_template, tmp_path_factory):
    with run_explorer(shutil.copy(store_template, tmp_path_factory.mktemp("explorer"))) as url:
        assert url.startswith("http://127.0.0.1:")
        yield url


def check_screen(page):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url
    assert find_axe_violations(page) == [], page.url


@pytest.mark.parametrize(("width", "color_scheme"), [(390, "dark"), (1280, "light")])
def test_a_search_leads_to_the_reader_and_a_profile(page, explorer, width, color_scheme):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=color_scheme)
    page.goto(explorer)
    check_screen(page)
    page.get_by_role("searchbox").press("Enter")
    page.wait_for_url("**/search?q=")
    check_screen(page)
    if width == 390:
        page.get_by_text("Filters").click()
    page.locator(".facets").get_by_text("Denied").click()
    expect(page.locator(".sentence")).to_have_text(["Negó haber cobrado comisiones."])
    page.get_by_role("link", name="Soto acusa a Ferrer").click()
    expect(page.locator(".text .predicate")).to_be_in_viewport()
    expect(page.locator(".verdict")).to_contain_text("did not or will not happen")
    check_screen(page)
    page.locator(".panel").get_by_role("link", name="Luis Ferrer").first.click()
    expect(page.locator("h1")).to_have_text("Luis Ferrer")
    check_screen(page)
    page.goto(urljoin(explorer, "/questions/quoted"))
    check_screen(page)


def test_rows_are_reviewed_by_keyboard(page, explorer):
    def press_and_load(key):
        with page.expect_navigation():
            page.keyboard.press(key)

    page.goto(urljoin(explorer, "/search?q=cobrado&" + explorer.partition("?")[2]))
    page.keyboard.press("j")
    press_and_load("x")
    expect(page.locator(".row .verb")).to_have_text(["negar"])
    press_and_load("u")
    page.keyboard.press("j")
    press_and_load("e")
    expect(page.locator("input[name=who]")).to_be_focused()
    check_screen(page)
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type("Elena Soto")
    press_and_load("Enter")
    expect(page.locator(".row:focus")).to_contain_text("Elena Soto · cobrar")
    press_and_load("u")
    page.keyboard.press("j")
    press_and_load("c")
    expect(page.locator(".row:focus")).to_contain_text("Confirmed")
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()


def test_an_empty_archive_is_filled_by_dropping_a_file(page, tmp_path):
    with run_explorer(tmp_path / "new.db") as url:
        page.goto(url)
        expect(page.locator("h1")).to_have_text("Start your archive")
        page.get_by_role("button", name="Add to the archive").click()
        expect(page.get_by_role("alert")).to_have_text("Choose a file or paste a text first.")
        check_screen(page)
        transfer = page.evaluate_handle("""() => {
            const transfer = new DataTransfer();
            transfer.items.add(new File(["Marta Ribas firmó el contrato."], "nota.txt"));
            return transfer;
        }""")
        page.dispatch_event(".drop-zone", "drop", {"dataTransfer": transfer})
        expect(page.locator(".import")).to_contain_text("1 document added.", timeout=IMPORT_TIMEOUT_MS)
        page.get_by_role("link", name="Explore the archive").click()
        page.get_by_role("link", name="nota.txt").click()
        with page.expect_download() as download:
            page.get_by_role("link", name="CSV").click()
        assert ",firmar," in download.value.path().read_text("utf-8")
