import json
import re
from contextlib import closing
from datetime import date
from pathlib import Path

import pytest
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

import agentkit
from agentkit.agent.events import RunStarted
from agentkit.agent.records import Run
from agentkit.store import runs
from agentkit.ui import access
from tests.runs.samples import as_file, entry, hostile_entry, store
from tests.support.app import ROOT, choose


@pytest.fixture(autouse=True)
def _admitted(monkeypatch):
    monkeypatch.setattr(access, "refusal", lambda: None)


def runs_page(**query):
    app = AppTest.from_file(ROOT / "app.py", default_timeout=60).switch_page("pages/runs.py")
    app.query_params.update(query)
    assert not app.run().exception
    return app


def button(app, label):
    return next(each for each in app.button if each.label == label)


def test_empty_unknown_odd_and_experiments_runs_are_drawn():
    assert "No runs yet" in runs_page().markdown[0].value
    unknown = runs_page(run="nothing")
    assert "No run has the id" in str([element.proto for element in unknown.get("html")])
    odd = hostile_entry()
    odd["steps"][0]["inventions"][0]["span"] = [5, 10**15]
    odd_id, stepless = store(odd, entry(steps=[], outcome="fabricated"))
    assert runs_page(run=odd_id, **{"with": stepless}).tabs
    graded = Run(question="Why?", preset=runs.get(odd_id).preset, outcome="answered")
    runs.save_many([graded], experiment_id="e" * 32)
    assert runs_page(run=graded.id).tabs
    going = Run(question="Why?", preset=graded.preset)
    with closing(runs.recorded(iter([RunStarted(going)]))) as events:
        next(events)
        assert button(runs_page(run=going.id), "Open in Playground").disabled


def test_dates_filter_and_filters_clear():
    store(entry(started_at="2024-05-10T12:00:00Z"))
    app = runs_page()
    app.date_input[0].set_value((date(2024, 5, 12), date(2024, 5, 20))).run()
    assert not button(app, "Clear the filters").click().run().exception
    assert app.date_input[0].value == ()
    app.date_input[0].set_value((date(2024, 5, 9), date(2024, 5, 11))).run()
    assert "Clear the filters" not in [each.label for each in app.button]


def test_on_a_shared_server_only_the_author_can_delete(monkeypatch):
    [theirs], [nobodys] = store(entry(), author="editor@example.com"), store(entry())
    [mine] = store(entry(), author="reviewer@example.com")
    monkeypatch.setattr(access, "is_shared", lambda: True)
    monkeypatch.setattr(access, "author", lambda: "reviewer@example.com")
    pages = (runs_page(run=run_id) for run_id in (theirs, nobodys, mine))
    assert [button(app, "Delete").disabled for app in pages] == [True, True, False]


def test_find_compare_note_export_delete_import_and_reopen(app, page):
    store(*(entry(question=f"Old {n}", started_at="2024-05-01T12:00:00Z") for n in range(26)))
    good, _ = agentkit.compare("calculator", "What is 6 * 7?", model="openai:stand-in")
    child = agentkit.rerun(good, 0, observation="41")
    rows, dialog = page.locator(".ak-runs tbody tr"), page.get_by_role("dialog")

    def click(name, scope=page):
        scope.get_by_role("button", name=re.compile(f"{name}$")).first.click()

    page.goto(f"{app.url}/runs")
    expect(rows).to_have_count(25)
    expect(rows.first).to_contain_text("unknown")
    click("Older")
    expect(rows).to_have_count(4)
    choose(page, "Outcome", "Answered")
    expect(rows).to_have_count(25)
    page.get_by_role("textbox", name="Search").fill("6 * 7 what")
    page.keyboard.press("Enter")
    expect(rows).to_have_count(2)
    for run in (child, good):
        tick = page.get_by_role("checkbox", name=f"Select run {run.id[:12]}")
        tick.click()
        expect(tick).to_be_checked()
    click("Compare")
    expect(page.locator(".ak-parting")).to_contain_text("in the observation of step 1")
    expect(page.locator("[data-tag=differs]")).to_have_text(["2", "1"])

    click("Open this run")
    expect(page.locator(".ak-relative")).to_contain_text("Answered 41")
    page.get_by_role("textbox", name="Note").fill("**Worth** keeping")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("Note saved.")).to_be_visible()
    page.get_by_test_id("stFeedback").locator("button").nth(3).click()
    page.get_by_role("tab", name="Timeline").click()
    expect(page.locator(".ak-timeline")).to_have_text([re.compile("Step 1 · Calculator")])
    click("Export")
    dialog.get_by_text("JSON", exact=True).click()
    with page.expect_download() as download:
        click("Download JSON")
    exported = Path(download.value.path()).read_bytes()
    [saved] = json.loads(exported)["runs"]
    assert (saved["id"], saved["note"], saved["rating"]) == (good.id, "**Worth** keeping", 4)
    page.keyboard.press("Escape")

    click("Delete")
    click("Delete 1 run", dialog)
    expect(page.get_by_text("Deleted 1 run.")).to_be_visible()
    expect(rows).to_have_count(1)
    click("Import")
    for data, said in ((as_file(entry(format=9)), "Upgrade"), (exported, "Imported 1 run.")):
        file = {"name": "runs.json", "mimeType": "application/json", "buffer": data}
        dialog.locator("input[type=file]").set_input_files(file)
        expect(page.get_by_text(said)).to_be_visible()
    expect(rows.last).to_contain_text("Note: **Worth** keeping")
    rows.last.click()
    expect(page).to_have_url(f"{app.url}/runs?run={good.id}")
    page.go_back()
    expect(rows).to_have_count(2)

    page.goto(f"{app.url}/runs?run={child.id[:10]}")
    expect(page.locator(".ak-relative")).to_contain_text("A rerun from step 1 of its parent")
    click("Open in Playground")
    expect(page.get_by_role("textbox", name="Question", exact=True)).to_have_value(good.question)
    expect(page.locator(".ak-answer")).to_contain_text("41")
