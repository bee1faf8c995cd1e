import random
import time

import pytest

from agentkit.agent.findings.explain import explain
from agentkit.agent.parsing import langchain
from agentkit.agent.parsing.tolerant import read
from agentkit.agent.stopping import StopScanner
from agentkit.presets.schema import Labels
from tests.agent import spellings
from tests.agent.completions import CASES, TOOLS

PIECES = [
    *spellings.RESULTS,
    *(text for text, _ in spellings.ACTIONS + spellings.ANSWERS),
    *spellings.INPUTS,
    *(text for text, _ in spellings.UNLABELLED),
    *spellings.WHOLE_REPLIES,
    *spellings.REQUESTS,
    *(tag for pair in spellings.REASONING for tag in pair),
    *("\nAction: Search", "\nAction Input: ", "\nThought: ", "\nQuestion: ", "\nFinal Answer: "),
    *("\n<think>", "</think>", "\n```", "END", "word " * 130, "\nObserv", "İſ", "\x00", "\ud800"),
    *"\n\n\n\r \"'`*:[]{}()<>\\",
]
VALID = [
    *spellings.WHOLE_REPLIES,
    *(f"{spellings.STEP}{result}\nFinal Answer: fish" for result in spellings.RESULTS),
]


def texts(seed, count):
    generator = random.Random(seed)
    for _ in range(count):
        text = "".join(generator.choices(PIECES, k=generator.randint(1, 10)))
        if generator.random() < 0.4:  # A valid reply, with a scrap put into it.
            valid = generator.choice(VALID)
            at = generator.randrange(len(valid))
            text = valid[:at] + text[: generator.randint(1, 20)] + valid[at:]
        hole = generator.randrange(len(text))
        yield generator, text[:hole] + text[hole + generator.choice((0, 0, 1, 5)) :]


def test_any_text_gives_a_coherent_reading():
    for generator, text in texts(1, 3000):
        tools = generator.choice([TOOLS, ()])
        reading = read(text, tools, Labels(), truncated=generator.random() < 0.2)
        assert reading.action is None or reading.answer is None
        for found in (*reading.inventions, *explain(text, tools).findings):
            assert 0 <= found.span[0] <= found.span[1] <= len(text), text
        assert all(found.span[0] >= len(reading.kept) for found in reading.inventions), text


def test_the_cut_does_not_depend_on_the_chunks():
    cuts = 0
    for generator, text in [*texts(2, 1200), *((random.Random(0), c["completion"]) for c in CASES)]:
        stops = generator.choice([(), ("END", "\nQuestion:"), ("otter diet", "r d")])
        labels, new_question = generator.choice([(None, False), *[(Labels(), True)] * 3])
        expected = StopScanner(stops, labels, TOOLS, new_question=new_question).feed(text)
        scanner = StopScanner(stops, labels, TOOLS, new_question=new_question)
        position, cut, most = 0, None, generator.choice([1, 5, 400])
        while position < len(text) and cut is None:
            size = generator.randint(1, most)
            cut, position = scanner.feed(text[position : position + size]), position + size
            assert expected is None or scanner.settled <= expected, text
        assert cut == expected, text
        cuts += cut is not None
    assert cuts > 300


FOUND_BY_FUZZING = {
    "bold label before a bar": ("Action: n\n| **Observation** | 1", ()),
    "bar with no cell": ("Action: n\nObs** |", ()),
    "stop inside a line that is looked ahead": ("Act: 7\nObservation - 4\nFinal Answer", ("4",)),
    "unlabelled result between CR and LF": ("Act: h\r\nObservation Result:", ()),
}


@pytest.mark.parametrize(("text", "stops"), FOUND_BY_FUZZING.values(), ids=FOUND_BY_FUZZING)
def test_one_character_at_a_time_gives_the_same_cut(text, stops):
    scanner = StopScanner(stops, Labels(), TOOLS)
    cuts = [scanner.feed(character) for character in text]
    assert cuts[-1] == StopScanner(stops, Labels(), TOOLS).feed(text)


def test_the_start_of_a_label_before_the_label_is_no_input():
    text = f"{spellings.STEP}\nObserv\nObservation: fish"
    assert read(text, TOOLS, Labels()).action.input == "otter diet"


def test_a_literal_stop_holds_only_outside_reasoning():
    text = "<think>END</think> one END"
    assert StopScanner(["END"]).feed(text) == text.rindex("END")


@pytest.mark.parametrize("label", ["(", "a|b", "Action", " ", "观察", "x:", "{0}", "#", "İ"])
def test_any_label_and_tool_name_is_safe(label):
    for role in Labels.model_fields:
        text = f"Action: Search\n{label}: x\nAction Input: y\n{label}: z"
        assert explain(text, [label], Labels(**{role: label})).intent["type"]


@pytest.mark.parametrize(
    ("start", "unit"),
    [
        ("", " "),
        ("", "\n"),
        ("", "<think>"),
        ("", "Action: "),
        ("", "\n<think>\nObservation: x</think>"),
        ("", "Action: Search\nAction Input: x\nObservation: y\n"),
        ("", 'Action: Search\nAction Input: "x\nObservation: y\n'),
        ("", "so Final Answer: x\n"),
        ("Action: ", "[{("),
        ("Action: Search\nAction Input: ", "["),
        ("Action: Search\nAction Input: ", "the Observation: "),
        ("Action: Search\nAction Input: " + "x" * 400_000, "\nObservation: y"),
        ("Action: Search\nAction Input: a\nb\nc", "\n=> 1"),
        ('{"action": "Search"', ', "observation": 1'),
        ("Action: Search\nAction Input: x", " y <think>"),
        ("Final Answer: ", "```\nQuestion: "),
    ],
    ids=lambda text: text[:40],
)
def test_a_megabyte_is_read_and_scanned_without_stalling(start, unit):
    text = start + unit * ((1_000_000 - len(start)) // len(unit))
    began = time.process_time()
    read(text, TOOLS, Labels())
    scanner = StopScanner(["END"], Labels(), TOOLS)
    for position in range(0, len(text), 4096):
        scanner.feed(text[position : position + 4096])
    assert time.process_time() - began < 90  # Quadratic work would take many minutes.


@pytest.mark.parametrize(
    "text", ["x" * 200_000, "Action: " * 5000, "Action:" + " " * 40_000], ids=len
)
def test_langchain_is_spared_text_that_would_stall_it(text):
    assert "not given to LangChain's parser" in langchain.parse(text, "react").error
    assert "not given" in explain(text).langchain


def test_json_of_any_depth_is_safe():
    for depth in range(800, 1100):
        nested = "[" * depth + "]" * depth
        assert read(f'Action: {{"tool": "Search", "args": {nested}}}', TOOLS, Labels()).kept
