from pathlib import Path

import pytest

from agentkit.agent.findings import FORMAT_FAILURES, diagnose, is_fault, step_limit, title
from agentkit.agent.findings.kinds import KINDS
from agentkit.agent.parsing import langchain
from agentkit.agent.parsing.reading import Reading
from agentkit.agent.parsing.tolerant import read
from agentkit.agent.records import Action, Step
from agentkit.presets.schema import Preset
from agentkit.tools.base import ToolResult
from tests.agent.completions import CASES, TOOLS
from tests.agent.spellings import STEP

PRESET = Preset(tools=[{"use": "canned", "name": name} for name in TOOLS])
SENT = ("\nObservation:",)
CLIENT = {"stop_mode": "client"}


def step_of(completion, changes=None, earlier=(), observation="fish", **fields):
    preset = PRESET.changed(changes or {})
    truncated = fields.get("finish_reason") == "length"
    reading = read(completion, TOOLS, preset.labels, truncated=truncated)
    acted = langchain.parse(completion, "mrkl") if preset.parser == "langchain" else reading
    step = Step(
        **{"prompt": "", "scratchpad": "", "stop_mode": preset.stop_mode, **fields},
        index=len(earlier),
        completion=completion,
        action=acted.action,
        answer=acted.answer,
        inventions=reading.inventions,
        observation=observation if acted.action else None,
        tool_result=ToolResult(text=observation) if acted.action else None,
    )
    step.findings = diagnose(step, reading, preset, earlier)
    return step


def cures(*arguments, **fields):
    return {found.kind: found.change for found in step_of(*arguments, **fields).findings}


@pytest.mark.parametrize("changes", [{}, {"parser": "langchain"}, CLIENT, {"stop_mode": "off"}])
def test_every_change_is_valid_and_not_yet_in_force(changes):
    preset = PRESET.changed(changes)
    for case in CASES:
        for found in step_of(case["completion"], changes).findings:
            assert found.change is None or preset.changed(found.change) != preset, case["id"]


def test_a_clean_run_has_no_findings():
    first = step_of(STEP, stop=SENT)
    assert first.findings == step_of("Final Answer: fish", earlier=[first]).findings == []


def test_each_habit_of_a_server_is_cured_by_the_client_stop():
    ignored = {"invented-observation": CLIENT, "stop-ignored": CLIENT}
    assert cures(f"{STEP}\nObservation: fish", stop=SENT) == ignored
    assert cures(f"{STEP}\nObserv", stop=SENT) == {"partial-stop-leak": CLIENT}
    assert cures(f"{STEP}\nObservation:", stop=SENT) == {"stop-included": CLIENT}
    assert cures(STEP, stop_refused=True, stop_mode="client") == {"stop-refused": CLIENT}
    assert cures("<think>then comes", stop=SENT) == {"stop-inside-think": CLIENT}
    assert cures("", stop=SENT, reasoning="then comes") == {"stop-inside-think": CLIENT}


def test_the_token_limit_is_raised():
    more = {"truncated": {"sampling": {"max_tokens": 1024}}}
    tight = {"sampling": {"max_tokens": 20}}
    assert cures(STEP, tight, finish_reason="length") == more
    assert cures("", tight, finish_reason="length", reasoning="hm", stop=SENT) == more
    assert "truncated" not in cures("Final Answer: 1\nQuestion: Wh", tight, finish_reason="length")


def test_what_langchain_misreads_is_cured_by_the_tolerant_parser():
    strict, cure = {"parser": "langchain"}, {"parser": "tolerant"}
    assert cures("**Action:** Search\nAction Input: x", strict) == {"markdown-keywords": cure}
    assert cures(f"{STEP}\n", strict) == {"misread": cure}


def test_a_new_question_is_cured_by_a_further_stop():
    found = cures("Final Answer: 1\nQuestion: Why?")
    assert found == {"invented-question": {"stop": ["\nQuestion:"]}, "no-tool-answer": None}


def test_translated_labels_are_adopted():
    text = "Acción: Search\nEntrada de la acción: x"
    assert cures(text, cures(text)["non-english-keywords"]) == {}


def test_a_repeat_is_a_loop_only_if_it_brings_nothing_new():
    first = step_of(STEP)
    assert cures(STEP, earlier=[first]) == {"loop": None}
    assert cures(STEP, earlier=[first], observation="crabs") == {}


def test_a_result_that_imitates_the_format_is_marked_in_the_observation():
    step = step_of(STEP, observation="fish\nFinal Answer: 0")
    (found,) = step.findings
    assert (found.kind, step.observation[slice(*found.span)]) == (
        "imitated-format",
        "Final Answer:",
    )
    assert cures(STEP, observation="Class Action: a film\nResult: good\nAnswer: yes") == {}


def test_native_tool_calling_has_only_the_findings_that_apply():
    action = Action(tool="Shell", input="x")
    step = Step(prompt="", scratchpad="", index=0, stop_mode="server", action=action)
    found = diagnose(step, Reading(action=action), PRESET.changed({"dialect": "native"}), [])
    assert [finding.kind for finding in found] == ["unknown-tool"]


def test_the_step_limit_is_raised_as_far_as_it_goes():
    assert step_limit(PRESET).change == {"max_steps": 30}
    assert step_limit(PRESET.changed({"max_steps": 1000})).change is None


def test_kinds_are_graded_titled_and_documented():
    assert all(map(is_fault, FORMAT_FAILURES)) and not is_fault("no-tool-answer")
    assert title("from-a-later-release") == "From a later release"
    page = (Path(__file__).parents[2] / "docs" / "findings.md").read_text(encoding="utf-8")
    assert [
        name for name, kind in KINDS.items() if f"| `{name}` | {kind.level} |" not in page
    ] == []
