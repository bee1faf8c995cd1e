"""The Playground in Chromium, against the scripted server."""

import json
import threading

import pytest
from playwright.sync_api import expect

import agentkit
from tests.support.agents import ASKS, MODEL, PRODUCT, QUESTION, eventually
from tests.support.app import ROOT, App, choose, new_page
from tests.support.model_server import INVENTED, calculator_agent, error, in_turn

HOSTILE = (
    "**bold** ![x](http://localhost:1/x.png) <img src=x onerror=alert(1)> $a$ :red[b] <b>c</b>"
)


@pytest.fixture
def playground(app, page):
    page.goto(app.url)
    expect(page.locator(".ak-recorded")).to_contain_text("agentkit run calculator")
    choose(page, "Model", MODEL)
    settle(page)
    return page


def settle(page):
    page.wait_for_timeout(400)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def press(scope, name):
    scope.get_by_role("button", name=name).first.click()


def run(page):
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.locator(".ak-recorded")).to_have_count(0)


def outcomes(page):
    return page.locator(".ak-outcome .ak-badge")


def test_edit_compare_and_inspect(playground, server):
    page = playground
    prefix, preview = (
        page.get_by_role("textbox", name="Prefix"),
        page.locator(".ak-preview .ak-text"),
    )
    prefix.fill("Speak {tone} {")
    expect(page.get_by_role("alert")).to_contain_text("prefix, line 1, column 14")
    expect(prefix).to_have_value("Speak {tone} {")
    prefix.fill("Speak {tone}.  ")
    expect(preview).to_contain_text("Speak .")
    page.get_by_role("textbox", name="{tone}").fill("softly")
    expect(preview).to_contain_text("Speak softly.")
    shown = preview.text_content()

    run(page)
    expect(page.locator(".ak-verdict")).to_have_text(
        f"Without the stop token the model invented {INVENTED}; the calculator says {PRODUCT}."
    )
    assert server.prompts[0] == shown
    assert shown.startswith("Speak softly.  \n\n")
    expect(page.locator(".ak-text .ak-invented")).to_have_attribute("data-tag", "invented")
    second = page.locator('.ak-card[data-step="1"]')
    scratchpad, completion = (
        second.locator(f".ak-{n}").bounding_box() for n in ("scratchpad", "completion")
    )
    assert scratchpad["y"] == completion["y"]
    assert second.locator(".ak-new").text_content() == f"{ASKS}\nObservation: {PRODUCT}\nThought:"

    page.get_by_text("Show whitespace").click()
    expect(second.locator(".ak-newline").first).to_be_attached()
    press(second, "Full prompt and request")
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("tab", name="Request").click()
    press(dialog, "Copy")
    expect(dialog.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == server.bodies[-1]


def test_enter_runs_a_question_of_several_lines_as_just_typed(playground, server):
    page = playground
    question = page.get_by_role("textbox", name="Question")
    question.fill("What is 6 * 7?")
    question.press("Shift+Enter")
    question.press_sequentially("Be brief.")
    question.press("Enter")
    expect(page.locator(".ak-answer")).to_have_text(["42", INVENTED])
    assert server.prompts[0].endswith("Question: What is 6 * 7?\nBe brief.\nThought:")
    assert len(server.requests) == 3

    question.fill("Another")
    expect(page.get_by_text("for an earlier question: What is 6 * 7?")).to_be_visible()


def test_tools_and_stop_strings_are_edited(playground, server):
    page = playground
    page.get_by_role("tab", name="Tools").click()
    choose(page, "Add a tool", "reverse")
    page.get_by_role("textbox", name="Name").nth(1).fill("Mirror")
    expect(page.locator(".ak-preview")).to_contain_text("Mirror: Writes a text backwards.")
    page.get_by_role("button", name="Try it").nth(1).click()
    page.get_by_role("textbox", name="Input").fill("abc")
    press(page, "Call the tool")
    expect(page.get_by_text("cba")).to_be_visible()
    page.keyboard.press("Escape")
    press(page, "Remove")
    expect(page.locator(".ak-preview")).not_to_contain_text("Calculator: ")

    page.get_by_role("tab", name="Stop").click()
    stops = page.get_by_role("textbox", name="Further stop strings")
    expect(stops).to_have_value("\\nQuestion:")
    stops.fill("\\nQuestion:\n\\n\\tEND ")
    page.get_by_text("One run").click()
    settle(page)
    server.script = in_turn("Final Answer: 4")
    run(page)
    expect(outcomes(page)).to_have_text(["Answered"])
    assert server.requests[0]["stop"][2:] == ["\nQuestion:", "\n\tEND "]


def test_a_run_streams_survives_other_pages_and_really_stops(playground, server, app):
    page = playground
    hanging = {"text": " I was about to", "fault": "hang"}
    server.script = lambda prompt: hanging if PRODUCT in prompt else calculator_agent(prompt)
    run(page)
    expect(page.locator(".ak-arriving .ak-text").first).to_have_text(" I was about to")
    page.get_by_text("Show whitespace").click()
    page.get_by_role("link", name="Settings").click()
    expect(outcomes(page)).to_have_count(0)
    page.get_by_role("link", name="Playground").click()
    expect(outcomes(page)).to_have_text(["Running", "Fabricated"])
    page.reload()
    expect(outcomes(page)).to_have_text(["Running", "Fabricated"])
    assert server.dropped == 0
    page.get_by_role("button", name="Stop", exact=True).click()
    expect(outcomes(page)).to_have_text(["Cancelled", "Fabricated"])
    eventually(lambda: server.dropped == 1)
    assert len(server.requests) == 3

    run(page)
    expect(page.locator(".ak-arriving .ak-text").first).to_have_text(" I was about to")
    assert app.press_ctrl_c() == 0


def test_a_dialog_keeps_its_text_when_the_run_behind_it_ends(playground, server):
    page = playground
    typed = threading.Event()
    server.script = lambda prompt: typed.wait(60) and calculator_agent(prompt)
    run(page)
    press(page, "Save")
    note = page.get_by_role("dialog").get_by_role("textbox", name="Note")
    note.fill("Half a thought")
    typed.set()
    expect(outcomes(page)).to_have_text(["Answered", "Fabricated"])
    settle(page)
    expect(note).to_have_value("Half a thought")
    page.keyboard.press("Escape")
    settle(page)
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_a_failure_is_one_message_and_foreign_text_stays_text(playground, server):
    page = playground
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.get_by_role("textbox", name="Question").fill(HOSTILE)
    settle(page)
    labels = ("Thought", "Action", "Action Input", "Observation", "Final Answer")
    reply = "\n".join(f"{label}: {HOSTILE}" for label in labels)
    server.script = lambda prompt: error(401, HOSTILE) if "not a valid tool" in prompt else reply
    run(page)
    expect(outcomes(page)).to_have_text(["Error", "Fabricated"])
    expect(page.locator(".ak-failure")).to_contain_text(HOSTILE)
    expect(page.locator(".ak-answer")).to_have_text(HOSTILE)
    expect(page.locator(".ak-card[data-step]")).to_have_count(3)
    expect(page.locator(".ak img, .ak a, .katex")).to_have_count(0)
    assert not [url for url in fetched if url.endswith(("/x", "/x.png"))]


def test_a_finding_is_cured_in_one_click(playground, server):
    page = playground
    server.stop = "refuse"
    page.get_by_role("tab", name="Options").click()
    choose(page, "Parser", "langchain")
    settle(page)
    page.get_by_text("One run").click()
    settle(page)
    run(page)
    expect(outcomes(page)).to_have_text(["Error"])
    expect(page.locator(".ak-rows")).to_contain_text("refuse")
    press(page, "Try this cure")
    expect(outcomes(page)).to_have_text(["Error", "Answered"])
    expect(page.locator(".ak-answer")).to_have_text(PRODUCT)
    expect(page.get_by_text("with_client_stop(llm)")).to_be_visible()
    expect(page.get_by_role("combobox", name="Stop mode").nth(1)).to_have_value("Client stop")
    assert len(server.requests) == 3


def test_an_observation_is_edited_at_step_two(playground, server):
    page = playground
    doubling = f" Now double it.\nAction: Calculator\nAction Input: {PRODUCT} * 2"
    server.script = lambda p: (
        doubling if p.endswith(f"{PRODUCT}\nThought:") else calculator_agent(p)
    )
    page.get_by_text("One run").click()
    press(page, "More")
    page.get_by_text("Pause before each tool").click()
    page.keyboard.press("Escape")
    settle(page)
    run(page)
    expect(page.get_by_text("Paused before the tool.")).to_be_visible()
    assert len(server.requests) == 1
    press(page, "Run to the end")
    expect(page.locator(".ak-answer")).to_have_text(["5037462"])

    press(page.locator('.ak-card[data-step="1"]'), "Edit and rerun from here")
    page.get_by_role("textbox", name="Observation").fill("777")
    press(page.get_by_role("dialog"), "Rerun from here")
    expect(page.locator(".ak-answer")).to_have_text(["5037462", "777"])
    assert len(server.bodies) == len(set(server.bodies)) == 4


def test_text_from_logs_is_diagnosed_or_sent_again(playground, server):
    page = playground
    press(page, "More")
    press(page, "Paste from your logs")
    dialog = page.get_by_role("dialog", name="Paste from your logs")
    dialog.get_by_label("What the model wrote").fill(
        "Action: Length\nAction Input: pinecone\nObserv"
    )
    press(dialog, "Diagnose")
    expect(dialog).to_contain_text("LangChain would pass 'pinecone\\nObserv' to the tool")
    dialog.get_by_label("What the model wrote").fill(calculator_agent("Question: 6 * 7"))
    press(dialog, "Diagnose")
    expect(dialog).to_contain_text("with_client_stop(llm)")
    dialog.get_by_role("tab", name="Prompt").click()
    dialog.get_by_label("What the model read").fill("Question: 6 * 7\nThought:")
    press(dialog, "Send it again")
    expect(page.locator(".ak-answer").first).to_have_text("42")
    assert server.prompts[0] == "Question: 6 * 7\nThought:"


@pytest.mark.parametrize("name", ["playground", "presets", "runs", "experiments", "settings"])
def test_a_direct_link_works_on_a_cold_server(app, page, name):
    page.goto(f"{app.url}/{name}")
    link = page.get_by_role("link", name=name.title(), exact=False).first
    expect(link).to_have_attribute("aria-current", "page")
    settle(page)
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page.get_by_test_id("stException")).to_have_count(0)
    assert page.get_by_test_id("stMain").inner_text().strip()


