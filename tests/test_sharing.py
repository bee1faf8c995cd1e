"""Whichever way a preset travels, it gives the same prompt and the same requests."""

import json
import random
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pytest
from langchain_core.load import dumps
from langchain_core.prompts import PromptTemplate
from langchain_core.tools import tool

import agentkit
from agentkit.api.script import langchain_script
from agentkit.errors import ModelError
from agentkit.models import embedded
from agentkit.models.connections import Connection, save_connection
from agentkit.presets import files
from agentkit.presets.schema import Preset
from agentkit.presets.template import escape
from agentkit.store import versions
from agentkit.tools import python_tools
from agentkit.tools.documents.library import add_documents
from tests.presets import any_text
from tests.support.document_services import OpenAIEmbeddings
from tests.support.in_process import command, script
from tests.support.model_server import in_turn
from tests.support.search_services import SerpApi, Tavily, Wikipedia

FIXTURES = Path(__file__).parent / "fixtures"
CODE = ['"""', "'''", '"', "\\", "\\N{", '"""\nopen("ran", "w")\n"""', "{0.__class__}", "%s", " \n"]
GERMAN = {"thought": "Gedanke", "action": "Aktion", "action_input": "Eingabe"}
GERMAN |= {"observation": "Beobachtung", "final_answer": "Antwort"}


def wild(rng):
    return any_text.text(rng) + rng.choice(CODE) + any_text.text(rng) + rng.choice(["", *CODE])


def wild_preset(rng, **settings):
    variable = rng.choice(["language", "question", "stop", "self", "help", "completion", "größe"])
    tools = [
        {"use": "calculator", "description": wild(rng)},
        {"use": "canned", "description": wild(rng), "table": {"a": wild(rng), wild(rng): "b"}},
        {"use": "length", "name": wild(rng)[:200], "description": wild(rng)},
    ]
    data = {
        "name": "wild",
        "about": wild(rng),
        "prefix": escape(wild(rng)) + rng.choice(["", "{tools}"]),
        "format_instructions": f"{escape(wild(rng))}{{tool_names}}{escape(wild(rng))}",
        "suffix": f"{{{variable}}}{escape(wild(rng))}{{input}}{{agent_scratchpad}}"
        + rng.choice(["", escape(wild(rng))]),
        "tool_line": f"{{name}}{rng.choice(['', '{signature}'])}{escape(wild(rng))}{{description}}",
        "tools": tools,
        "retry_message": escape(wild(rng)) + "{tool_names}",
        "questions": [wild(rng)],
        "variables": {variable: wild(rng)},
        "model": "openai:stand-in",
    }
    return Preset.from_data(data | settings)


def first_prompt(reference):
    return command("prompt", reference, "Why {so}?").stdout


def test_any_text_survives_files_links_and_the_library(monkeypatch, tmp_path):
    rng = random.Random(5)
    monkeypatch.setenv("AGENTKIT_PROMPTS", str(tmp_path))
    for number in range(15):
        preset = wild_preset(rng, name=f"wild{number}")
        version = versions.save(preset, base=None)
        command("presets", "label", version.reference, "production")
        exported = command("presets", "export", preset.name).stdout.encode()
        link = command("presets", "link", preset.name).stdout.strip()
        Path(f"file{number}.yaml").write_bytes(b"\xef\xbb\xbf" + exported.replace(b"\n", b"\r\n"))
        command("presets", "import", "-", "--name", "piped", stdin=exported)
        command("presets", "import", link, "--name", "linked")
        ways = [f"{preset.name}@production", f"file{number}.yaml", f"team:file{number}"]
        for way in (*ways, "piped", "linked"):
            assert first_prompt(way) == agentkit.prompt(preset, "Why {so}?"), way
            assert agentkit.load_preset(way, name=preset.name) == preset, way
        assert versions.by_id(version.id).preset == preset


