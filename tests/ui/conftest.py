import pytest

from tests.support.app import App, chromium, new_page


@pytest.fixture(scope="module")
def browser():
    # One for each file: while Playwright is up, its thread cannot start an event loop.
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    page = new_page(browser)
    yield page
    page.context.close()


@pytest.fixture
def app(server):
    """A cold app, whose `openai:NAME` models are the scripted server."""
    with App() as app:
        yield app
