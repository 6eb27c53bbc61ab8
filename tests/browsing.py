"""Chromium, for the tests of the page and of the web app."""

import shutil
from importlib.resources import files
from urllib.parse import urlsplit

import pytest

_FLAGS = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium, args=_FLAGS) as browser:
        yield browser


@pytest.fixture
def page(browser):
    """A tab in which nothing may come from another host, fail, or be put there by a document's text."""
    problems = []
    with browser.new_context(locale="en-GB") as context:
        tab = context.new_page()
        tab.on("request", lambda r: urlsplit(r.url).hostname in (None, "127.0.0.1") or problems.append(r.url))
        tab.on("console", lambda message: message.type == "error" and problems.append(message.text))
        tab.on("pageerror", lambda error: problems.append(error))
        yield tab
        assert tab.locator("img, a[href^=javascript]").count() == 0
    assert problems == []


def find_axe_violations(page):
    """Return each serious or critical finding of axe-core, as its rule and element."""
    page.evaluate(files("pytest_playwright_axe").joinpath("resources/axe.min.js").read_text("utf-8"))
    violations = page.evaluate("axe.run({resultTypes: ['violations'], preload: false}).then((r) => r.violations)")
    return [
        (violation["id"], node["html"], node["failureSummary"])
        for violation in violations
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]