def test_many_presets_reach_another_installation(monkeypatch, tmp_path):
    rng = random.Random(6)
    presets = [wild_preset(rng, name=f"wild{number}") for number in range(20)]
    versions.import_presets(presets)
    exported = command("presets", "export", *(preset.name for preset in presets)).stdout
    monkeypatch.setenv("AGENTKIT_HOME", str(tmp_path / "elsewhere"))
    command("presets", "import", "-", stdin=exported.encode())
    assert [agentkit.load_preset(preset.name) for preset in presets] == presets


def test_any_langchain_template_renders_the_same_bytes():
    rng = random.Random(7)
    values = {"input": "Why {so}?", "agent_scratchpad": "", "tool_names": "Calculator"}
    values["tools"] = "Calculator(query: str) -> str - Adds."
    Path("base.yaml").write_text("tools: [{use: calculator, description: Adds.}]")
    for _ in range(25):
        marks = ["{tools}", "{tool_names}", "{input}", "{agent_scratchpad}", ""]
        text = "Hello" + "".join(escape(wild(rng)) + mark for mark in marks)
        Path("template.txt").write_bytes(text.encode())
        Path("saved.json").write_text(dumps(PromptTemplate.from_template(text)))
        expected = {
            "template": PromptTemplate.from_file("template.txt", encoding="utf-8"),
            "saved": PromptTemplate.from_template(text),
        }
        for file in ("template.txt", "saved.json"):
            command("presets", "import", file, "--base", "base.yaml")
        for name, original in expected.items():
            assert first_prompt(name) == original.format(**values)


@pytest.mark.parametrize("fixture", ["format-1.yaml", "format-1.link"])
def test_the_first_format_still_opens(fixture):
    command("presets", "import", FIXTURES / fixture)
    assert agentkit.load_preset("captain") == files.load_file(FIXTURES / "format-1.yaml")
    assert first_prompt("captain") == (
        "Answer like a ship's captain. \nYour tools, in {braces}, are\n\n"
        "> Sums(query: str) -> str: Adds up.\n> Log(query: str) -> str: \n"
        "> Charts(query: str) -> str: Sea charts.\n\nAktion: one of [Sums, Log, Charts]\n\n\n"
        "Reply in German 🦜\n\nFrage: Why {so}?\nGedanke:"
    )


def exported_script(preset):
    Path("preset.yaml").write_text(files.dumps(preset), encoding="utf-8")
    source = command("presets", "export", "preset.yaml", "--script").stdout
    Path("agent.py").write_bytes(source.encode())
    return source


def same_requests(server, preset, replies):
    """Runs the app and then its script on the same replies, and gives the app's run."""
    server.script, server.bodies = in_turn(*replies), []
    run = agentkit.run(preset, preset.questions[0])
    sent = server.requests
    exported_script(preset)
    server.script, server.bodies = in_turn(*replies), []
    printed = None
    with suppress(*([] if run.outcome == "answered" else [ModelError, ValueError, RuntimeError])):
        printed = script("agent.py").stdout
    assert server.requests == sent
    assert sent
    if run.outcome == "answered":
        assert printed == f"{run.answer}\n"
    elif run.outcome != "limit":
        assert printed is None
    return run


def text_reply(rng, labels):
    name, value = rng.choice([("Calculator", "6 * 7"), ("Lookup", "a"), ("Oracle", "x")])
    action = f" Hm.\n{labels.action}: {name}\n{labels.action_input}: {value}"
    answer = f" Done.\n{labels.final_answer}: 42"
    invented = f"{action}\n{labels.observation}: 41\n{labels.thought}:{answer}"
    cut_off = {"text": action, "finish_reason": "length"}
    usual = [action, action, invented, f"{action}\nEND then more"]
    return rng.choice([*usual, *usual, answer, "", " I wonder.", cut_off])


