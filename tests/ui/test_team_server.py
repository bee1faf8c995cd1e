"""A shared server in Chromium: a real provider of sign-in, two app processes, one PostgreSQL."""

import pytest
from oidc_provider_mock import User, run_server_in_thread
from playwright.sync_api import expect

import agentkit
from agentkit.store import runs, versions
from agentkit.ui.navigation import PAGES
from tests.store.samples import run
from tests.support.app import App, new_page
from tests.support.app import agentkit as command
from tests.support.postgres import Postgres
from tests.ui.preset_steps import click, closed, edit, field, idle, save, shared_links

PRIVATE = "team-only"
ADDRESSES = {
    "editor": "Editor@Example.com",
    "reviewer": "reviewer@example.org",
    "outsider": "outsider@notexample.org",
}


@pytest.fixture
def sign_in_settings(tmp_path, monkeypatch):
    users = [User(sub=s, claims={"email": a, "email_verified": True}) for s, a in ADDRESSES.items()]
    with run_server_in_thread(user_claims=users) as provider:
        (tmp_path / ".streamlit").mkdir()
        (tmp_path / ".streamlit" / "secrets.toml").write_text(f"""
[auth]
redirect_uri = "http://localhost:{{port}}/oauth2callback"
cookie_secret = "{"stand-in" * 5}"
client_id = "playground"
client_secret = "stand-in"
server_metadata_url = "http://localhost:{provider.server_port}/.well-known/openid-configuration"
""")
        monkeypatch.setenv("AGENTKIT_ALLOWED_USERS", "editor@example.com, example.org")
        versions.save(agentkit.load_preset("calculator", name=PRIVATE), base=None)
        runs.save(run(question=PRIVATE))
        yield


def visitor(browser):
    """A new tab. Its `received` is all that the app has sent to it."""
    page = new_page(browser)
    page.received = bytearray()
    page.on("websocket", lambda socket: socket.on("framereceived", page.received.extend))
    # The provider's page asks for a style sheet from the internet.
    page.route("https://**", lambda route: route.abort())
    return page


def signed_in(browser, url, user):
    page = visitor(browser)
    page.goto(url)
    click(page, "Sign in")
    page.get_by_role("button", name=user, exact=True).first.click()
    return page


def assert_sees_only(page, words, button):
    expect(page.get_by_text(words)).to_be_visible()
    idle(page)
    expect(page.get_by_test_id("stMain").get_by_role("button")).to_contain_text([button])
    expect(page.get_by_test_id("stMain").get_by_role("button")).to_have_count(1)
    assert words.encode() in page.received
    assert PRIVATE.encode() not in page.received
    assert b"calculator" not in page.received


def test_two_users_share_and_resolve_a_conflict(browser, sign_in_settings, monkeypatch):
    with Postgres() as postgres:
        monkeypatch.setenv("AGENTKIT_DATABASE_URL", postgres.new_database())
        copied = command("copy", "--author", "Editor@example.com")
        assert "versions 1, runs 1" in copied.stdout
        assert versions.get(PRIVATE).author == "editor@example.com"
        with App() as first, App() as second:
            editor = signed_in(browser, first.url, "editor")
            edit(editor, "Prefix", "Answer like a captain.")
            save(editor, "captain", "First try")
            closed(editor)
            short, whole = (link.replace(first.url, second.url) for link in shared_links(editor))

            reviewer = signed_in(browser, whole, "reviewer")
            expect(reviewer.get_by_text("Nothing has been run or stored")).to_be_visible()
            expect(reviewer.locator(".ak-preview")).to_contain_text("Answer like a captain.")
            edit(editor, "Prefix", "Answer like a calm captain.")
            reviewer.goto(short)
            expect(reviewer.get_by_text("Version 1 of 1 · editor@example.com")).to_be_visible()
            click(reviewer, "Open in Playground")
            expect(field(reviewer, "Prefix")).to_have_value("Answer like a captain.")
            assert b"calm" not in reviewer.received

            edit(reviewer, "Prefix", "Answer like a loud captain.")
            save(editor, note="Calmer")
            closed(editor)
            dialog = save(reviewer, note="Louder")
            expect(dialog).to_contain_text("captain@2 was saved by editor@example.com")
            expect(dialog.locator("del")).to_have_text("calm")
            expect(dialog.locator("ins")).to_have_text("loud")
            click(dialog, "Save mine as version 3")
            closed(reviewer)

            edit(editor, "Suffix", "Ahoy! {input}\nThought:{agent_scratchpad}")
            click(save(editor), "Keep both edits")
            closed(editor)
            assert [
                (v.author, v.preset.prefix, v.preset.suffix[:4])
                for v in versions.history("captain").items[:3]
            ] == [
                ("editor@example.com", "Answer like a loud captain.", "Ahoy"),
                ("reviewer@example.org", "Answer like a loud captain.", "Ques"),
                ("editor@example.com", "Answer like a calm captain.", "Ques"),
            ]

            outsider = signed_in(browser, short, "outsider")
            assert_sees_only(outsider, "is not on this server", "Sign out")
            for url in (short, *(f"{second.url}/{name}" for name in PAGES)):
                outsider.goto(url)
                assert_sees_only(outsider, "is not on this server", "Sign out")
            assert b"captain" not in outsider.received

            click(editor, "Account")
            click(editor, "Sign out")
            click(editor, "End session")
            expect(editor.get_by_role("button", name="Sign in")).to_be_visible()
            for page in (editor, reviewer, outsider):
                page.context.close()


@pytest.mark.parametrize("name", PAGES)
def test_a_direct_visit_to_a_cold_server_shows_nothing(browser, sign_in_settings, name):
    page = visitor(browser)
    with App() as app:
        page.goto(f"{app.url}/{name}")
        assert_sees_only(page, "Sign in to see", "Sign in")
    page.context.close()
