import pytest

from agentkit.tools.search import NO_RESULTS
from agentkit.tools.sharing import SharedResults
from tests.support.search_services import SerpApi, Tavily, Wikipedia

PAGES = {
    "Mercury (disambiguation)": "Mercury may be a planet or a metal.",
    "Mercury": "The smallest planet.",
    "Mars": "The red planet.",
}
SERVICES = {"serpapi": SerpApi, "tavily": Tavily, "wikipedia": Wikipedia}


@pytest.fixture(params=SERVICES)
def use(request):
    return request.param


@pytest.fixture
def service(use, monkeypatch):
    with SERVICES[use](PAGES).installed(monkeypatch) as service:
        yield service


def only(*uses):
    return pytest.mark.parametrize("use", uses)


def test_the_number_of_hits_is_part_of_what_is_shared(call, use, service):
    shared = SharedResults()
    one, three, again = (call(use, "red planet", shared=shared, results=n).text for n in (1, 3, 3))
    assert "The red planet." in one
    assert "smallest" not in one
    assert three.index("The red planet.") < three.index("The smallest planet.")
    assert (again, len(service.requests)) == (three, 2)


def test_no_results_is_no_failure(call, use, service):
    result = call(use, "zebra " * 500)
    assert (result.text, result.failed) == (NO_RESULTS, False)


@pytest.mark.parametrize(
    ("reply", "message"),
    [((b"<html>", 503), "HTTP 503"), ((b"<html>", 200), "not JSON"), ("hang", "Timed out")],
)
def test_an_outage_is_a_clear_observation(call, use, service, reply, message, monkeypatch):
    monkeypatch.setattr("agentkit.tools.search.SOCKET_GRACE_SECONDS", 60)
    service.script.append(reply)
    result = call(use, "planet", timeout=0.2 if reply == "hang" else 30)
    assert result.failed
    assert message in result.text


def test_a_dead_server_does_not_reveal_the_key(call, use, monkeypatch):
    with SERVICES[use]().installed(monkeypatch):
        pass
    assert call(use, "planet").text.endswith("could not be reached (ConnectionError).")


@only("serpapi", "tavily")
def test_a_bad_key_and_a_spent_quota(call, use, service):
    keys = {f"{use.upper()}_API_KEY": "a-wrong-typed-key"}
    assert "did not accept the key" in call(use, "planet", keys=keys).text
    text = f"{service.key} has no searches left."
    service.script.append(({"error": text, "detail": {"error": text}}, 429))
    assert call(use, "planet").text.endswith("rate limit or quota. [key] has no searches left.")


@only("serpapi")
@pytest.mark.parametrize(
    ("found", "text"),
    [
        ({"answer_box": {"title": "Age", "answer": "25 years"}}, "25 years"),
        ({"answer_box": {"temperature": 18, "icon": "https://example.com/i"}}, "temperature: 18"),
        ({"knowledge_graph": {"description": "A planet.", "moons": []}}, "description: A planet."),
    ],
)
def test_serpapi_prefers_googles_own_answer(call, use, service, found, text):
    service.script.append((found,))
    assert call(use, "planet").text == text


@only("wikipedia")
def test_wikipedia_names_the_operator_and_skips_disambiguation(call, use, service):
    assert call(use, "mercury").text == "Page: Mercury\nSummary: The smallest planet."
    assert " (operator@example.com) requests/" in service.requests[0].headers["User-Agent"]


@only("wikipedia")
def test_wikipedia_keeps_to_the_lower_rate_without_a_contact(call, use, service, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delenv("AGENTKIT_CONTACT")
        results = [call(use, "mars") for _ in range(11)]
    assert len(service.requests) == 10
    assert "AGENTKIT_CONTACT" in results[-1].text
    assert not call(use, "mars").failed


@only("wikipedia")
def test_wikipedia_obeys_retry_after(call, use, service):
    service.script.append((b"", 429, {"Retry-After": 1}))
    assert not call(use, "mars").failed
    service.script.append((b"", 429, {"Retry-After": 100}))
    assert all("rate limit" in call(use, "mars").text for _ in range(2))
    assert len(service.requests) == 3