@pytest.mark.parametrize("parser", ["tolerant", "langchain"])
@pytest.mark.parametrize("stop_mode", ["server", "client", "off"])
@pytest.mark.parametrize("dialect", ["mrkl", "react"])
def test_a_text_agents_script_sends_the_same_requests(server, dialect, stop_mode, parser):
    rng = random.Random(f"{dialect}{stop_mode}{parser}")
    server.chunk = 24
    for _ in range(5):
        preset = wild_preset(
            rng,
            dialect=dialect,
            stop_mode=stop_mode,
            parser=parser,
            labels=rng.choice([{}, {}, GERMAN]),
            stop=rng.choice([[], ["\nEND", '"""\\']]),
            handle_parsing_errors=rng.random() < 0.7,
            sampling=rng.choice([{}, {"temperature": None, "max_tokens": 90, "seed": 3}]),
            max_steps=4,
        )
        server.stop = rng.choice(["honour", "honour", "ignore", "leak"])
        same_requests(server, preset, [text_reply(rng, preset.labels) for _ in range(4)])
    assert not Path("ran").exists()


@pytest.fixture
def own_tools(monkeypatch):
    @tool
    def repeat(text: str, times: int = 2) -> str:
        """Repeats a text."""
        return text * times

    monkeypatch.setattr(python_tools, "_from_programs", {})
    agentkit.register_tool(repeat)


@pytest.mark.parametrize("stop_mode", ["server", "client", "off"])
def test_a_native_agents_script_sends_the_same_requests(server, own_tools, stop_mode):
    rng = random.Random(stop_mode)
    calls = [("Calculator", '{"expression": "6 * 7"}'), ("Oracle", '{"query": "é"}')]
    calls.append(("repeat", '{"text": "ab", "times": 3}'))
    for max_steps in (2, 9, 9):
        preset = wild_preset(rng, dialect="native", stop_mode=stop_mode, max_steps=max_steps)
        preset = preset.changed({"tools": [*preset.tools, {"use": "repeat"}], "stop": ["END"]})
        replies = [{"tool_calls": calls}, {"text": "Again.", "tool_calls": calls[:1]}, "42 END."]
        run = same_requests(server, preset, replies)
        assert run.answer == ("42" if max_steps == 9 else None)


@pytest.mark.parametrize("dialect", ["react", "native"])
def test_a_direct_tool_ends_the_script_as_it_ends_the_run(server, monkeypatch, dialect):
    @tool(return_direct=True)
    def halve(number: int) -> float:
        """Halves a number."""
        return number / 2

    def asks(*numbers):
        if dialect == "native":
            return {"tool_calls": [("halve", json.dumps({"number": n})) for n in numbers]}
        return f" Hm.\nAction: halve\nAction Input: {numbers[0]}"

    monkeypatch.setattr(python_tools, "_from_programs", {})
    agentkit.register_tool(halve)
    preset = agentkit.load_preset(
        "react", model="openai:stand-in", dialect=dialect, tools=[{"use": "halve"}]
    )
    run = same_requests(server, preset, [asks("many"), asks("few", 2), asks(5), "Final Answer: 0"])
    assert (run.outcome, run.answer, len(server.requests)) == ("answered", "2.5", 3)


def test_a_content_filter_ends_the_script_as_it_ends_the_run(server):
    preset = agentkit.load_preset("calculator", model="openai:stand-in")
    cut = {"text": " Hm.\nAction: Calculator\nAction Input: 6", "finish_reason": "content_filter"}
    assert same_requests(server, preset, [cut, "Final Answer: 6"]).outcome == "error"


def test_a_native_script_takes_no_empty_reply_for_an_answer(server):
    preset = agentkit.load_preset("calculator", model="openai:stand-in", dialect="native")
    assert same_requests(server, preset, [""]).outcome == "error"


