import pytest

from agentkit.agent.findings.explain import explain
from agentkit.agent.parsing.tolerant import read
from agentkit.agent.records import Action
from agentkit.agent.stopping import StopScanner
from agentkit.presets.schema import Labels
from tests.agent import spellings
from tests.agent.completions import TOOLS
from tests.agent.spellings import STEP

SEARCH = Action(tool="Search", input="otter diet")


def parsed(text, **options):
    return read(text, TOOLS, Labels(), **options)


def cut(text):
    return StopScanner((), Labels(), TOOLS).feed(text)


def assert_named(text, kind):
    kinds = [finding.kind for finding in explain(text, TOOLS).findings]
    assert kind in kinds if kind else kinds == []


@pytest.mark.parametrize("result", spellings.RESULTS)
def test_an_invented_result_is_found_and_cut(result):
    text = f"{STEP}{result}\nThought: Done.\nFinal Answer: fish\nQuestion: Next?"
    reading = parsed(text)
    assert (reading.action, reading.kept, reading.later_answer) == (SEARCH, STEP, "fish")
    assert [(found.action, found.text) for found in reading.inventions] == [(SEARCH, "fish")]
    before = parsed(text[: cut(text)])
    assert (before.action, before.inventions) == (SEARCH, [])


@pytest.mark.parametrize("asked", spellings.REQUESTS)
@pytest.mark.parametrize(("result", "made_up"), spellings.UNLABELLED)
def test_a_result_with_no_label_is_found_and_cut(asked, result, made_up):
    for text in (asked + result, f"{asked}{result}\nThought: Done.\nFinal Answer: 42"):
        reading = parsed(text)
        assert (reading.action.input, reading.kept) == ("6 * 7", asked)
        assert [found.text for found in reading.inventions] == [made_up]
        assert text[: cut(text)].rstrip() == asked
        assert "invented-observation" in [found.kind for found in explain(text).findings]


@pytest.mark.parametrize("line", ["42", "The answer is forty-two", "Observation done"])
def test_a_doubtful_line_is_a_result_only_if_the_model_goes_on_from_it(line):
    asked = spellings.REQUESTS[0]
    assert parsed(f"{asked}\n{line}").action.input == f"6 * 7\n{line}"
    text = f"{asked}\n{line}\nFinal Answer: 42"
    assert (parsed(text).action.input, text[: cut(text)]) == ("6 * 7", asked)


@pytest.mark.parametrize("text", spellings.WHOLE_REPLIES)
def test_a_reply_wholly_in_another_notation(text):
    reading, before = parsed(text), parsed(text[: cut(text)])
    assert (reading.action, [found.text for found in reading.inventions]) == (SEARCH, ["fish"])
    assert "fish" not in reading.kept
    assert (before.action, before.inventions) == (SEARCH, [])


@pytest.mark.parametrize(("opener", "closer"), spellings.REASONING)
def test_a_draft_in_reasoning_is_neither_run_nor_cut(opener, closer):
    draft = "\nAction: Calculator\nAction Input: 1\nObservation: fish\n"
    text = f"{opener}{draft}{closer}Action: Search\nAction Input: otter diet"
    assert (parsed(text).action, parsed(text).inventions, cut(text)) == (SEARCH, [], None)
    assert "fish" not in parsed(text).kept
    assert_named(text, "think-block")


@pytest.mark.parametrize(("text", "kind"), spellings.ACTIONS)
def test_an_action_is_read_as_meant(text, kind):
    assert parsed(text).action == SEARCH
    assert_named(text, kind)
    assert cut(text) is None
    if kind != "action-and-final-answer":
        assert cut(f"{text}\nObservation: fish") is not None
        assert parsed(f"{text}\nObservation: fish").inventions[0].action == SEARCH


@pytest.mark.parametrize(("text", "kind"), spellings.ANSWERS)
def test_an_answer_is_read_as_meant(text, kind):
    assert (parsed(text).answer, parsed(text).inventions, cut(text)) == ("fish", [], None)
    assert_named(text, kind)


@pytest.mark.parametrize("value", spellings.INPUTS)
def test_an_input_that_resembles_the_format_is_left_whole(value):
    text = f"Action: Search\nAction Input: {value}"
    assert (parsed(text).action.input, parsed(text).kept, cut(text)) == (value, text, None)


@pytest.mark.parametrize("value", spellings.ANSWER_TEXTS)
def test_an_answer_that_resembles_the_format_is_left_whole(value):
    text = f"Final Answer: {value}"
    assert (parsed(text).answer, parsed(text).inventions, cut(text)) == (value, [], None)


@pytest.mark.parametrize(("text", "kind"), spellings.NOTHING)
def test_an_unusable_reply_asks_for_nothing(text, kind):
    assert parsed(text).intent == {"type": "none"}
    assert "fish" not in parsed(text).kept
    assert_named(text, kind)


@pytest.mark.parametrize("stop", ["\nObservation:", "\n\tObservation:", "\r\nQuestion:"])
def test_a_leak_of_any_length_is_dropped(stop):
    for length in range(1, len(stop) + 1):
        reading = parsed(STEP + stop[:length])
        assert (reading.action, reading.kept.rstrip(), reading.inventions) == (SEARCH, STEP, [])


@pytest.mark.parametrize(("opener", "closer"), [('"', '"'), ("```\n", "\n```")])
def test_a_label_is_content_only_inside_a_quote_that_closes(opener, closer):
    text = f"Action: Search\nAction Input: {opener}log\nObservation: herons"
    assert parsed(text + closer).action.input == "log\nObservation: herons"
    assert cut(text + closer) is None
    assert [found.text for found in parsed(text).inventions] == ["herons"]


def test_each_invention_goes_with_its_own_action():
    text = f"{STEP}\nAction: Calculator(1 + 1)\nObservation: fish\nObservation: 3"
    found = parsed(text, truncated=True).inventions
    assert [(i.action.tool, text[slice(*i.span)], i.cut_off) for i in found] == [
        ("Search", "Observation: fish", False),
        ("Calculator", "Observation: 3", True),
    ]


def test_an_answer_to_a_new_question_is_not_the_later_answer():
    text = f"{STEP}\nObservation: fish\nQuestion: And 1 + 1?\nFinal Answer: 2"
    assert parsed(text).later_answer is None


def test_an_input_cut_by_the_token_limit_is_not_run():
    assert parsed(STEP, truncated=True).intent == {"type": "none"}
    assert parsed(f"{STEP}\nObserv", truncated=True).action == SEARCH


def test_a_result_imagined_while_reasoning_is_not_kept():
    reading = parsed(f"<think>\nAction: Search[x]\nObservation: fish\n</think>\n{STEP}")
    assert (reading.action, reading.kept, reading.inventions) == (SEARCH, f"\n{STEP}", [])


@pytest.mark.parametrize("name", ["Web Search", "Wikipedia", "search-images"])
def test_an_unknown_tool_keeps_its_name(name):
    assert parsed(f"Action: {name}\nAction Input: x").action.tool == name


@pytest.mark.parametrize("rest", ["9", "a city\nThought: Done."])
def test_a_result_after_a_name_on_the_same_line_is_found(rest):
    reading = parsed(f"Action: Search\nAction Input: Ljubljana Observation: {rest}")
    assert (reading.action.input, len(reading.inventions)) == ("Ljubljana", 1)
