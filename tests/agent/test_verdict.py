import random
from typing import get_args

import pytest

from agentkit.agent.agreement import compare
from agentkit.agent.loop import run_agent
from agentkit.agent.records import Failure, Outcome, Parent, Run
from agentkit.agent.setup import build_agent
from agentkit.agent.verdict import Verdict, variant_names, verdict
from agentkit.errors import FailureKind
from agentkit.presets.schema import Preset
from tests.support.model_server import error, in_turn

BASE = Preset.from_data({"model": "openai:stand-in", "tools": [{"use": "calculator"}]})


def run(real=None, **changes):
    done = list(run_agent(build_agent(BASE.changed(changes)), "What is 37593 * 67?"))[-1].run
    for invention in done.inventions if real else ():
        invention.real, invention.agreement = real, compare(invention.text, real)
    return done


@pytest.mark.parametrize(
    ("real", "ending"),
    [
        ("2518731", "; the calculator says 2518731."),
        ("25000011", ", which happens to match what the calculator says."),
        (None, ", not yet checked against the calculator."),
        ("Error: no", ", which cannot be compared with what the calculator says."),
    ],
)
def test_an_invention(server, real, ending):
    found = verdict([run(stop=["\nQuestion:"]), run(real, stop_mode="off")])
    assert found == Verdict(f"Without the stop token the model invented 25000011{ending}", "caught")


def test_a_failure_beside_an_invention_is_told_too(server):
    invented = run("2518731", stop_mode="off")
    server.script = in_turn(error(401, "No."))
    assert verdict([run(), invented]).text.endswith("2518731; “With stop” failed on its key.")
    assert verdict([run(), run()]) == Verdict("Both variants failed on their key.", "bad")


def test_an_invention_that_slipped_through(server):
    server.stop = "ignore"
    found = verdict([run()])
    assert found.text.startswith("The run answered 2518731; the model ")
    assert found.text.endswith("after the server ignored the stop token, and that was discarded.")


def test_a_server_is_not_blamed_for_a_stop_that_could_not_match(server):
    assert "ignored" not in verdict([run(observation_stop=["\nResult:"])]).text


def test_answers(server):
    both = verdict([run(), run(stop_mode="client")])
    assert both == Verdict("Both variants answered 2518731.", "good")
    server.script = in_turn("Final Answer: " + "very " * 500 + "big")
    guessed = verdict([run()])
    assert guessed.text.endswith("big” with no result from a tool.")
    assert (guessed.tone, len(guessed.text) < 130) == ("neutral", True)


def ended(outcome, answer=None, **changes):
    return Run(question="?", preset=BASE.changed(changes), outcome=outcome, answer=answer)


def test_a_rerun_is_named_as_its_column_is():
    first, second = ended("answered", "1"), ended("answered", "2")
    second.parent = Parent(run_id=first.id, step=1)
    said = verdict([first, second]).text
    assert said.startswith("“Original” answered 1 ")
    assert "; “Rerun from step 2” answered 2 " in said


@pytest.mark.parametrize(
    ("answer", "quoted"),
    [
        (
            "Seventeen travellers crossed the mountains before midwinter",
            "Seventeen travellers…before midwinter",
        ),
        ("ab" * 30, "ab" * 10 + "…b" + "ab" * 9),
    ],
)
def test_a_long_answer_is_cut_between_words_where_it_has_any(answer, quoted):
    assert f"“{quoted}”" in verdict([ended("answered", answer)]).text


def test_the_note_on_a_capped_result_is_not_quoted(server):
    capped = run(stop_mode="off")
    (invention,) = capped.inventions
    server.script = in_turn("Action: Calculator\nAction Input: 9 ** 40", "Final Answer: big")
    invention.real = run(tools=[{"use": "calculator", "max_chars": 20}]).steps[0].observation
    assert "[cut" in invention.real
    for invention.agreement in ("contradicts", "incomparable"):
        assert "characters" not in verdict([capped]).text
    assert verdict([ended("answered", invention.real)]).text.count("…”") == 1


def test_four_variants_are_summed_up_and_not_listed():
    def told(*runs):
        return verdict([ended(*each, name=f"v{n}") for n, each in enumerate(runs)]).text

    answers = [("answered", str(number)) for number in range(4)]
    assert told(*answers) == "All 4 variants answered, in different ways."
    assert told(*answers[:2], ("limit",), ("cancelled",)) == "2 of the 4 variants answered."
    assert told(*[("cancelled",)] * 3, ("error",)) == "3 variants were stopped; “v3” failed."
    assert told(("fabricated",), ("fabricated",), ("error",), ("limit",)).endswith(
        "result; 3 other variants failed too."
    )


def test_any_mix_of_outcomes_is_one_short_line():
    rng = random.Random(5)
    for _ in range(300):
        runs = [
            Run(
                question="?",
                preset=BASE.changed({"stop_mode": rng.choice(["server", "client", "off"])}),
                outcome=rng.choice(get_args(Outcome)),
                answer=rng.choice([None, "", "a\nb", "9" * 999]),
                failure=Failure(kind=rng.choice(get_args(FailureKind)), message="m"),
            )
            for _ in range(rng.randint(1, 4))
        ]
        text = verdict(runs).text
        assert text.endswith(".") and "\n" not in text and len(text) < 180


@pytest.mark.parametrize(
    ("changes", "names"),
    [
        ([{}], ["With stop"]),
        (
            [{}, {"stop_mode": "client"}, {"stop_mode": "off"}],
            ["With stop", "Client stop", "No stop"],
        ),
        ([{"model": "a"}, {"model": "b"}], ["a", "b"]),
        ([{"name": "old"}, {"name": "new", "prefix": "x"}], ["old", "new"]),
        ([{"name": "a"}, {"name": "b", "stop_mode": "off"}], ["a · With stop", "b · No stop"]),
        ([{}, {"parser": "langchain"}], ["Tolerant parser", "LangChain's parser"]),
        ([{}, {"dialect": "native"}], ["MRKL", "Tool calling"]),
        ([{}, {"sampling": {"temperature": 0.7}}], ["Temperature 0", "Temperature 0.7"]),
        ([{}, {"prefix": "x"}], ["Original", "Other prefix"]),
        (
            [{}, {"prefix": "x"}, {"prefix": "y"}],
            ["Original", "Other prefix (1)", "Other prefix (2)"],
        ),
        ([{}, {}], ["With stop (1)", "With stop (2)"]),
    ],
)
def test_variant_names(changes, names):
    assert variant_names([BASE.changed(change) for change in changes]) == names
