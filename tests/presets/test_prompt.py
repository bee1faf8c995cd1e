"""Templates, and how a preset's parts become the prompt."""

import random

import pytest
from langchain_core.prompts import PromptTemplate

from agentkit.errors import InputError
from agentkit.presets import template
from agentkit.presets.prompt import assemble, input_names
from agentkit.presets.schema import Preset

TOOLS = [
    {"use": "calculator", "description": "Adds {input}."},
    {"use": "reverse", "description": "R"},
]
PIECES = ["{", "}", "{{", "}}", "{a}", "{b_1}", "{a.b}", "{0}", "{}", "{a!r}", " ", "\n", "é", "x"]


def prompt(question="Q", variables=None, **fields):
    return assemble(Preset.from_data({"tools": TOOLS, **fields}), question, variables)


def test_parts_are_joined_by_blank_lines_and_values_are_not_templated_again():
    built = prompt(
        "{tools}",
        {"tone": "{{x}}"},
        prefix="P {tone} ",
        format_instructions="[{tool_names}] {{}}",
        suffix="{input}\n{agent_scratchpad}!",
    )
    assert built.text("{input}") == (
        "P {{x}} \n\nCalculator: Adds {input}.\nreverse_string: R\n\n"
        "[Calculator, reverse_string] {}\n\n{tools}\n{input}!"
    )
    assert built.tail == "!"


def test_with_a_place_for_the_tools_nothing_is_added():
    built = prompt(
        prefix="<{tools}>",
        format_instructions="F",
        suffix="S",
        tool_line="{name}{signature} - {description}",
        tools=TOOLS[1:],
    )
    assert built.text() == "<reverse_string(query: str) -> str - R>FS"


def test_tool_calling_leaves_the_text_format_out():
    built = prompt(dialect="native", prefix="Be brief.")
    assert built.text() == "Be brief.\n\nBegin!\n\nQuestion: Q"


def test_missing_inputs_are_reported_together():
    assert input_names(Preset(prefix="{b}{a}{b}")) == ["b", "a"]
    with pytest.raises(InputError, match=r"\{b\}, \{a\}, with no value"):
        prompt(prefix="{b}{a}")


@pytest.mark.parametrize("mistake", ["{input.__class__}", "{input[0]}", '{"a": 1}', "{input", "}"])
def test_a_mistake_is_named_with_its_place(mistake):
    with pytest.raises(template.TemplateError, match="suffix, line 2, column 3") as raised:
        prompt(suffix=f"fine\n  {mistake}")
    assert raised.value.part == "suffix"


def test_any_template_is_refused_or_renders_as_langchains_does():
    rng, rendered = random.Random(1), 0
    values = {"a": "{b_1}", "b_1": "}{"}
    for _ in range(5000):
        text = "".join(rng.choices(PIECES, k=rng.randrange(7)))
        assert template.render(template.escape(text), "part", {}) == text
        try:
            ours = template.render(text, "part", values)
        except template.TemplateError:
            continue
        rendered += 1
        assert ours == PromptTemplate.from_template(text).format(**values)
    assert rendered > 500


@pytest.mark.parametrize(
    "data",
    [
        {"base_url": "hunter2"},
        {"sampling": {"api_key": "hunter2"}},
        {"tools": [{"use": "calculator", "path": "hunter2"}]},
    ],
)
def test_a_preset_cannot_name_an_endpoint_a_key_or_a_file(data):
    with pytest.raises(InputError, match="unknown key") as raised:
        Preset.from_data(data)
    assert "hunter2" not in str(raised.value)