@pytest.mark.timeout(900)
def test_one_press_of_run_on_a_real_model(browser):
    with App(AGENTKIT_EMBEDDED_MODEL="HuggingFaceTB/SmolLM2-360M-Instruct") as app:
        page = new_page(browser, width=1024, theme="dark")
        outside = []
        page.on(
            "request",
            lambda r: r.url.startswith((app.url, "data:", "blob:")) or outside.append(r.url),
        )
        page.goto(app.url)
        expect(page.get_by_role("textbox", name="Question")).to_have_value(QUESTION)
        run(page)
        expect(outcomes(page)).to_have_text(["Answered", "Fabricated"], timeout=800_000)
        expect(page.locator(".ak-answer").first).to_have_text(PRODUCT)
        expect(page.locator(".ak-verdict")).to_contain_text(f"the calculator says {PRODUCT}")
        assert page.evaluate("document.documentElement.scrollWidth") == 1024
        assert outside == []

        run(page)
        expect(outcomes(page).first).to_have_text("Running")
        assert app.press_ctrl_c() == 0
        assert app.log.rstrip().endswith("Stopping...")
        page.context.close()


def test_the_recording_is_of_todays_default_preset():
    lines = (ROOT / "agentkit/ui/playground/recording.jsonl").read_bytes().splitlines()
    for recorded in map(json.loads, lines):
        assert recorded["preset"]["model"] == "embedded"
        assert recorded["steps"][0]["prompt"] == agentkit.prompt("calculator", recorded["question"])
    assert len(lines) == 2
