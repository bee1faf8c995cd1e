"""The app in Chromium."""

import statistics
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, expect

import agentkit
from agentkit.store import runs, versions
from benchmarks.speed.common import MODEL, Row, empty_home, in_turns, serving, timed
from tests.support.app import AGENTKIT, App, choose, chromium, new_page
from tests.support.model_server import ModelServer, in_turn

# Playwright's own waiting backs off to half a second, which would swamp these times.
_SHOWN = "([selector, text]) => document.querySelector(selector)?.textContent.includes(text)"
_ALL_THERE = "selectors => selectors.every(selector => document.querySelector(selector))"
_WATCH = """() => {
    window.seen = [];
    new MutationObserver(() => {
        const text = document.querySelector(".ak-arriving .ak-text")?.textContent ?? "";
        while (window.seen.length < text.length / 4) window.seen.push(Date.now());
    }).observe(document.body, { subtree: true, childList: true });
}"""


def wait_for(page: Page, selector: str, text: str = "") -> None:
    page.wait_for_function(_SHOWN, arg=[selector, text], polling=10)


def open_playground(page: Page, app: App, model: str = MODEL) -> None:
    page.goto(app.url)
    wait_for(page, ".ak-verdict")
    choose(page, "Model", model)
    page.wait_for_timeout(3000)


def press_run(page: Page) -> None:
    page.get_by_role("button", name="Run", exact=True).click()


def launch() -> Iterator[Row]:
    with empty_home() as folder, chromium() as browser:
        (folder / "empty.py").write_text("import streamlit as st\nst.text('Empty')\n")

        local = ["--server.address=localhost", "--browser.gatherUsageStats=false"]
        bare = [sys.executable, "-m", "streamlit", "run", *local]
        widgets = Path(__file__).with_name("widgets_alone.py")

        def seconds(command: list[str], *ready: str) -> float:
            page = new_page(browser)
            started = time.perf_counter()
            with App(command) as app:
                page.goto(app.url, wait_until="commit")
                page.wait_for_function(_ALL_THERE, arg=list(ready), polling=10)
                taken = time.perf_counter() - started
                page.context.close()
            return taken

        usable = ("textarea", '[data-testid="stBaseButton-primary"]', ".ak-preview", ".ak-verdict")
        ours, empty, alone = in_turns(
            9,
            partial(seconds, [*AGENTKIT, "ui"], *usable),
            partial(seconds, [*bare, str(folder / "empty.py")], '[data-testid="stText"]'),
            partial(seconds, [*bare, str(widgets)], *usable),
        )
    yield Row("Launch to a usable Playground", ours, empty, "s", "an empty page", at_most=1.5)
    yield Row("Launch of its widgets, with none of our code", alone, empty, "s", "an empty page")


def editing() -> Iterator[Row]:
    with empty_home(), serving("endless"), App() as app, chromium() as browser:
        page = new_page(browser)
        open_playground(page, app)
        prefix = page.get_by_role("textbox", name="Prefix")

        def edit() -> float:
            text = uuid.uuid4().hex
            page.wait_for_timeout(400)
            prefix.fill(text)
            started = time.perf_counter()
            page.keyboard.press("Control+Enter")
            wait_for(page, ".ak-preview", text)
            return (time.perf_counter() - started) * 1000

        page.get_by_text("Custom").click()
        for count in (3, 4):
            page.get_by_role("button", name="Add a variant").click()
            expect(page.get_by_role("combobox", name="Stop mode")).to_have_count(count)
        (without,) = in_turns(11, edit)
        press_run(page)
        expect(page.get_by_role("button", name="Edit and rerun")).to_have_count(60)
        page.wait_for_timeout(3000)
        (beside,) = in_turns(11, edit)
    what = "An edit reaching the preview, beside 4 × 15 steps"
    yield Row(what, beside, without, "ms", "with no result", at_most=2)


class _TimedServer(ModelServer):
    """Notes when each piece of a reply leaves."""

    def __init__(self) -> None:
        super().__init__(in_turn("Final Answer: " + "word" * 150), delay=0.04)
        self.sent: list[float] = []

    def _pieces(self, text: str) -> Iterator[str]:
        for piece in super()._pieces(text):
            yield piece
            self.sent.append(time.time() * 1000)


def streaming() -> Iterator[Row]:
    with (
        empty_home(),
        _TimedServer() as server,
        App(OPENAI_BASE_URL=server.base_url) as app,
        chromium() as browser,
    ):
        page = new_page(browser)
        open_playground(page, app)
        page.get_by_text("One run").click()
        page.wait_for_timeout(500)
        page.evaluate(_WATCH)
        press_run(page)
        wait_for(page, ".ak-answered")
        page.wait_for_function(
            "window.seen.length > 100 && !document.querySelector('.ak-arriving')"
        )
        seen = page.evaluate("window.seen")
    delays = [shown - sent for sent, shown in zip(server.sent, seen, strict=False)]
    slowest = statistics.quantiles(delays, n=20)[-1]
    for name, delay in (("median", statistics.median(delays)), ("95th percentile", slowest)):
        yield Row(f"A token reaching the screen, {name}", delay, 150, "ms", "the goal", at_most=1)


def _add_runs(first: int, last: int) -> None:
    model = agentkit.run("calculator", "What is 6 * 7?", model=MODEL)
    for start in range(first, last, 5000):
        runs.save_many(
            model.model_copy(
                update={
                    "id": uuid.uuid4().hex,
                    "question": f"What is {number} * 7?",
                    "started_at": model.started_at - timedelta(seconds=number),
                }
            )
            for number in range(start, min(start + 5000, last))
        )


def _add_presets(first: int, last: int) -> None:
    model = agentkit.load_preset("pirate")
    versions.import_presets(model.changed({"name": f"a{n}"}) for n in range(first, last))


def _opening(browser: Any, add: Callable[[int, int], None], count: int, name: str) -> float:
    """From a click on the page's tab to its list, on a warm app."""
    with empty_home():
        add(0, count)
        with App() as app:
            page = new_page(browser)
            page.goto(f"{app.url}/settings")
            first_item = {"Runs": "What is 0 * 7?", "Presets": "a0"}[name]

            def seconds() -> float:
                page.get_by_role("link", name="Settings").click()
                page.wait_for_timeout(1000)
                link = page.get_by_role("link", name=name).first
                main = '[data-testid="stMain"]'
                return timed(lambda: (link.click(), wait_for(page, main, first_item)))

            (median,) = in_turns(7, seconds)
            page.context.close()
    return median * 1000


def long_lists() -> Iterator[Row]:
    with serving("instant"), chromium() as browser:
        for name, add, many in (("Runs", _add_runs, 100_000), ("Presets", _add_presets, 5000)):
            large, small = (_opening(browser, add, count, name) for count in (many, 100))
            yield Row(f"{name} page with {many:,}", large, small, "ms", "with 100", at_most=2)
