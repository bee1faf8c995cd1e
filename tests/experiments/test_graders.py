import random

import pytest

from agentkit.agent.records import Action, Run, Step
from agentkit.errors import InputError
from agentkit.experiments.graders import check_expected, grade, token_f1
from agentkit.experiments.plan import Plan, cross
from agentkit.presets.schema import Preset

PRESET = Preset(tools=[{"use": "calculator"}])
QUESTION = "Hens lay 16 eggs. A cook uses 3 and then 4, and sells the rest at $2. What is earned?"


def plan(grader):
    return Plan(variants=cross([PRESET]), grader=grader)


def graded(answer, expected, grader="auto", question=QUESTION, **fields):
    run = Run(question=question, preset=PRESET, answer=answer, outcome="answered", **fields)
    return grade(plan(grader), run, expected)


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("37593 * 67 = 2518731", "2518731"),
        ("37593 times 67 is 2,518,731.", "2518731"),
        ("The total is $18.", "She sells 9 * 2 = <<9*2=18>>18.\n#### 18"),
        ("16 - 3 - 4 = 9 eggs, and 9 * 2 = 18 dollars", "18"),
        ("She earns $18 from the 16 eggs.", "18"),
        ("Of the 16 eggs, the number used first is 3.", "3"),
        ("18.000000000000004", "18"),
        ("18.0", "$18"),
        ("So 9 eggs x 2 dollars/egg = $18 a day", "18"),
        ("20 hens + 60 hens – 5 hens = 75 hens", "75"),
        ("2125", "#### 2,125"),
        ("3.3333333", "3.33"),
        ("2.5", "2,5"),
        ("50%", "0.5"),
        ("1/2", "0.5"),
        ("0.5", "1/2"),
        ("The chance is 3/6.", "1/2"),
        ("1/4 + 1/4 = 1/2", "0.50"),
        ("1/2 (50%)", "0.5"),
        ("It takes 1 1/2 hours", "1.5"),
        ("1½", "3/2"),
        (r"$-\frac{3}{4}$", "-0.75"),
        ("1/3", "0.333"),
        ("0.33", "1/3"),
        ("33 1/3%", "1/3"),
        ("She sells 1/2 of them and earns $18", "18"),
        ("8/3/2024", "8/3/2024"),
        ("It is -7 degrees", "-7"),
        ("Twenty-one eggs", "21"),
        ("Agent 007.", "007"),
        ("the twist!", "The Twist"),
        ("US", "U.S."),
        ("NYC", '["New York", "NYC"]'),
    ],
)
def test_the_default_accepts(answer, expected):
    assert graded(answer, expected)


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("17, 18 or 19", "18"),
        ("Either 18 or 16", "18"),
        ("between 18 and 20", "18"),
        ("18-20", "18"),
        ("It is not 18", "18"),
        ("18 * 2 = 36", "18"),
        ("9 * 2", "9"),
        ("36/2", "18"),
        ("1/2", "2"),
        ("-1/2", "0.5"),
        ("1 1/2", "0.5"),
        ("1/2 or 1/4", "0.5"),
        ("not 1/2", "0.5"),
        ("1/2 * 36 = 18", "0.5"),
        ("1/2/2024", "0.5"),
        ("1.1/2", "0.5"),
        ("1/0", "0"),
        ("1/3", "0.3"),
        ("0.3", "1/3"),
        ("0.13", "1/8"),
        ("The 3 eggs bring $7", "3"),
        ("x = 17 or x = 18", "18"),
        ("a = 17, b = 18", "18"),
        ("a = 17 and b = 18", "18"),
        ("It is 20 since 9 * 2 = 18", "18"),
        ("180", "18"),
        ("-18", "18"),
        ("18.4", "18"),
        ("2.54", "2.5"),
        ("123456789012345678", "123456789012345679"),
        ("2.5 million", "2518731"),
        ("2.125", "2,125"),
        ("7", "007"),
        ("C", "C++"),
        ("vitamin", "Vitamin A"),
        ("B", "A"),
        ("Paris or Rome", "Paris"),
        (None, "18"),
    ],
)
def test_the_default_refuses(answer, expected):
    assert not graded(answer, expected)


@pytest.mark.parametrize(
    ("grader", "expected", "right", "wrong"),
    [
        ("match", "3.5", "3.5.", "35"),
        ("contains", "no", "No, it is not.", "I know nothing"),
        ("contains", "東京", "首都は東京です", "大阪です"),
        ("number", "12", "12 boxes", "twelve or thirteen"),
        ("f1", "Matthew Ryan Kemp", "Matthew Kemp", "Matthew Smith"),
        ("regex", r"^\d{4}$", "1999", "in 1999"),
    ],
)
def test_the_other_graders(grader, expected, right, wrong):
    assert graded(right, expected, grader)
    assert not graded(wrong, expected, grader)


@pytest.mark.parametrize(
    ("question", "expected", "right", "wrong"),
    [
        ("What is 7 / 8?", "0.875", "7/8 is 0.875", "7/8"),
        ("Simplify 2/4.", "1/2", "2/4 is 1/2", "2/4"),
        ("Which is larger, 1/2 or 1/3?", "1/2", "1/2", "1/3"),
    ],
)
def test_the_questions_own_division_is_no_answer(question, expected, right, wrong):
    assert graded(right, expected, question=question)
    assert not graded(wrong, expected, question=question)


def test_token_f1():
    assert token_f1("the big red dog", "a red dog barks loudly") == pytest.approx(4 / 7)


def test_the_expected_tool():
    action = Action(tool="Calculator", input="1")
    steps = [Step(index=0, prompt="", scratchpad="", stop_mode="server", action=action)]
    assert graded("1", "calculator", "tool", steps=steps)
    assert not graded("1", "none", "tool", steps=steps)
    assert graded("1", "none", "tool")
    assert not graded("1", "Calculator", "tool")


@pytest.mark.parametrize(
    ("grader", "expected"),
    [("regex", "(a"), ("regex", "a{999999999}"), ("number", "Paris"), ("tool", "Serch")],
)
def test_an_expected_answer_that_cannot_be_met_is_refused(grader, expected):
    with pytest.raises(InputError):
        check_expected(plan(grader), expected)


def test_a_pattern_that_never_ends_is_given_up():
    assert not graded("a" * 60 + "!", "^(a|aa)+$", "regex")


def test_any_text_can_be_graded_and_matches_itself():
    pieces = [*"0179 .,-+*/½=%$#e\n", "or ", "the ", "twenty ", " million", "é", "९"]
    chance = random.Random(3)
    for _ in range(2000):
        answer, other = ("".join(chance.choices(pieces, k=chance.randint(1, 8))) for _ in "ab")
        assert graded(answer, other) in (True, False)
        assert graded(answer, answer.strip(), "match")


@pytest.mark.parametrize(
    "expected", ["['Lutetia', 'Paris']", '[ "Paris", 75 ]', """["l'Ile", 'Paris']"""]
)
def test_a_list_of_answers_in_any_usual_spelling(expected):
    assert graded("Paris", expected)
    assert not graded("Lyon", expected)


@pytest.mark.parametrize(
    ("answer", "right", "wrong"),
    [
        ("One hundred.", "100", "1"),
        ("two hundred and forty-five", "245", "2"),
        ("three hundred thousand and six eggs", "300006", "3"),
        ("one million two thousand", "1002000", "1000000"),
    ],
)
def test_large_numbers_in_words(answer, right, wrong):
    assert graded(answer, right)
    assert not graded(answer, wrong)
