import csv
import io
import json
import threading
import time

import pytest
from langchain_core.tools import tool

from agentkit.api import experiments
from agentkit.api.experiments import Gates, Pace, Plan, cross
from agentkit.errors import InputError
from agentkit.experiments import charts
from agentkit.store import prices, runs
from agentkit.store.experiment_holds import holding
from agentkit.tools import python_tools
from tests.experiments.waiting import until
from tests.support.agents import preset
from tests.support.model_server import calculator_agent, error, in_turn

DOWN = error(503, "Overloaded", {"Retry-After": "0.01"})


def resumed(experiment_id, pace=None):
    experiments.resume(experiment_id, pace).wait()
    return experiments.results(experiment_id)


def test_stop_against_no_stop(server, plan, sums):
    prices.set_price("openai:stand-in", prices.Price(2, 2))
    results = experiments.run(plan.model_copy(update={"repeats": 2}), sums(8))
    stop, off = (variant.to_data() for variant in results.variants)
    assert (stop["runs"], stop["accuracy"], stop["fabrication_rate"]) == (16, 1, 0)
    assert (off["accuracy"], off["fabrication_rate"], off["contradiction_rate"]) == (0, 1, 1)
    assert (stop["steps"], stop["tokens_past_stop"], off["steps"]) == (2, 0, 1)
    assert off["tokens_past_stop"] > 15
    assert stop["cost"] == pytest.approx(stop["tokens"] * 2e-6)
    assert (results.comparisons[0].rows, results.comparisons[0].p_value) == pytest.approx(
        (8, 2**-7)
    )
    assert results.sentences[0].startswith("“No stop” is less accurate than “With stop”")
    assert len(server.bodies) == 16 * 3
    assert results.experiment.status == "finished"
    assert results.experiment.tokens == 16 * (stop["tokens"] + off["tokens"])
    for measure in experiments.MEASURES:
        assert charts.measure_chart(results, measure).to_dict()["layer"]
    assert len(charts.difference_chart(results.comparisons).to_dict()["layer"]) == 3


def test_the_grid_pages_filters_and_leads_to_traces(server, plan):
    expected = ["6", "25000011", "0", ""]
    rows = [{"question": "What is 2 * 3?", "answer": answer} for answer in expected]
    found = experiments.run(plan, experiments.dataset_from_rows(rows)).experiment
    page = experiments.grid(found.id, "disagreements", limit=2, offset=1)
    assert (page.total, [row.index for row in page.rows]) == (3, [1, 3])
    assert experiments.grid(found.id, "wrong").total == 3
    (stop,), (off,) = page.rows[0].cells
    assert (stop.grade, off.grade) == ("wrong", "right")
    assert runs.get(off.run_id).inventions[0].real == "6"
    experiments.delete(found.id)
    assert experiments.recent() == []
    with pytest.raises(InputError):
        runs.get(off.run_id)


def test_outages_are_dropped_in_pairs_and_run_again(server, plan, sums):
    def script(prompt):
        if "102 *" in prompt:
            return error(400, "maximum context length", code="context_length_exceeded")
        return DOWN if "Observation: 707" in prompt else calculator_agent(prompt)

    server.script = script
    results = experiments.run(plan, sums(4))
    assert [(v.outages, v.value("accuracy")) for v in results.variants] == [(1, 2 / 3), (0, 0)]
    assert (results.comparisons[0].rows, results.comparisons[0].dropped) == (3, 1)
    server.script, server.bodies = calculator_agent, []
    results = resumed(results.experiment.id)
    assert len(server.bodies) == 2
    assert results.variants[0].value("accuracy") == 3 / 4
    assert results.experiment.complete


@pytest.mark.parametrize(
    "reply",
    [error(401, "Incorrect API key"), DOWN, error(400, "No such model", code="model_not_found")],
    ids=["key", "down", "name"],
)
def test_a_fault_that_every_run_would_meet_stops_it_early(server, plan, sums, reply):
    server.script = in_turn(reply)
    found = experiments.run(plan, sums(500)).experiment
    assert found.status == "stopped"
    assert found.done < 20
    assert reply["error"]["message"] in found.message
    server.script = calculator_agent
    assert resumed(found.id, Pace(token_budget=20_000)).experiment.done > 20


def test_the_budget_stops_it_and_a_higher_one_lets_it_go_on(server, plan, sums):
    found = experiments.run(plan, sums(20), Pace(concurrency=1, token_budget=2000)).experiment
    assert found.status == "stopped"
    assert 2000 <= found.tokens < 2600
    assert resumed(found.id, Pace()).experiment.complete
    assert len(server.bodies) == 60


def test_the_rate_holds_and_waiting_is_no_latency(server, plan, sums):
    times = []
    server.script = lambda prompt: times.append(time.monotonic()) or calculator_agent(prompt)
    experiments.run(plan, sums(1))
    started = time.monotonic()
    results = experiments.run(plan, sums(4), Pace(concurrency=8, requests_per_minute=480))
    assert times[-1] - started >= 11 / 8
    assert results.variants[0].value("seconds") < 0.5


