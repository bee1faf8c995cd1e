"""Twenty people at once, each in a browser session of their own."""

import re
import threading

import psutil
import pytest
from playwright.sync_api import expect

from agentkit.presets import files
from tests.support.agents import eventually, preset
from tests.support.app import App, new_page
from tests.support.model_server import ModelServer, calculator_agent
from tests.ui.test_settings_page import give_key

VISITORS = 20


def visitors_in(text):
    return set(map(int, re.findall(r"visitor-(\d+)", text)))


class HoldingServer(ModelServer):
    """Greets the visitor, and holds the rest of the reply back until it is released."""

    def __init__(self):
        super().__init__(lambda p: f" Hello, visitor-{min(visitors_in(p))}.{calculator_agent(p)}")
        self.released = threading.Event()
        self.keys_used = []

    def respond(self, exchange):
        visitors = visitors_in(exchange.body.decode())
        self.keys_used.append((*visitors, exchange.headers["Authorization"]))
        super().respond(exchange)

    def _pieces(self, text):
        greeting, stop, rest = text.partition(".")
        if text:
            yield greeting + stop
            self.released.wait(300)
            yield rest


@pytest.mark.timeout(480)
def test_twenty_sessions_keep_to_themselves_and_leave_nothing_behind(
    browser, tmp_path, monkeypatch
):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    (tmp_path / "calculator.yaml").write_text(files.dumps([preset()]))
    settings = {
        "AGENTKIT_PROMPTS": str(tmp_path),
        "AGENTKIT_TIMEOUT": "300",
        "STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "1",
    }
    with HoldingServer() as server, App(OPENAI_BASE_URL=server.base_url, **settings) as app:
        process = psutil.Process(app.process.pid)
        visit(browser, app, server, [VISITORS])  # Loads the libraries, which stay.
        threads, memory = process.num_threads(), process.memory_info().rss

        visit(browser, app, server, range(VISITORS))

        own_keys = [(number, f"Bearer key-of-{number}") for number in range(VISITORS + 1)]
        assert sorted(server.keys_used) == sorted(own_keys * 3)
        eventually(lambda: process.num_threads() <= threads, 60)
        assert process.memory_info().rss < 1.25 * memory


def visit(browser, app, server, numbers):
    server.released.clear()
    pages = {number: prepare(browser, app, number) for number in numbers}
    for number, page in pages.items():
        page.get_by_role("button", name="Run", exact=True).dispatch_event("click")
        greetings = [re.compile(rf"Hello, visitor-{number}\.")] * 2
        expect(page.locator(".ak-arriving")).to_have_text(greetings)
    for number, page in pages.items():
        assert visitors_in(page.content()) == {number}
    server.released.set()
    for number, page in pages.items():
        expect(page.locator(".ak-verdict")).to_contain_text(f"says {(number + 1) * 1000}.")
        content = page.content()
        assert visitors_in(content) == {number} and "key-of" not in content
        page.context.close()


def prepare(browser, app, number):
    page = new_page(browser, 1024, 600)
    page.goto(f"{app.url}/settings")
    give_key(page, page.locator(".st-key-card_connection_openai"), f"key-of-{number}")
    expect(page.get_by_text("key typed in this session")).to_be_visible()
    page.get_by_role("link", name="Playground").click()
    page.get_by_role("textbox", name="Prefix").fill(f"You serve visitor-{number}.")
    page.get_by_role("textbox", name="Question").fill(f"What is {number + 1} * 1000?")
    shown = re.compile(rf"visitor-{number}\..*\* 1000", re.S)
    expect(page.locator(".ak-preview")).to_contain_text(shown)
    return page
