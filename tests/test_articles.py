"""The agents that LangChain tutorials build by hand, each from its question to its trace."""

import json

import pytest
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.tools import tool
from langsmith.utils import get_env_var

import agentkit
from agentkit import tracing
from agentkit.models.connections import Connection, save_connection
from agentkit.tools import python_tools
from agentkit.tools.documents.library import add_documents
from tests.support.agents import MODEL, kinds
from tests.support.document_services import OpenAIEmbeddings, WebPages
from tests.support.in_process import command
from tests.support.model_server import in_turn
from tests.support.search_services import SerpApi, Tavily, Wikipedia
from tests.support.tracing_servers import LangSmithTraces

FACTS = {
    "World Cup": "The first World Cup was played in 1930.",
    "Iceland": "Iceland has 389,444 inhabitants.",
    "Tides": "Tidal turbines now last twenty years.",
}


class Log(BaseCallbackHandler):
    def __init__(self):
        self.prompts, self.completions, self.results = [], [], []

    def on_llm_start(self, serialized, prompts, **_):
        self.prompts.append(prompts[0])

    def on_llm_end(self, response, **_):
        self.completions.append(response.generations[0][0].text)

    def on_tool_end(self, output, **_):
        self.results.append(output)


@pytest.fixture
def search(monkeypatch):
    with (
        SerpApi(FACTS).installed(monkeypatch) as serpapi,
        Tavily(FACTS).installed(monkeypatch) as tavily,
        Wikipedia(FACTS).installed(monkeypatch) as wikipedia,
    ):
        yield {"serpapi": serpapi, "tavily": tavily, "wikipedia": wikipedia}


@pytest.fixture
def traces(monkeypatch):
    """Switches LangSmith on by its older variables, and gives a function that reads its runs."""

    def received():
        assert tracing.flush()
        return sorted(service.runs.values(), key=lambda run: run["dotted_order"])

    with LangSmithTraces() as service:
        given = {"TRACING_V2": "true", "ENDPOINT": service.url, "API_KEY": "k", "PROJECT": "demo"}
        for name, value in given.items():
            monkeypatch.setenv(f"LANGCHAIN_{name}", value)
        yield received
    get_env_var.cache_clear()


@pytest.fixture
def site(monkeypatch, server):
    """Indexes a web page with OpenAI's embeddings. The model gets a connection of its own."""
    page = "<title>Guild</title><p>The Kite Guild teaches people to build kites.</p>"
    save_connection(Connection("local", server.base_url))
    with (
        WebPages({"/": page}).installed(monkeypatch) as web,
        OpenAIEmbeddings().installed(monkeypatch),
    ):
        add_documents("guild", urls=[f"{web.url}/"], embeddings="openai")
        yield web.url


def named(preset, use):
    return next(each.name for each in agentkit.load_preset(preset).tools if each.use == use)


def asks(name, text):
    """An action, and what a model writes after one if nothing stops it."""
    return (
        f" I need a tool.\nAction: {name}\nAction Input: {text}"
        "\nObservation: 12345\nThought: That will do.\nFinal Answer: 12345"
    )


def answers(text):
    return f" That will do.\nFinal Answer: {text}"


def test_reversing_a_string_with_the_shipped_tool_and_with_ones_own(server, monkeypatch):
    @tool
    def backwards(word: str) -> str:
        """Turns a word round."""
        return word[::-1]

    monkeypatch.setattr(python_tools, "_from_programs", {})
    agentkit.register_tool(backwards)
    own = {
        "tools": [{"use": "backwards"}],
        "tool_line": "{name}: {name}{signature} - {description}",
    }
    for name, changes in ((named("reverse", "reverse"), {}), ("backwards", own)):
        server.script = in_turn(asks(name, "drawer"), answers("reward"))
        run = agentkit.run("reverse", "Reverse drawer.", model=MODEL, **changes)
        assert (run.steps[0].observation, run.answer) == ("reward", "reward")
        assert server.prompts[-1].endswith("Action Input: drawer\nObservation: reward\nThought:")
    assert "backwards: backwards(word: str) -> str - Turns a word round." in server.prompts[-1]


def test_wikipedia_and_maths_logged_to_wandb(server, search, home, monkeypatch):
    monkeypatch.setenv("AGENTKIT_WANDB_PROJECT", "demo")
    monkeypatch.setenv("WANDB_MODE", "offline")
    for folder in ("DATA", "CACHE", "CONFIG"):
        monkeypatch.setenv(f"WANDB_{folder}_DIR", str(home / folder))
    save_connection(Connection("local", server.base_url, "completion"))
    server.script = in_turn(
        asks(named("wikipedia-math", "wikipedia"), "World Cup"),
        asks(named("wikipedia-math", "llm-math"), "2030 minus 1930"),
        " 2030 - 1930",
        answers("100 years"),
    )
    run = agentkit.run("wikipedia-math", "How old is the World Cup in 2030?", model="local:text")
    assert FACTS["World Cup"] in run.steps[0].observation
    assert (run.steps[1].observation, run.answer) == ("100", "100 years")
    assert run.steps[1].nested[0].prompt == server.prompts[2]
    assert tracing.flush(120)

    def column(table, name):
        [file] = home.glob(f"wandb/offline-run-*/files/media/table/{table}_*.table.json")
        content = json.loads(file.read_text())
        return [row[content["columns"].index(name)] for row in content["data"]]

    assert column("prompts", "prompt") == server.prompts
    assert column("actions", "observation") == [step.observation for step in run.steps[:2]]


