import re
from pathlib import Path

import pytest

from agentkit.agent.lint import lint
from agentkit.agent.parsing.tolerant import read
from agentkit.presets.files import load_file
from agentkit.presets.prompt import assemble
from agentkit.presets.stock import stock_text
from agentkit.tools.calculator import calculate

FOLDER = Path(__file__).parents[1] / "prompts"
PRESETS = {path.stem: load_file(path) for path in sorted(FOLDER.glob("*.yaml"))}
EXAMPLE_STEP = re.compile(r"(Action: .*\nAction Input: .*)\nObservation: (.*)")
TRUE_RESULT = {
    "calculator": calculate,
    "reverse": lambda text: text[::-1],
    "length": lambda text: str(len(text)),
}


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_is_ready_to_run_with_no_warning(name):
    preset = PRESETS[name]
    assert preset.about and "\n" not in preset.about
    assert preset.model == "embedded" and preset.sampling.max_tokens is None
    assert preset.questions
    for question in preset.questions:
        assert question not in preset.format_instructions
        assert assemble(preset, question).text().endswith("\nThought:")
    assert lint(preset) == []


@pytest.mark.parametrize("name", [name for name in PRESETS if name != "react"])
def test_a_worked_example_uses_every_tool_and_is_true(name):
    preset = PRESETS[name]
    uses = {tool.name: tool.use for tool in preset.tools}
    shown = set()
    for call, result in EXAMPLE_STEP.findall(preset.format_instructions):
        action = read(call, preset.tool_names, preset.labels).action
        shown.add(action.tool)
        if true_result := TRUE_RESULT.get(uses[action.tool]):
            assert result == true_result(action.input)
    assert shown == set(uses)


def test_react_is_the_stock_prompt():
    for part in ("prefix", "format_instructions", "suffix"):
        assert getattr(PRESETS["react"], part) == stock_text(part)


def test_the_language_can_be_chosen():
    assert "Answer in Welsh" in assemble(PRESETS["language"], "Why?", {"language": "Welsh"}).text()
