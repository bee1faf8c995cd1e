import pytest

from agentkit.agent.lint import lint
from agentkit.presets.schema import Preset

STOCK = Preset.from_data({"tools": [{"use": "calculator"}, {"use": "wikipedia"}]})


@pytest.mark.parametrize("dialect", ["mrkl", "react", "native"])
@pytest.mark.parametrize("mode", ["server", "client", "off"])
def test_the_stock_prompt_is_clean(dialect, mode):
    preset = STOCK.changed({"dialect": dialect, "stop_mode": mode, "stop": ["\nQuestion:"]})
    assert lint(preset, completion_model=True, context_tokens=2048, prompt="x" * 900) == []


def test_tool_calling_needs_no_scratchpad_or_labels():
    changes = {"dialect": "native", "suffix": "{input} ", "format_instructions": ""}
    assert lint(STOCK.changed(changes)) == []


@pytest.mark.parametrize(
    ("changes", "kind", "part"),
    [
        ({"suffix": "Thought:{agent_scratchpad}"}, "missing-input", "suffix"),
        ({"suffix": "{input}"}, "missing-scratchpad", "suffix"),
        ({"suffix": "{input}\nThought: {agent_scratchpad}"}, "trailing-space", "suffix"),
        ({"tool_line": "{description}"}, "missing-tool-name", "tool_line"),
        ({"tools": []}, "no-tools", "tools"),
        (
            {"tools": [{"use": "serpapi"}, {"use": "tavily", "name": "Web"}]},
            "similar-tools",
            "tools",
        ),
        (
            {"tools": [{"use": "serpapi"}, {"use": "length", "name": "search"}]},
            "similar-tools",
            "tools",
        ),
        ({"tools": [{"use": "length", "description": " "}]}, "undescribed-tool", "tools"),
        ({"labels": {"final_answer": "Antwort"}}, "unused-label", "format_instructions"),
        ({"labels": {"action": "Action:"}}, "label-with-colon", "labels"),
        ({"labels": {"thought": "Action"}}, "duplicate-label", "labels"),
        (
            {"labels": {"action": "Aktion"}, "prefix": "Aktion:", "parser": "langchain"},
            "parser-ignores-labels",
            "parser",
        ),
        ({"observation_stop": ["\nobservation:"]}, "stop-cannot-match", "observation_stop"),
        ({"observation_stop": ["\\nObservation:"]}, "literal-newline", "observation_stop"),
        ({"stop": ["\nAction"]}, "stop-cuts-action", "stop"),
        ({"stop": ["\n"]}, "stop-cuts-action", "stop"),
        ({"stop": ["Observation:"], "stop_mode": "off"}, "stop-still-on", "stop"),
        ({"stop": ["<a>", "<b>", "<c>"]}, "too-many-stops", "stop"),
    ],
)
def test_advice_and_its_cure(changes, kind, part):
    preset = STOCK.changed(changes)
    [advice] = lint(preset, completion_model=True)
    assert (advice.kind, advice.part) == (kind, part)
    if advice.change:
        assert lint(preset.changed(advice.change), completion_model=True) == []


def test_a_chat_model_does_not_mind_a_trailing_space():
    assert lint(STOCK.changed({"suffix": "{input}\nThought: {agent_scratchpad}"})) == []


def test_a_prompt_near_the_limit():
    [advice] = lint(STOCK, context_tokens=2048, prompt="x" * 7600)
    assert "about 1,900 tokens of the model's 2,048" in advice.message


@pytest.mark.parametrize("part", ["prefix", "format_instructions", "suffix", "tool_line"])
def test_a_broken_template_leaves_the_other_advice(part):
    preset = STOCK.changed({part: getattr(STOCK, part) + "{", "stop": ["\nAction"]})
    assert [advice.kind for advice in lint(preset)] == ["stop-cuts-action"]
