import re

import pytest
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

from agentkit.errors import InputError
from agentkit.models import connections, refusals
from agentkit.models.keys import Keyring
from agentkit.store import prices
from agentkit.tools.documents import library
from agentkit.ui import access
from agentkit.ui.settings import documents_tab
from agentkit.ui.settings.key_menu import KeySlot
from tests.support.app import App, choose
from tests.support.document_services import OpenAIEmbeddings, WebPages
from tests.support.model_hub import ModelHub
from tests.support.model_server import ModelServer

KEY = "sk-typed-in-the-page"


def press(scope, name):
    scope.get_by_role("button", name=name).last.click()


def give_key(page, card, key, save=False):
    press(card, "Key")
    menu = page.get_by_test_id("stPopoverBody")
    menu.locator("input[type=password]").fill(key)
    if save:
        menu.get_by_text("Save the key on this computer").click()
    press(menu, "Use this key")


def test_a_newcomer_sets_everything_up(page, monkeypatch, tmp_path, home):
    received = []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda f: received.append(f)))
    with (
        ModelServer(key=KEY) as local,
        ModelHub() as hub,
        OpenAIEmbeddings().installed(monkeypatch) as openai,
        WebPages({"/bees": "<p>Bees dance to give directions.</p>"}).installed(monkeypatch) as web,
    ):
        hub.install(monkeypatch, tmp_path / "cache")
        monkeypatch.delenv("OPENAI_API_KEY")
        refusals.Refusals(local.base_url, "**new**").add("stop")
        with App(TAVILY_API_KEY="tvly-of-the-operator") as app:
            page.goto(f"{app.url}/settings")
            expect(page.get_by_text(f"**new** at {local.base_url}")).to_be_visible()
            press(page, "Download")
            expect(page.get_by_text("on disk")).to_be_visible()

            press(page, "Add a connection")
            dialog = page.get_by_role("dialog")
            dialog.get_by_role("textbox", name="Address").fill("localhost")
            press(dialog, "Save")
            expect(dialog.get_by_role("alert")).to_contain_text("must look like")
            dialog.get_by_role("textbox", name="Address").fill(local.base_url)
            press(dialog, "Save")
            card = page.locator(".st-key-card_connection_ollama")
            press(card, "Test")
            expect(card.get_by_role("alert")).to_contain_text("did not accept the key")
            give_key(page, card, KEY)
            expect(card).to_contain_text("key typed in this session")
            press(card, "Test")
            expect(card).to_contain_text("Now in the model menus: stand-in")
            press(page.locator(".st-key-card_refusals"), "Forget")
            expect(page.get_by_text("Refused settings")).to_have_count(0)
            give_key(page, page.locator(".st-key-card_connection_openai"), openai.key)
            expect(page.get_by_text("key typed in this session")).to_have_count(2)

            page.get_by_role("tab", name="Tools").click()
            expect(page.get_by_text("key from TAVILY_API_KEY")).to_be_visible()
            give_key(page, page.locator(".st-key-card_serpapi"), "serp-to-be-saved", save=True)
            expect(page.get_by_text("key saved")).to_be_visible()

            page.get_by_role("tab", name="Documents").click()
            press(page, "New collection")
            dialog.get_by_role("textbox", name="Collection").fill("zoo")
            owls = {"name": "owls.txt", "mimeType": "text/plain", "buffer": b"Owls hunt at night."}
            dialog.locator("input[type=file]").set_input_files(owls)
            dialog.get_by_role("textbox", name="Web pages").fill(f"{web.url}/bees")
            dialog.get_by_text("OpenAI", exact=True).click()
            press(dialog, "Index")
            zoo = page.locator(".st-key-card_collection_zoo")
            expect(zoo).to_contain_text("2 sources · OpenAI embeddings")
            press(zoo, "Delete")
            press(page, "Yes, delete")
            expect(zoo).to_have_count(0)

            page.get_by_role("tab", name="Prices").click()
            choose(page, "Model", "ollama:stand-in")
            page.get_by_label("$ a million read").fill("0.15")
            page.get_by_label("$ a million written").fill("2")
            press(page, "Set the price")
            expect(page.get_by_text("$0.15 read and $2 written")).to_be_visible()
            page.get_by_role("tab", name="Data").click()
            expect(page.get_by_text(str(home / "agentkit.db"))).to_be_visible()

            page.get_by_role("tab", name="Models").click()
            press(card, "Use")
            press(page.get_by_test_id("stPopoverBody"), "Open in Playground")
            page.get_by_role("button", name=re.compile(r"\bRun$")).click()
            expect(page.get_by_text("ollama:stand-in · 2 steps")).to_be_visible()

            page.get_by_role("link", name="Settings").click()
            press(card, "Edit")
            dialog.get_by_role("textbox", name="Address").fill(f"{web.url}/v1")
            press(dialog, "Save")
            expect(card).to_contain_text(f"{web.url}/v1 · chat · no key")
            press(card, "Edit")
            press(dialog, "Remove")
            press(page, "Yes, remove")
            expect(card).to_have_count(0)

    assert {sent.get("Authorization") for sent in local.headers[1:]} == {f"Bearer {KEY}"}
    assert [collection.name for collection in library.list_collections()] == ["manual"]
    assert prices.user_prices() == {"ollama:stand-in": prices.Price(0.15, 2)}
    assert Keyring().get("SERPAPI_API_KEY") == "serp-to-be-saved"
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert not any(typed.encode() in stored for typed in (KEY, openai.key))
    assert received
    for key in (KEY, openai.key, "serp-to-be-saved", "tvly-of-the-operator"):
        assert key.encode() not in b"".join(received)