def test_retry_after_holds_every_thread(server, plan, sums):
    times, replies = [], iter([error(429, "Slow down", {"Retry-After": "1.5"})])

    def script(prompt):
        times.append(time.monotonic())
        return next(replies, None) or time.sleep(0.2) or calculator_agent(prompt)

    server.script = script
    assert experiments.run(plan, sums(4)).experiment.complete
    assert sum(moment < times[0] + 1.4 for moment in times) <= 4


def test_one_holder_at_a_time_and_anyone_can_cancel(server, plan, sums):
    server.script = lambda p: {"fault": "silent"} if "102 *" in p else calculator_agent(p)
    threads = threading.active_count()
    launched = experiments.start(plan, sums(3), author="editor@example.com")
    until(lambda: experiments.get(launched.id).done == 4)
    assert experiments.get(launched.id).seconds_left > 0
    with pytest.raises(InputError, match="is running"):
        experiments.resume(launched.id)
    with pytest.raises(InputError, match="belongs to"):
        experiments.cancel(launched.id, "reviewer@example.com")
    experiments.cancel(launched.id, "editor@example.com")
    assert launched.wait(20)
    assert experiments.get(launched.id).status == "cancelled"
    until(lambda: threading.active_count() <= threads + 4)  # The stand-in's idle connections.
    server.script = calculator_agent
    assert resumed(launched.id).variants[0].value("accuracy") == 1


def test_rows_fill_the_templates_inputs(server, preset):
    plan = Plan(variants=cross([preset.changed({"prefix": "Speak {language}."})]))
    rows = [{"question": "1 + 1", "language": "Welsh"}, {"question": "2 + 2"}]
    dataset = experiments.dataset_from_rows(rows, variables=plan.input_names)
    with pytest.raises(InputError, match="row 2: The template uses"):
        experiments.start(plan, dataset)
    assert experiments.recent() == []
    plan = plan.model_copy(update={"variables": {"language": "Dutch"}})
    assert experiments.forecast(plan, dataset).sentence.startswith("2 runs, roughly")
    assert experiments.run(plan, dataset).variants[0].value("accuracy") is None
    assert {prompt[:11] for prompt in server.prompts} == {"Speak Welsh", "Speak Dutch"}


def test_the_judge(server, preset, sums):
    def script(prompt):
        if not prompt.endswith("Verdict:"):
            return calculator_agent(prompt)
        return {"700": " Correct.", "707": "INCORRECT"}.get(prompt.split('"')[5], "Hard to say")

    server.script = script
    plan = Plan(variants=cross([preset]), grader="judge", judge="openai:judge")
    (variant,) = experiments.run(plan, sums(3)).variants
    assert (variant.value("accuracy"), variant.graded, variant.outages) == (0.5, 2, 1)


@pytest.fixture
def live_tool(monkeypatch, preset):
    """Registers a tool that answers differently each time."""
    calls = []

    def live(query: str) -> str:
        """Looks it up."""
        calls.append(query)
        return str(len(calls))

    def plan(read_only, **fields):
        python_tools.register_tool(tool(live), read_only=read_only)
        changed = preset.changed({"tools": [{"use": "live", "name": "Calculator"}]})
        return Plan(variants=cross([changed], ["server", "client"]), **fields)

    monkeypatch.setattr(python_tools, "_from_programs", {})
    return plan, calls


def test_tool_results_are_shared_recorded_and_replayed(server, live_tool, sums):
    plan, calls = live_tool

    def answers(found):
        return [[cells[0].answer for cells in row.cells] for row in experiments.grid(found.id).rows]

    first = experiments.run(plan(True), sums(3)).experiment
    assert len(calls) == 3
    again = experiments.run(plan(True, replay=first.id[:6]), sums(4))
    assert len(calls) == 4
    assert answers(again.experiment)[:3] == answers(first)
    assert again.notes == ["Tool calls that the recording lacked, and that ran for real: 1."]


def test_side_effects_need_consent(server, live_tool, sums):
    plan, calls = live_tool
    with pytest.raises(InputError, match="side effects"):
        experiments.start(plan(False), sums(1))
    experiments.run(plan(False, allow_side_effects=True), sums(1))
    assert len(calls) == 2


