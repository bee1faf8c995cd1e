"""The embedded model through the library and the page, against its server called directly."""

import json
from collections.abc import Iterator
from typing import Any

import httpx2

import agentkit
from agentkit.agent.records import Step
from agentkit.models import embedded
from agentkit.store import runs
from benchmarks.speed.common import Row, empty_home, in_turns
from benchmarks.speed.pages import open_playground, press_run, wait_for
from tests.support.app import App, chromium, new_page

QUESTION = "What is 90817263 * 5463728?"


def timings(response: str) -> dict[str, Any]:
    """llama.cpp's own account of a request, from the end of its stream."""
    last = [line for line in response.split("\n") if '"timings"' in line][-1]
    return json.loads(last.removeprefix("data: "))["timings"]


def rate(step: Step) -> float:
    return (step.usage.output_tokens - 1) / (step.seconds - (step.first_token_seconds or 0))


def generation() -> Iterator[Row]:
    embedded.prepare()
    with empty_home(), App() as app, chromium() as browser:
        page = new_page(browser)
        open_playground(page, app, "embedded")
        page.get_by_text("One run").click()
        page.get_by_role("textbox", name="Question").fill(QUESTION)
        first, second = agentkit.run("calculator", QUESTION).steps[:2]
        endpoint = embedded.endpoint()

        def directly() -> float:
            reply = httpx2.post(
                f"{endpoint.base_url}/completions",
                json=json.loads(first.request) | {"stream": False},
                headers={"Authorization": f"Bearer {endpoint.api_key}"},
                timeout=300,
            )
            took = reply.json()["timings"]
            return (took["predicted_n"] - 1) / took["predicted_ms"] * 1000

        def by_library() -> float:
            return rate(agentkit.run("calculator", QUESTION, max_steps=1).steps[0])

        def by_page() -> float:
            press_run(page)
            wait_for(page, ".ak-running")
            # Watching closely would itself take time from the model.
            page.wait_for_function("document.querySelector('.ak-verdict')", polling=1000)
            page.wait_for_timeout(1000)
            return rate(runs.get(runs.search().items[0].id).steps[0])

        direct, library, paged = in_turns(9, directly, by_library, by_page)
        embedded.stop()
    for how, ours in (("library", library), ("page", paged)):
        what = f"The embedded model through the {how}"
        yield Row(what, ours, direct, "tokens/s", "its server", at_least=0.9)
    cached, shared = timings(second.response)["cache_n"], first.usage.input_tokens
    yield Row("Cached prefix at step 2", cached, shared, "tokens", "step 1's prompt", at_least=1)