def settings(tab="Models"):
    script = "from agentkit.ui.settings.page import draw\ndraw()"
    page = AppTest.from_string(script, default_timeout=60)
    page.query_params["tab"] = tab
    return page.run()


def text_of(page):
    assert not page.exception
    return " ".join(element.proto.body for element in page.get("html"))


@pytest.fixture
def team(server):
    connection = connections.new_connection("team", server.base_url)
    connections.save_connection(connection, "sk-of-the-operator")
    return connection


def test_on_a_shared_server_users_only_type_keys(team, monkeypatch):
    page = settings()
    assert {"Add a connection", "Edit"} <= {button.label for button in page.button}
    monkeypatch.setattr(access, "is_shared", lambda: True)
    page.button(key="edit_team").click().run()
    assert "key set by the operator" in text_of(page)
    offered = {button.label for button in page.button}
    assert not offered & {"Add a connection", "Edit", "Yes, remove", "Forget the saved key"}
    assert not page.checkbox
    page.text_input[1].set_value(KEY)
    [button for button in page.button if button.label == "Use this key"][1].click().run()
    assert page.session_state.typed_keys == {team.key_name: KEY}
    assert connections.saved_connections()["team"].key(Keyring()) == "sk-of-the-operator"
    with pytest.raises(InputError, match="only the operator can save keys"):
        KeySlot.of(team).keep(KEY, save=True)


def test_on_a_shared_server_nobody_changes_prices(monkeypatch):
    prices.set_price("lab:llama", prices.Price(1, 2))
    page = settings("Prices")
    monkeypatch.setattr(access, "is_shared", lambda: True)
    page.button(key="remove_price_lab:llama").click().run()
    assert "$1 read and $2 written" in text_of(page)
    assert not page.button
    assert prices.user_prices() == {"lab:llama": prices.Price(1, 2)}


def index(name, address):
    page = settings("Documents")
    page.button[-1].click().run()
    page.text_input[0].set_value(name)
    page.text_area[0].set_value(address)
    page.radio[0].set_value("openai")
    # AppTest reruns the whole page, so the button that opens the dialog is pressed again.
    for button in page.button:
        if button.label in ("New collection", "Index"):
            button.click()
    return page.run()


def test_on_a_shared_server_collections_are_only_made(monkeypatch):
    monkeypatch.setattr(access, "is_shared", lambda: True)
    with (
        OpenAIEmbeddings().installed(monkeypatch),
        WebPages({"/a": "<p>Bees dance.</p>", "/b": "<p>Owls.</p>"}).installed(monkeypatch) as web,
    ):
        index("zoo", f"{web.url}/a")
        made = library.list_collections()
        assert made[1].sources == (f"{web.url}/a",)
        assert [button.label for button in settings("Documents").button] == ["New collection"]
        assert "Choose another name" in text_of(index(" Zoo", f"{web.url}/b"))
        with documents_tab._new("farm"):
            assert "Choose another name" in text_of(index("farm", f"{web.url}/b"))
    assert library.list_collections() == made


def test_a_server_with_no_list_of_models_can_still_be_used(server):
    with WebPages() as bare:
        connections.save_connection(connections.new_connection("bare", f"{bare.url}/v1"))
        page = settings().button(key="test_bare").click().run()
    assert "can still run them" in text_of(page)
    assert page.selectbox(key="model_bare_0").proto.accept_new_options


def test_the_database_is_named_without_its_password(monkeypatch):
    url = "postgresql://editor:first-secret@db.example.com/runs?password=second-secret"
    monkeypatch.setenv("AGENTKIT_DATABASE_URL", url)
    shown = text_of(settings("Data"))
    assert "postgresql://db.example.com/runs" in shown
    assert "secret" not in shown
