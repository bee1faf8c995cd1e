"""Twenty people at once."""

import re
import threading

import psutil
import pytest
from playwright.sync_api import expect

from agentkit.presets import files
from tests.support.agents import eventually, preset
from tests.support.app import App, new_page
from tests.support.model_server import calculator_agent
from tests.ui.test_settings_page import give_key

VISITORS = 20


@pytest.mark.timeout(400)
def test_twenty_sessions_keep_to_themselves_and_leave_nothing_behind(
    browser, server, tmp_path, monkeypatch
):
    monkeypatch.delenv("OPENAI_API_KEY")
    (tmp_path / "calculator.yaml").write_text(files.dumps([preset()]))
    everyone_is_asking = threading.Event()
    server.script = lambda prompt: everyone_is_asking.wait(600) and calculator_agent(prompt)
    settings = {"AGENTKIT_PROMPTS": str(tmp_path), "STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "1"}

    with App(AGENTKIT_TIMEOUT="600", **settings) as app:
        process = psutil.Process(app.process.pid)
        everyone_is_asking.set()
        first = prepare(browser, app, 99)
        press_run(first)
        finish(first, 99)
        threads, memory = process.num_threads(), process.memory_info().rss

        everyone_is_asking.clear()
        pages = [prepare(browser, app, number) for number in range(VISITORS)]
        for page in pages:
            press_run(page)
        eventually(lambda: len(server.bodies) == 3 + 2 * VISITORS)
        everyone_is_asking.set()
        for number, page in enumerate(pages):
            finish(page, number)

        for prompt, headers in zip(server.prompts, server.headers, strict=True):
            (number,) = set(re.findall(r"visitor (\d+)", prompt, re.IGNORECASE))
            assert headers["Authorization"] == f"Bearer key-of-{number}"
        eventually(lambda: process.num_threads() <= threads + 2, 60)
        assert process.memory_info().rss < 1.3 * memory


def prepare(browser, app, number):
    page = new_page(browser, 1024, 600)
    page.goto(f"{app.url}/settings")
    give_key(page, page.locator(".st-key-card_connection_openai"), f"key-of-{number}")
    expect(page.get_by_text("key typed in this session")).to_be_visible()
    page.get_by_role("link", name="Playground").click()
    page.get_by_role("textbox", name="Prefix").fill(f"You serve visitor {number}.")
    page.get_by_role("textbox", name="Question").fill(f"What is {number + 1} * 1000?")
    expect(page.locator(".ak-preview")).to_contain_text(
        re.compile(rf"visitor {number}\..*\* 1000", re.S)
    )
    return page


def press_run(page):
    page.get_by_role("button", name="Run", exact=True).dispatch_event("click")


def finish(page, number):
    expect(page.locator(".ak-verdict")).to_contain_text(f"says {(number + 1) * 1000}.")
    assert set(re.findall(r"visitor (\d+)", page.content())) == {str(number)}
    assert "key-of" not in page.content()
    page.context.close()
