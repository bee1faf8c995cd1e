import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from langchain_core.tools import Tool

from agentkit.cancellation import Cancellation, CancelledError
from agentkit.errors import InputError
from agentkit.models.connections import Connection, save_connection
from agentkit.models.keys import Keyring
from agentkit.presets.schema import ToolSpec
from agentkit.tools import toolbox
from agentkit.tools.python_tools import register_tool
from agentkit.tools.sharing import SharedResults
from agentkit.tools.toolbox import Toolbox


@pytest.fixture
def slow():
    """A read-only tool that answers with its call's number once released."""

    class Slow:
        calls, entered, released = 0, threading.Event(), threading.Event()

    def work(_):
        Slow.calls = number = Slow.calls + 1
        Slow.entered.set()
        Slow.released.wait()
        return f"call {number} " + "x" * 30

    register_tool(Tool("slow", work, "Waits."), read_only=True)
    yield Slow
    Slow.released.set()


def test_instant_tools(call):
    assert call("reverse", "héllo ").text == " olléh"
    assert call("length", "héllo ").text == "6"
    table = {"Paris": "France", "paris ": "Texas", "Straße": "street"}
    found = [call("canned", text, table=table).text for text in ("paris ", "PARIS", "STRASSE", "?")]
    assert found == ["Texas", "France", "street", "Nothing found."]


def test_an_error_is_the_observation(call):
    result = call("calculator", "1/0")
    assert (result.text, result.failed) == ("Error: Division by zero.", True)


def test_a_long_result_is_cut_visibly(call):
    result = call("reverse", "a" * 50, max_chars=20)
    assert (result.text, result.full_chars) == ("a" * 20 + " [cut: 20 of 50 characters]", 50)


def test_keys_are_hidden_before_a_result_is_cut_or_kept(call):
    register_tool(Tool("echo", lambda text: text, "Echoes."), read_only=True)
    texts, key = {}, "a-very-long-typed-secret-key"
    result = call("echo", f"is {key}", keys={"K": key}, max_chars=20, shared=SharedResults(texts))
    assert [result.text] == list(texts.values()) == ["is [key]"]


def test_saved_keys_and_other_providers_keys_are_hidden_too(call, monkeypatch):
    register_tool(Tool("echo", lambda text: text, "Echoes."))
    save_connection(Connection("local", "http://127.0.0.1:1/v1"), "saved-secret")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "provider-secret")
    assert call("echo", "saved-secret provider-secret").text == "[key] [key]"


@pytest.mark.parametrize("name", ["SERPAPI_API_KEY", "OPENAI_BASE_URL"])
def test_a_bad_setting_of_another_service_does_not_break_a_tool(call, monkeypatch, name):
    register_tool(Tool("echo", lambda text: text, "Echoes."))
    monkeypatch.setenv(name, "put yours here")
    assert call("echo", "hello").text == "hello"


@pytest.mark.parametrize(
    ("tools", "message"),
    [
        ([{"use": "serpapi"}], "SERPAPI_API_KEY"),
        ([{"use": "tavily"}], "TAVILY_API_KEY"),
        ([{"use": "nothing"}], "not known"),
        ([{"use": "documents", "collection": "notes"}], "no document collection"),
        ([{"use": "length"}, {"use": "length"}], "2 tools are named"),
    ],
)
def test_check_finds_trouble_before_a_run(tools, message):
    with pytest.raises(InputError, match=message):
        Toolbox([ToolSpec(**tool) for tool in tools], Keyring()).check()


def test_effects_and_substitutes():
    register_tool(Tool("send", str, "Sends."))
    uses = ["calculator", "wikipedia", "documents", "llm-math", "tavily", "send"]
    specs = [ToolSpec(use=use, name=use) for use in uses]
    effects = [Toolbox(specs, Keyring()).effects(use) for use in uses]
    assert effects == ["none", "none", "none", "paid", "paid", "side-effects"]
    assert toolbox.side_effect_tools(specs) == ["send"]
    assert toolbox.missing_key(specs[4], Keyring()) == "TAVILY_API_KEY"
    assert toolbox.missing_key(specs[4], Keyring({"TAVILY_API_KEY": "typed"})) is None
    substitute = toolbox.keyless_substitute(specs[4])
    assert (substitute.use, substitute.name) == ("wikipedia", "tavily")


