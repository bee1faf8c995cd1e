import random

import pytest

from agentkit.agent.provenance import trace
from agentkit.agent.records import Action, Invention, Run, Step
from agentkit.presets.schema import Preset
from agentkit.tools.base import ToolResult


def step(observation=None, invented=None, failed=False, edited=False):
    made_up = Invention(action=Action(tool="T", input=""), text=invented or "", span=(0, 0))
    return {
        "observation": observation,
        "tool_result": ToolResult(text=observation, failed=failed) if observation else None,
        "inventions": [made_up] if invented else [],
        "edited": ["observation"] if edited else [],
    }


def claims(answer, *steps, question="?", **variables):
    blank = {"prompt": "", "scratchpad": "", "stop_mode": "server"}
    steps = [Step(index=index, **blank, **fields) for index, fields in enumerate(steps)]
    run = Run(question=question, variables=variables, preset=Preset(), answer=answer, steps=steps)
    found = trace(run)
    assert all(answer[slice(*claim.span)] == claim.text for claim in found)
    return [(claim.text, claim.source, claim.step) for claim in found]


def test_each_source():
    steps = step("1956"), step("12", edited=True), step(invented="It is 99")
    assert claims("1,956, 12, 99, 7 and 8 in French", *steps, question="7?", language="French") == [
        ("1,956", "observation", 0),
        ("12", "edited", 1),
        ("99", "invented", 2),
        ("7", "question", None),
        ("8", "nowhere", None),
        ("French", "question", None),
    ]


def test_a_real_observation_wins_even_when_rounded():
    assert claims("3.14", step(invented="3.14"), step("3.14159")) == [("3.14", "observation", 1)]


def test_an_error_that_quotes_the_model_is_no_source():
    assert claims("25", step("Cannot read 25", "25", failed=True)) == [("25", "invented", 0)]


def test_part_of_a_number_is_no_match():
    assert claims("187", step("2518731")) == [("187", "nowhere", None)]


def test_names():
    seen = step("Ada King Lovelace met John Doe and Will Smith in London.")
    answer = "London is where Ada Lovelace's friend John Smith lived. Perhaps I know. The Thames."
    assert claims(answer, seen) == [
        ("London", "observation", 0),
        ("Ada Lovelace", "observation", 0),
        ("John Smith", "nowhere", None),
        ("Thames", "nowhere", None),
    ]


def test_case_counts_where_it_is_part_of_the_spelling():
    assert claims("niahCgnal", step("niahCgnaL", "niahCgnal")) == [("niahCgnal", "invented", 0)]


@pytest.mark.parametrize("answer", [None, "Yes.", "Water is wet. It flows.", "1. tea\n2. milk"])
def test_nothing_to_trace(answer):
    assert claims(answer, step("Water is wet")) == []


def test_any_answer_copied_from_an_observation_is_traced_to_it():
    rng = random.Random(6)
    pieces = ["Ann", "O'Neil", "J. ", "iPhone", "É", "12", "1,956", "-", ". ", " ", " ", "\n", "of"]
    for _ in range(500):
        text = "".join(rng.choices(pieces, k=10))
        assert {source for _, source, _ in claims(text, step(text))} <= {"observation"}
