import json

from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

from agentkit.api import experiments
from agentkit.api.presets import load_preset
from agentkit.api.running import run
from agentkit.ui import access
from tests.experiments.waiting import until
from tests.support.app import choose, new_page

MODEL = "openai:stand-in"


def test_upload_run_read_the_verdict_and_open_a_failing_trace(app, server, browser, page):
    page.goto(f"{app.url}/experiments")
    expect(page.get_by_text("40 runs, roughly")).to_be_visible()
    page.get_by_role("combobox", name="Models").click()
    page.keyboard.press("Backspace")
    choose(page, "Models", MODEL)
    page.keyboard.press("Escape")
    page.get_by_role("radio", name="Type").click()
    expect(page.get_by_text("paste them from a spreadsheet")).to_be_visible()
    page.get_by_role("radio", name="Upload").click()
    lines = "".join(f"<b>What</b> is {n} * 7?;{n * 7}\r\n" for n in range(100, 112))
    content = f"\ufeffTask;ANSWER\r\n{lines}".encode()
    file = {"name": "sums.csv", "mimeType": "text/csv", "buffer": content}
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_text("Choose the column that holds the questions")).to_be_visible()
    choose(page, "Question column", "Task")
    expect(page.get_by_text("24 runs, roughly")).to_be_visible()
    page.get_by_text("More options").click()

    server.delay = 0.2
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_text("s left")).to_be_visible()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("It was cancelled.")).to_be_visible()
    server.delay = 0.05
    page.get_by_role("button", name="Resume").click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    address = page.url
    page.close()

    page = new_page(browser)
    page.goto(address)
    verdict = page.locator(".ex-verdict")
    expect(verdict).to_contain_text(
        "“No stop” is less accurate than “With stop”: -100.0 points on 12"
    )
    expect(page.get_by_test_id("stVegaLiteChart")).to_have_count(2)
    row = page.get_by_role("row").filter(has_text="<b>What</b> is 101 * 7?")
    row.get_by_role("button", name="Wrong").click()
    trace = page.locator(".st-key-opened_trace")
    expect(trace).to_contain_text("Calculator returns 707")
    trace.get_by_text("Compare variants").click()
    expect(trace).to_contain_text("With stop")
    trace.get_by_role("button", name="Full prompt").first.click()
    expect(page.get_by_role("dialog")).to_contain_text("101 * 7")
    page.keyboard.press("Escape")
    trace.get_by_role("button", name="Close").click()
    expect(trace).to_have_count(0)

    page.get_by_role("button", name="Report").click()
    for kind in ("HTML", "CSV", "JSON"):
        with page.expect_download() as download:
            page.get_by_role("button", name=f"{kind},").click()
        report = download.value.path().read_text()
        assert "is 111 * 7?" in report
    assert [variant["accuracy"] for variant in json.loads(report)["variants"]] == [1, 0]
    page.keyboard.press("Escape")
    page.get_by_role("button", name="All experiments").click()
    expect(page.get_by_text("Past experiments")).to_be_visible()
    page.get_by_role("button", name="sums.csv").click()
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Yes, delete").click()
    expect(page.get_by_text("New experiment")).to_be_visible()
    page.context.close()
    assert experiments.recent() == []


def opened(**query):
    script = "from agentkit.ui.experiments.page import draw\ndraw()"
    page = AppTest.from_string(script, default_timeout=60)
    page.query_params.update(query)
    return page.run()


def text_of(page):
    assert not page.exception
    return " ".join(element.proto.body for element in page.get("html"))


def test_an_unsaved_draft_is_tried_on_past_runs(server):
    run("calculator", "What is 12 * 12?", model=MODEL)
    page = opened()
    page.session_state.drafts["calculator"].fields |= {
        "prefix": "Use {tone} words.",
        "model": MODEL,
    }
    page.run().multiselect(key="experiment_presets").select("calculator (unsaved)")
    page.segmented_control(key="experiment_stops").set_value([])
    page.segmented_control(key="experiment_source").set_value("Past runs").run()
    assert "{tone}, which has no value" in text_of(page)
    page.text_input(key="experiment_variable_tone").set_value("plain").run()
    assert "2 runs, roughly" in text_of(page)
    next(button for button in page.button if button.label == "Start").click().run()
    (started,) = experiments.recent()
    wait_until_ended(started)
    assert started.plan.names == ["calculator", "calculator draft"]
    assert [v.value("accuracy") for v in experiments.results(started.id).variants] == [1, 1]
    assert any(prompt.startswith("Use plain words.") for prompt in server.prompts)


def wait_until_ended(experiment):
    until(lambda: experiments.get(experiment.id).status == "finished")


def test_a_typed_path_is_not_read_as_a_preset(tmp_path):
    (tmp_path / "private.yaml").write_text("format: 1\nprefix: Private words\n")
    page = opened()
    page.session_state.experiment_presets = [str(tmp_path / "private.yaml")]
    assert "ak-bad" in text_of(page.run())
    assert "Start" not in [button.label for button in page.button]


def test_only_its_author_resumes_an_experiment(server, monkeypatch):
    plan = experiments.Plan.of(variants=experiments.cross([load_preset("calculator", model=MODEL)]))
    pace = experiments.Pace.of(token_budget=1, concurrency=1)
    rows = experiments.load_dataset("arithmetic").part(2)
    started = experiments.start(plan, rows, pace, author="editor@example.com")
    started.wait()
    monkeypatch.setattr(access, "author", lambda: "reviewer@example.com")
    page = opened(experiment=started.id)
    assert "Only editor@example.com can resume it" in text_of(page)
    assert not {"Resume", "Yes, delete"} & {button.label for button in page.button}

    monkeypatch.setattr(access, "author", lambda: "editor@example.com")
    page = opened(experiment=started.id)
    page.number_input(key=f"experiment_budget_{started.id}").set_value(100_000)
    next(button for button in page.button if button.label == "Resume").click().run()
    wait_until_ended(started)
    assert "was right in" in text_of(opened(experiment=started.id))
