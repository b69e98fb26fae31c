"""Chromium for the tests of the participant's pages and the dashboard."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from tests.fixtures.services import need

NODE_MODULES = Path(__file__).parent.parent / "node_modules"
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def node_file(relative):
    """A file of an npm package that the tests use."""
    path = NODE_MODULES / relative
    need(path.exists(), f"node_modules/{relative}, from `make node_modules`,")
    return path


def accessibility_violations(page):
    """What axe-core finds wrong with the page as it is now, one line each."""
    if not page.evaluate("'axe' in window"):
        # Evaluated, since the pages' content security policy refuses an injected script.
        page.evaluate(node_file("axe-core/axe.min.js").read_text(encoding="utf-8"))
    found = page.evaluate("axe.run().then((result) => result.violations)")
    return [f"{rule['id']}: {node['html']}" for rule in found for node in rule["nodes"]]


def overflows(page):
    """Whether the page is wider than its window."""
    width = page.evaluate("document.documentElement.scrollWidth")
    return width > page.viewport_size["width"]


def chromium_program():
    """The shell is the same engine, without a toolbar that takes a second for each profile."""
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


@pytest.fixture(scope="session")
def browser():
    program = need(chromium_program(), "Chromium")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program, args=QUIET)
        yield chromium
        chromium.close()


@pytest.fixture
def new_page(browser):
    """Opens a page in a fresh browser profile: `new_page()`, or `new_page(**PHONE)`.

    The test fails if a script throws or the content security policy refuses anything.
    """
    contexts, faults = [], []

    def note_refusal(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def open_page(**options):
        context = browser.new_context(**{**DESKTOP, **options})
        context.set_default_timeout(20_000)
        context.on("weberror", lambda event: faults.append(str(event.error)))
        context.on("console", note_refusal)
        contexts.append(context)
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page(new_page):
    return new_page()
