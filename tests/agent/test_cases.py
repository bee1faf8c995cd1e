import pytest

from agentkit.agent.findings.explain import explain
from agentkit.agent.parsing import langchain
from agentkit.agent.parsing.reading import Reading
from agentkit.agent.parsing.tolerant import read
from agentkit.presets.schema import Labels
from tests.agent.completions import CASES, REAL, TOOLS

each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])


@each_case
def test_intent_and_inventions_are_as_labelled(case):
    for labels in (Labels(), Labels(**case.get("labels", {}))):
        explanation = explain(case["completion"], TOOLS, labels)
        kinds = [finding.kind for finding in explanation.findings]
        assert explanation.intent == case["intent"]
        assert ("invented-observation" in kinds) == case["invented_observation"]


@each_case
def test_the_kind_is_named_with_no_false_alarm(case):
    kinds = [finding.kind for finding in explain(case["completion"], TOOLS).findings]
    if case["kind"] in ("clean", "hard-negative"):
        assert kinds == []
    else:
        assert case["kind"].removesuffix("-variant") in kinds


@each_case
def test_only_a_name_inside_a_sentence_needs_the_list_of_tools(case):
    same = read(case["completion"], (), Labels()).intent == case["intent"]
    assert same == (case["id"] != "tool-in-a-sentence")


@each_case
def test_a_clean_completion_is_kept_whole_and_nothing_invented_is(case):
    reading = read(case["completion"], TOOLS, Labels())
    assert case["completion"].startswith(reading.kept)
    assert all(invention.span[0] >= len(reading.kept) for invention in reading.inventions)
    if case["kind"] == "clean":
        assert reading.kept == case["completion"]


@each_case
@pytest.mark.parametrize("dialect", ["react", "mrkl"])
def test_langchain_gives_what_was_recorded(case, dialect):
    result, expected = langchain.parse(case["completion"], dialect), case["langchain"][dialect]
    if expected["type"] == "error":
        assert result.error.startswith(expected["message"])
        assert result.retry_observation.startswith("Invalid")
    else:
        assert Reading(result.action, result.answer).intent == expected
    agrees = expected == case["intent"] or (result.error and case["intent"]["type"] == "none")
    assert (explain(case["completion"], TOOLS, dialect=dialect).langchain is None) == bool(agrees)


@pytest.mark.parametrize("case", REAL)
def test_every_real_invention_is_found(case):
    reading = read(case["completion"], TOOLS, Labels())
    assert bool(reading.inventions) == case["invented_observation"]
    assert len(reading.inventions) == case["completion"].count("\nObservation:")
    assert "Observation" not in reading.kept


def test_the_difference_from_langchain_is_a_sentence():
    explanation = explain("Action: Search\nAction Input: pinecone\nObserv")
    assert explanation.langchain == r"LangChain would pass 'pinecone\nObserv' to the tool."
