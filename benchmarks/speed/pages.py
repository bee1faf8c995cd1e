"""The app in Chromium."""

import sys
import time
from collections.abc import Iterator
from functools import partial

from playwright.sync_api import Page

from benchmarks.speed.common import Row, empty_home, in_turns
from tests.support.app import AGENTKIT, App, chromium, new_page

# Playwright's own waiting backs off to half a second, which would swamp these times.
_SHOWN = "([selector, text]) => document.querySelector(selector)?.textContent.includes(text)"


def wait_for(page: Page, selector: str, text: str = "") -> None:
    page.wait_for_function(_SHOWN, arg=[selector, text], polling=10)


def launch() -> Iterator[Row]:
    with empty_home() as folder, chromium() as browser:
        (folder / "empty.py").write_text("import streamlit as st\nst.text('Empty')\n")

        local = ["--server.address=localhost", "--browser.gatherUsageStats=false"]
        bare = [sys.executable, "-m", "streamlit", "run", str(folder / "empty.py"), *local]

        def seconds(command: list[str], *ready: str) -> float:
            page = new_page(browser)
            started = time.perf_counter()
            with App(command) as app:
                page.goto(app.url, wait_until="commit")
                for selector in ready:
                    wait_for(page, selector)
                taken = time.perf_counter() - started
                page.context.close()
            return taken

        usable = ("textarea", '[data-testid="stBaseButton-primary"]', ".ak-preview", ".ak-verdict")
        ours, empty = in_turns(
            5,
            partial(seconds, [*AGENTKIT, "ui"], *usable),
            partial(seconds, bare, '[data-testid="stText"]'),
        )
    yield Row("Launch to a usable Playground", ours, empty, "s", "an empty page", at_most=1.5)
