"""Diagnoses of the embedded model's own output, and the faults that reading them brought out."""

import pytest

from agentkit.agent.agreement import compare
from agentkit.tools.calculator import calculate
from tests.agent.completions import FURTHER
from tests.agent.test_findings import cures, step_of

AT_THE_LIMIT = {"changes": {"sampling": {"max_tokens": 96}}, "finish_reason": "length"}


@pytest.mark.parametrize("case", FURTHER)
def test_the_diagnosis_is_as_labelled(case):
    step = step_of(case["completion"], finish_reason=case["finish_reason"])
    assert (step.action and step.action.input, step.answer) == (case["input"], case["answer"])
    assert sorted({found.kind for found in step.findings} - {"no-tool-answer"}) == case["kinds"]
    agreements = [
        compare(made_up.text, calculate(made_up.action.input), cut_off=made_up.cut_off)
        for made_up in step.inventions
    ]
    assert agreements == case["inventions"]


@pytest.mark.parametrize("circle", ["A tray holds 6.\n" * 3, "A tray.\n\nA box.\nA bag.\n" * 2])
def test_a_reply_that_goes_in_circles_is_offered_no_higher_limit(circle):
    (found,) = step_of(f" Let me count.\n{circle}A tr", **AT_THE_LIMIT).findings
    assert (found.kind, found.change) == ("truncated", None)
    assert "repeated" in found.cause


def test_a_long_reply_that_makes_progress_is_offered_one():
    lines = "".join(f"Tray {number} holds 6.\n" for number in range(9))
    assert cures(f"{lines}Tray", **AT_THE_LIMIT)["truncated"] == {"sampling": {"max_tokens": 1024}}


def test_an_empty_answer_is_named_after_a_broken_action_too():
    found = cures(" That makes 12.\nAction: 12\nFinal Answer:", {"parser": "langchain"})
    assert list(found) == ["missing-action-input", "empty-answer"]


def test_an_empty_answer_is_not_called_an_answer_without_a_tool():
    assert list(cures(" I know it.\nFinal Answer:", {"parser": "langchain"})) == ["empty-answer"]