def test_the_script_has_every_kind_of_tool(server, own_tools, monkeypatch):
    pages = {"Iceland": "An island."}
    inputs = {"calculator": "1 / 0", "reverse": "abc", "length": "abc", "canned": "A"}
    inputs |= dict.fromkeys(("wikipedia", "serpapi", "tavily", "documents"), "Iceland")
    inputs |= {"repeat": '{"text": "long enough to be cut", "times": 9}', "llm-math": "six sevens"}
    settings = {"documents": {"collection": "isles"}, "repeat": {"max_chars": 20}}
    preset = Preset(
        tools=[{"use": use, "name": use, **settings.get(use, {})} for use in inputs],
        tool_line="{name}{signature} - {description}",
        model="stand:in",
        questions=["All of them?"],
    )
    replies = [f" Next.\nAction: {use}\nAction Input: {text}" for use, text in inputs.items()]
    reach(server, monkeypatch, "chat")
    with (
        SerpApi(pages).installed(monkeypatch),
        Tavily(pages).installed(monkeypatch),
        Wikipedia(pages).installed(monkeypatch),
        OpenAIEmbeddings().installed(monkeypatch),
    ):
        add_documents("isles", [("a.txt", b"Iceland is an island.")], embeddings="openai")
        run = same_requests(server, preset, [*replies, "6 * 7", " So.\nFinal Answer: 42"])
    assert [step.tool_result.failed for step in run.steps[:-1]] == [True] + [False] * 9
    assert "secret" not in Path("agent.py").read_text()


def reach(server, monkeypatch, kind):
    save_connection(Connection("stand", server.base_url, kind), "sk-saved-secret")
    monkeypatch.setenv("MODEL_BASE_URL", server.base_url)


CALCULATION = [" Hm.\nAction: Calculator\nAction Input: 6 * 7\nObservation: 1", "Final Answer: 42"]


@pytest.mark.parametrize("stop_mode", ["server", "client"])
@pytest.mark.parametrize("sampling", [{}, {"temperature": None, "max_tokens": 50, "top_p": 0.5}])
@pytest.mark.parametrize("model", ["stand:in", "embedded"])
def test_completion_models(server, monkeypatch, model, sampling, stop_mode):
    reach(server, monkeypatch, "completion")
    endpoint = embedded.Endpoint(server.base_url, "embedded-secret", "small", 8192)
    monkeypatch.setattr(embedded, "endpoint", lambda *_: endpoint)
    preset = agentkit.load_preset("react", model=model, sampling=sampling, stop_mode=stop_mode)
    assert same_requests(server, preset, CALCULATION).answer == "42"
    source = Path("agent.py").read_text()
    assert "secret" not in source
    assert "127.0.0.1" not in source


def test_the_script_leaves_out_what_the_model_refused(server):
    server.refused_settings = {"stop", "temperature", "stream_options"}
    preset = agentkit.load_preset("react", model="openai:stand-in")
    agentkit.run(preset, "What is 1 + 1?")
    assert same_requests(server, preset, CALCULATION).answer == "42"


def test_another_providers_model_is_made_as_in_the_app(monkeypatch):
    made = []

    def init_chat_model(*given, **named):
        made.append((given, named))
        return SimpleNamespace()

    monkeypatch.setattr("langchain.chat_models.init_chat_model", init_chat_model)
    exec(langchain_script(Preset(model='acme:big"one', dialect="native")), {"__name__": "agent"})
    assert made == [(('big"one',), {"model_provider": "acme", "temperature": 0})]


def test_the_script_runs_by_itself_with_a_question_and_a_variable(server):
    suffix = "In {language}.\nQuestion: {input}\nThought:{agent_scratchpad}"
    preset = agentkit.load_preset("react", model="openai:stand-in", suffix=suffix, name='"""\\')
    exported_script(preset)
    arguments = [sys.executable, "agent.py", "What is 12 * 12?", "--language", "Welsh"]
    done = subprocess.run(arguments, capture_output=True, text=True, check=False)
    assert (done.stdout, done.stderr) == ("144\n", "")
    run = agentkit.run(preset, "What is 12 * 12?", {"language": "Welsh"})
    assert server.requests[:2] == [json.loads(step.request) for step in run.steps]
    assert "--language" in script("agent.py", "No language").stderr