def test_reports_keep_text_as_text(server, plan):
    server.script = in_turn("Final Answer: =HYPERLINK(1)<script>", "Final Answer: -5")
    dataset = experiments.dataset_from_rows([{"question": "@me <img src=x>", "answer": "-5"}])
    found = experiments.run(plan, dataset, Pace(concurrency=1)).experiment
    as_csv, as_json, as_html = (
        b"".join(experiments.report(found.id, kind)).decode("utf-8-sig")
        for kind in ("csv", "json", "html")
    )
    first, second = csv.DictReader(io.StringIO(as_csv))
    assert (first["question"], first["answer"]) == ("'@me <img src=x>", "'=HYPERLINK(1)<script>")
    assert (second["answer"], second["grade"]) == ("-5", "right")
    assert json.loads(as_json)["runs"][0]["answer"] == "=HYPERLINK(1)<script>"
    assert "&lt;script&gt;" in as_html
    assert "<script" not in as_html
    assert "<img" not in as_html


def test_gates(server, plan, sums):
    results = experiments.run(plan, sums(3))
    assert Gates().failures(results) == []
    assert len(Gates(min_accuracy=0.9, max_fabrication_rate=0).failures(results)) == 2
    # Three rows prove nothing, but a drop of this size must not pass for that reason.
    assert "100.0 points below" in Gates(no_worse=True).failures(results)[0]
    better = experiments.run(Plan(variants=plan.variants[::-1]), sums(3))
    assert Gates(no_worse=True).failures(better) == []


@pytest.fixture
def llm_math(preset):
    return Plan(
        variants=cross([preset.changed({"tools": [{"use": "llm-math", "name": "Calculator"}]})])
    )


def test_an_outage_inside_llm_math_is_no_wrong_answer(server, llm_math, sums):
    server.script = lambda p: DOWN if p.endswith("Expression:") else calculator_agent(p)
    (variant,) = experiments.run(llm_math, sums(1)).variants
    assert (variant.outages, variant.graded) == (1, 0)


def test_llm_math_takes_a_turn_and_latency_is_the_servers(server, llm_math, sums):
    times = []

    def script(prompt):
        times.append(time.monotonic())
        time.sleep(0.1)
        return " 100 * 7" if prompt.endswith("Expression:") else calculator_agent(prompt)

    server.script = script
    experiments.run(llm_math, sums(1))
    started = time.monotonic()
    (variant,) = experiments.run(llm_math, sums(1), Pace(requests_per_minute=100)).variants
    assert times[-1] - started >= 2 * 0.6
    assert variant.value("seconds") >= 3 * 0.1


def test_a_pause_longer_than_a_run_may_take_holds_the_next(server, preset, sums):
    times, replies = [], iter([error(429, "Slow down", {"Retry-After": "2.5"})])
    server.script = lambda p: times.append(time.monotonic()) or next(replies, "Final Answer: 1")
    plan = Plan(variants=cross([preset.changed({"max_seconds": 2})]))
    assert experiments.run(plan, sums(2), Pace(concurrency=1)).experiment.outages == 1
    assert times[1] - times[0] >= 2.5


def test_a_pause_of_an_hour_stops_it(server, plan, sums):
    server.script = in_turn(error(429, "Slow down", {"Retry-After": "3600"}))
    found = experiments.run(plan, sums(5), Pace(concurrency=1)).experiment
    assert (found.status, len(server.bodies)) == ("stopped", 1)
    assert "a pause of 60 minutes" in found.message


def test_a_missing_model_leaves_no_wrong_answers_behind(server, plan, sums):
    server.script = in_turn(error(404, "No such model", code="model_not_found"))
    results = experiments.run(plan, sums(2))
    assert (results.variants[0].value("accuracy"), results.experiment.complete) == (None, False)
    server.script = calculator_agent
    assert resumed(results.experiment.id).variants[0].value("accuracy") == 1


def test_a_cluster_never_passes_for_a_recording(server, live_tool, sums):
    plan, _ = live_tool
    first, elsewhere = experiments.run(plan(True), sums(1)).experiment, Pace(cluster="unused")
    with pytest.raises(InputError, match="cannot read a recording"):
        experiments.start(plan(True, replay=first.id), sums(1), elsewhere)
    with holding(first.id, elsewhere.model_dump_json()) as hold:
        hold.release("finished", "")
    assert "neither recorded nor shared" in experiments.results(first.id).notes[0]
    with pytest.raises(InputError, match="nothing to replay"):
        experiments.start(plan(True, replay=first.id), sums(1))


def test_slips_in_a_program_are_input_errors(server, plan, sums):
    found = experiments.run(plan, sums(1)).experiment
    for slip in (
        lambda: experiments.load_dataset("~no-such-user/rows.csv"),
        lambda: sums(9).part(-5),
        lambda: experiments.report(found.id, "xlsx"),
    ):
        with pytest.raises(InputError):
            slip()


def test_no_user_cancels_or_deletes_the_operators_experiment(server, sums):
    launched = experiments.start(Plan(variants=cross([preset()])), sums(1))
    launched.wait()
    for harm in (experiments.cancel, experiments.delete):
        with pytest.raises(InputError, match="belongs to the operator"):
            harm(launched.id, "editor@example.com")
    experiments.delete(launched.id)
