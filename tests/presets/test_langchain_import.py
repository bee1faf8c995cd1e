import json
import random

import pytest
import yaml
from langchain_core.load import dumpd, dumps
from langchain_core.prompts import ChatPromptTemplate, PromptTemplate

from agentkit.errors import InputError
from agentkit.presets import langchain_import, template
from agentkit.presets.prompt import assemble
from agentkit.presets.schema import Preset
from tests.presets import any_text
from tests.support.loopback import Loopback

STOCK = Preset()
REACT = f"{STOCK.prefix}\n\n{{tools}}\n\n{STOCK.format_instructions}\n\n{STOCK.suffix}"
KEY = "lsv2-stand-in-secret"


def rendered(preset):
    return assemble(preset, "Why?").text(" So far")


def formatted(text, **values):
    return PromptTemplate.from_template(text).format(
        input="Why?", agent_scratchpad=" So far", **values
    )


def test_the_usual_template_splits_into_the_usual_parts():
    base = Preset(tools=[{"use": "calculator", "description": "Adds."}])
    preset = langchain_import.from_template(REACT, base)
    assert preset == base.changed({"dialect": "react", "tool_line": preset.tool_line})
    tools = "Calculator(query: str) -> str - Adds."
    assert rendered(preset) == formatted(REACT, tools=tools, tool_names="Calculator")


@pytest.mark.parametrize("names", ["Search, Calculator", "{tool_names}"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "lines",
    [
        'Search: Finds {{"q": 1}}.\nCalculator: Adds: well. ',
        "> Search: Finds.\n> Calculator: Adds.",
        "Search(q: str) -> str - Finds.\nCalculator(x) - Adds.",
    ],
)
def test_written_out_tool_lines_become_tools(lines, newline, names):
    text = REACT.replace("{tools}", lines).replace("{tool_names}", names).replace("\n", newline)
    preset = langchain_import.from_template(text)
    assert [tool.use for tool in preset.tools] == ["canned", "calculator"]
    assert rendered(preset) == formatted(text, tool_names="Search, Calculator")
    assert preset.suffix.startswith("Begin!")


def test_any_template_renders_the_same_bytes():
    rng = random.Random(4)
    bits = ["\n", "\n\n", "{tools}", "{{tools}}", "{input}", "{agent_scratchpad}", "Begin!"]
    bits += ["\nA: does\n", "\nB - does", "one of [A]", "one of [A, B]"]
    for _ in range(3000):
        pieces = [rng.choice([*bits, template.escape(any_text.text(rng))]) for _ in range(10)]
        text = "".join(pieces) + "."
        assert rendered(langchain_import.from_template(text)) == formatted(text, tools=""), text


def test_saved_prompts_in_every_form():
    text = "🦜 In {language}. " + REACT
    values = {"language": "Dutch", "tools": "Search: Finds {x}.", "tool_names": "Search"}
    prompt = PromptTemplate.from_template(text).partial(**values)
    chat = ChatPromptTemplate.from_template(text).partial(**values)
    old = {"_type": "prompt", "template": text, "template_path": None, "partial_variables": values}
    for saved in (json.dumps(old, indent="\t"), yaml.dump(old), dumps(prompt), dumps(chat)):
        data = b"\xef\xbb\xbf" + saved.replace("\n", "\r\n").encode()
        assert langchain_import.is_saved_prompt(data)
        preset = langchain_import.from_file(data)
        assert (rendered(preset), preset.tool_names) == (formatted(text, **values), ("Search",))
    assert langchain_import.is_saved_prompt(b'{"_type": "prompt",}')
    assert not langchain_import.is_saved_prompt("prefix: Ahoy")


REFUSED = {
    "template_path": '{"_type": "prompt", "template_path": "private.txt"}',
    "paste the whole": "_type: prompt\ntemplate: null\ntemplate_path: private.txt",
    "jinja2": "template: '{{ x }}'\ntemplate_format: jinja2",
    "2 chat messages": dumps(ChatPromptTemplate([("system", "a"), ("human", "{input}")])),
    "no placeholder": '{"template": "{input.__class__}"}',
    "not valid JSON": '{"a":' * 100_000,
    "characters long": json.dumps(
        {"template": "{tools}" * 20_000, "partial_variables": {"tools": "x" * 100_000}}
    ),
}


@pytest.mark.parametrize("message", REFUSED)
def test_refusals(message):
    with pytest.raises(InputError, match=message):
        langchain_import.from_file(REFUSED[message])


class LangSmith(Loopback):
    def respond(self, exchange):
        model = {"lc": 1, "type": "constructor", "kwargs": {"base_url": f"{self.url}/model"}}
        chain = {"first": dumpd(PromptTemplate.from_template(REACT)), "last": model}
        if exchange.headers.get("x-api-key") != KEY:
            exchange.reply({"detail": "Invalid token"}, 401)
        elif exchange.route.endswith("/commits/team/react/latest"):
            exchange.reply({"commit_hash": "abc", "manifest": {"kwargs": chain}, "examples": []})
        else:
            exchange.reply({"detail": "Not found"}, 404)


def test_a_langsmith_prompt_gives_its_text_only(monkeypatch):
    with LangSmith() as server:
        monkeypatch.setenv("LANGSMITH_ENDPOINT", server.url)
        expected = langchain_import.from_template(REACT, Preset(name="react"))
        assert langchain_import.from_langsmith("team/react", KEY) == expected
        for name, key, message in (
            ("team/absent", KEY, "no such prompt"),
            ("team/react", f"{KEY}-wrong", "refused the key"),
            ("../../info", KEY, "is no LangSmith prompt"),
        ):
            with pytest.raises(InputError, match=message) as raised:
                langchain_import.from_langsmith(name, key)
            assert "lsv2" not in str(raised.value)
