import operator
import random
from fractions import Fraction

import pytest

from agentkit.errors import ToolError
from agentkit.tools.calculator import calculate

RESULTS = {
    "37593 * 67": "2518731",
    "123456789012345678901 * 1000003": str(123456789012345678901 * 1000003),
    "0.1+0.2": "0.3",
    "1/3": "0.333333333333333",
    "1/3*3": "1",
    "1/2**20": "0.00000095367431640625",
    "10**20/3": "33333333333333333333.333333",
    "$1,956.50 x 2 =": "3913",
    "3×4÷8 = ?": "1.5",
    "12x12": "144",
    "`2^3^2`": "512",
    '"-2**2"': "-4",
    "2**-2": "0.25",
    "29^0.23": "2.16945946249156",
    "sqrt(2)^2": "2",
    "math.sqrt(10**60)": str(10**30),
    "sqrt(1,024)": "32",
    "pow(2,100)": str(2**100),
    "max(1,956, 20)": "1956",
    "min(5,100,200)": "5",
    "round(2.5)": "3",
    "round(1,956.456, 2)": "1956.46",
    "round(pi, 2)": "3.14",
    "log(8, 2)": "3",
    "25% of 300": "75",
    "17 % 5": "2",
    "-7 // 2": "-4",
    "2(3 + 4)": "14",
    "5! minus 007": "113",
    "1.5e3": "1500",
    "1.0001**100000": "22015.4560485522",
}


@pytest.mark.parametrize(("expression", "result"), RESULTS.items())
def test_reads_what_models_write(expression, result):
    assert calculate(expression) == result


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("9**9**9", "too large"),
        ("0.5**9**9", "too small"),
        ("1e999999999", "too large"),
        ("99999!", "too large"),
        ("round(1, 10**9)", "too large"),
        ("*".join(["10**3999"] * 500), "too large"),
        ("(" * 5000, "nested"),
        ("-" * 5000 + "1", "nested"),
        ("1+" * 6000, "longer"),
        ("1/0", "zero"),
        ("(-8)^0.5", "real numbers"),
        ("sqrt(1, 2)", "argument"),
        ("", "incomplete"),
        ("1,5 + 2", '","'),
        ("12 34", '"34"'),
        ("2 + 2\nObservation: 5", '"observation"'),
        ("__import__('os')", "cannot read"),
    ],
    ids=lambda value: value[:20],
)
def test_refuses_with_the_reason(expression, message):
    with pytest.raises(ToolError, match=message):
        calculate(expression)


def generated(rng, depth):
    if not depth:
        whole, cents = rng.randrange(1, 10 ** rng.randint(1, 25)), rng.randrange(100)
        text = rng.choice(["{}.{:02}", "${:,}.{:02}"]).format(whole, cents)
        return text, whole + Fraction(cents, 100)
    (left, a), (right, b) = generated(rng, depth - 1), generated(rng, rng.randrange(depth))
    signs = {"+": operator.add, "−": operator.sub, "*": operator.mul, "x": operator.mul}
    sign = rng.choice(list(signs))
    return f"({left}{rng.choice(['', ' '])}{sign} {right})", signs[sign](a, b)


def test_generated_expressions_are_exact():
    rng = random.Random(1)
    for _ in range(500):
        text, value = generated(rng, 3)
        assert Fraction(calculate(text)) == value, text


def test_any_text_gives_a_number_or_a_tool_error():
    rng = random.Random(2)
    pieces = [*"0129.,e+-*/^%!() ²٣①", "1,000", "**", "sqrt(", "round(", "max(", "log(", "pi"]
    answered = 0
    for _ in range(20_000):
        try:
            Fraction(calculate("".join(rng.choices(pieces, k=rng.randint(1, 8)))))
            answered += 1
        except ToolError:
            continue
    assert answered > 500


def test_a_percentage_before_a_minus_is_no_remainder():
    expected = {"50% - 20%": "0.3", "50%-20%": "0.3", "200 * 15% - 4": "26", "7 % -3": "-2"}
    assert {expression: calculate(expression) for expression in expected} == expected