def test_a_timeout_is_reported_and_not_kept(call, slow):
    results = SharedResults()
    assert call("slow", "a", timeout=0.05, shared=results).text.startswith("Error: Timed out")
    slow.released.set()
    assert not call("slow", "a", shared=results).failed


def test_equal_calls_share_one_result_and_cap_it_themselves(call, slow):
    results = SharedResults()
    with ThreadPoolExecutor() as pool:
        short = pool.submit(call, "slow", "a", shared=results, max_chars=20)
        slow.entered.wait()
        others = [pool.submit(call, "slow", "a", shared=results, name=name) for name in "ABC"]
        slow.released.set()
    assert slow.calls == 1
    assert (short.result().shared, short.result().full_chars) == (False, 37)
    assert {(len(other.result().text), other.result().shared) for other in others} == {(37, True)}
    box = Toolbox([ToolSpec(use="slow")], Keyring(), results)
    assert box.known("slow", "a").text.startswith("call 1")
    assert box.known("slow", "b") is None


def test_cancelling_one_variant_frees_it_and_spares_the_other(call, slow):
    results, cancellation = SharedResults(), Cancellation()
    with ThreadPoolExecutor() as pool:
        first = pool.submit(call, "slow", "a", shared=results, cancellation=cancellation)
        slow.entered.wait()
        second = pool.submit(call, "slow", "a", shared=results)
        cancellation.cancel()
        error = first.exception(timeout=10)
        slow.released.set()
    assert isinstance(error, CancelledError)
    assert second.result().text.startswith("call 2")


def test_a_recording_replays_and_side_effects_are_never_shared(call):
    seen, texts = [], {}
    register_tool(Tool("read", seen.append, "Reads.", metadata={"read_only": True}))
    register_tool(Tool("write", seen.append, "Writes."))
    for use in ("read", "read", "write", "write"):
        call(use, use, shared=SharedResults(texts))
    assert seen == ["read", "write", "write"]


def test_start_up_is_light_and_a_hanging_tool_does_not_block_exit():
    program = """
import sys, time
import agentkit.tools.documents.library
from agentkit.tools.toolbox import *
Toolbox([ToolSpec(use="documents"), ToolSpec(use="wikipedia")], Keyring()).check()
print({"langchain_core", "numpy", "requests", "httpx2"} & set(sys.modules))
context = ToolContext(Cancellation(), lambda *_: time.sleep(1000))
print(Toolbox([ToolSpec(use="llm-math", timeout=0.1)], Keyring()).call("Math", "1", context).text)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60)
    assert done.stdout.decode().splitlines() == ["set()", "Error: Timed out after 0.1 seconds."]


@pytest.mark.parametrize(
    "completion",
    [" 6 * 7\n\nQuestion: 1\nExpression: 2", "Sure!\nExpression: 6*7 = 41", "```text\n6*7\n```"],
)
def test_llm_math_calculates_the_models_expression(call, completion):
    prompts = []
    result = call("llm-math", "six\nsevens", model=lambda p, *_: prompts.append(p) or completion)
    assert result.text == "42"
    assert prompts[0].endswith("Question: six sevens\nExpression:")


def test_function_names_are_valid_and_lead_back_to_the_tool():
    names = ["My Tool", "My_Tool", "搜索", "计算", "x" * 70, "x" * 71]
    box = Toolbox([ToolSpec(use="length", name=name) for name in names], Keyring())
    functions = [schema["function"]["name"] for schema in box.schemas()]
    assert functions == ["My_Tool_2", "My_Tool", "_", "__2", "x" * 64, "x" * 60 + "_2"]
    assert [box.read_call(name, '{"text": "é"}') for name in functions] == [(n, "é") for n in names]
    assert box.read_call("My_Tool", '{"other": 12}') == ("My_Tool", "12")
    for broken in ('{"text": ', "[" * 100_000):
        assert box.read_call("unknown", broken) == ("unknown", broken)