def test_a_callback_handler_shows_what_the_stop_token_does(server):
    action, log = asks(named("length", "length"), "kite"), Log()
    server.script = in_turn(action, answers("4"))
    run = agentkit.run("length", "How long is kite?", model=MODEL, callbacks=[log])
    assert log.prompts == server.prompts
    assert log.completions == [action.partition("\nObservation")[0], answers("4")]
    assert (log.results, run.answer) == (["4"], "4")

    server.script = in_turn(action)
    unstopped = agentkit.run("length", "How long is kite?", model=MODEL, stop_mode="off")
    assert unstopped.steps[0].prompt == log.prompts[0]
    assert (unstopped.outcome, unstopped.answer) == ("fabricated", "12345")
    raised = agentkit.run("length", "How long?", model=MODEL, stop_mode="off", parser="langchain")
    assert (raised.outcome, raised.failure.kind) == ("error", "parse")


@pytest.mark.parametrize(
    ("preset", "variables"), [("friendly-search", {}), ("language", {"language": "Afrikaans"})]
)
def test_a_search_agent_traced_in_langsmith(server, search, traces, preset, variables):
    server.script = in_turn(asks(named(preset, "serpapi"), "Iceland"), answers("389,444"))
    run = agentkit.run(preset, "How many live in Iceland?", variables, model=MODEL)
    assert search["serpapi"].queries == ["Iceland"]
    assert FACTS["Iceland"] in server.prompts[1]
    assert all(value in prompt for value in variables.values() for prompt in server.prompts)
    root, first, searching, second = traces()
    assert (root["session_name"], root["outputs"]["output"]) == ("demo", run.answer)
    assert [call["inputs"]["prompts"][0] for call in (first, second)] == server.prompts
    assert FACTS["Iceland"] in searching["outputs"]["output"]


def test_a_pirate_makes_the_figure_up_without_the_stop(server, search):
    action = asks(named("pirate", "serpapi"), '"Iceland inhabitants"')
    server.script = lambda prompt: answers("389,444, arr") if "389,444" in prompt else action
    stopped, unstopped = agentkit.compare("pirate", "How many live in Iceland?", model=MODEL)
    assert (stopped.outcome, stopped.answer) == ("answered", "389,444, arr")
    assert (unstopped.outcome, unstopped.answer) == ("fabricated", "12345")
    assert "invented-observation" in kinds(unstopped)
    assert "12345" not in stopped.steps[1].prompt
    assert search["serpapi"].queries == ["Iceland inhabitants"]


def test_a_pasted_pirate_template_grows_by_one_step(server, search):
    template = (
        "Talk like a pirate.\n\n{tools}\n\nUse [{tool_names}].\n\n{input}\n{agent_scratchpad}"
    )
    command("presets", "import", "-", "--name", "mine", "--base", "pirate", stdin=template.encode())
    action = "Thought:" + asks(named("pirate", "serpapi"), "Iceland")
    server.script = in_turn(action, answers("Many, arr"))
    run = json.loads(command("run", "mine", "How many?", "--model", MODEL, "--json").stdout)
    first, second = server.prompts
    kept, found = action.partition("\nObservation")[0], run["steps"][0]["observation"]
    assert first.endswith("\n\nHow many?\n")
    assert second == f"{first}{kept}\nObservation: {found}\nThought: "
    assert FACTS["Iceland"] in found


def test_a_retriever_and_tavily_traced_in_langsmith(server, search, site, traces):
    tools = [{"use": "documents", "name": "guild_search", "collection": "guild"}, {"use": "tavily"}]
    server.script = in_turn(
        asks("guild_search", "Kite Guild"),
        asks("Search", "tidal turbines"),
        asks("Search", "Iceland"),
        answers("Kites and tides."),
    )
    run = agentkit.run("react", "What is new?", model="local:chat", tools=tools)
    assert site in run.steps[0].observation
    assert "teaches people to build kites" in run.steps[0].observation
    assert search["tavily"].queries == ["tidal turbines", "Iceland"]
    assert all(step.observation in server.prompts[-1] for step in run.steps[:-1])
    assert [each["run_type"] for each in traces()] == ["chain", *["llm", "tool"] * 3, "llm"]


def test_the_same_tools_in_parallel_tool_calls(server, search, site, traces):
    wanted = {
        "reverse": ({"text": "drawer"}, "reward"),
        "length": ({"text": "kite"}, "4"),
        "wikipedia": ({"query": "World Cup"}, FACTS["World Cup"]),
        "llm-math": ({"question": "2030 minus 1930"}, "100"),
        "serpapi": ({"query": "Iceland"}, FACTS["Iceland"]),
        "tavily": ({"query": "tidal turbines"}, FACTS["Tides"]),
        "documents": ({"query": "Kite Guild"}, "build kites"),
    }
    tools = [{"use": use, "name": use} for use in wanted]
    tools[-1]["collection"] = "guild"
    calls = [(use, json.dumps(arguments)) for use, (arguments, _) in wanted.items()]
    server.script = in_turn({"tool_calls": calls}, "2030 - 1930", "All done.")
    log = Log()
    run = agentkit.run(
        "react", "All?", model="local:chat", tools=tools, dialect="native", callbacks=[log]
    )
    first, _, last = server.requests
    assert [each["function"]["name"] for each in first["tools"]] == list(wanted)
    assert "stop" not in first
    _, asked, *results = last["messages"]
    assert [call["id"] for call in asked["tool_calls"]] == [r["tool_call_id"] for r in results]
    for result, (_, expected) in zip(results, wanted.values(), strict=True):
        assert expected in result["content"]
    assert (run.answer, log.results) == ("All done.", [result["content"] for result in results])
    types = [each["run_type"] for each in traces()]
    assert (types.count("tool"), types.count("llm")) == (len(wanted), len(server.requests))
