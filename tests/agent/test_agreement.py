import random

import pytest

from agentkit.agent.agreement import compare

AGREE = [
    ("1,956", "1956"),
    ("37593 * 67 = 2518731", "2518731"),
    ("**2,518,731**.", "2518731"),
    ("The product of 37593 and 67 is 2518731.", "Answer: 2518731"),
    ("3.14", "3.14159"),
    ("1498953", "1498952.5"),
    ("2.5 million", "2518731"),
    ("about 2,500,000", "2518731"),
    ("0.33333333333333333333", "0.333333333333"),
    ("He covered 180 miles", "180"),
    ("1956", "It was founded in 1956."),
    ("The reversed string is 'niahCgnaL'.", "niahCgnaL"),
    ("paris", "Paris"),
    ("Two  herons.", "Two herons"),
]
CONTRADICT = [
    ("The result is 25000011", "2518731"),
    ("37593 * 67 = 2,518,730", "2518731"),
    ("The product of 37593 and 67 is 25000011.", "2518731"),
    ("2500000", "2518731"),
    ("3.15", "3.14159"),
    ("3.4", "3"),
    ("-5", "5"),
    ("7 letters", "8"),
    ("11\nThat has 2 digits, I think", "12"),
    (str(10**50), str(10**50 + 1)),
    ("niahCgnal", "niahCgnaL"),
    ("enocepin", "enocenip"),
]
INCOMPARABLE = [
    ("", "4"),
    ("four", "4"),
    ("1.956", "1956"),
    ("1,956", "1.956"),
    ("50%", "0.5"),
    ("1/2", "0.5"),
    ("0.666", "0.666666666667"),
    ("37593 * 67", "2518731"),
    ("The square root of 144 is twelve", "12"),
    ("It is 12 squared", "144"),
    ("It is not 12", "12"),
    ("x = 2 or x = -2", "2"),
    ("2.5M", "2500000"),
    ("1:30", "1.5"),
    ("12", "Error: division by 0"),
    ("404", "Error 404"),
    ("America", "USA"),
    ("Brasil", "Brazil"),
    ("He was born in 1964", "Ronald Koeman (born 21 March 1963) is a manager."),
]


@pytest.mark.parametrize(
    ("invented", "real", "expected"),
    [
        *((*pair, "agrees") for pair in AGREE),
        *((*pair, "contradicts") for pair in CONTRADICT),
        *((*pair, "incomparable") for pair in INCOMPARABLE),
    ],
)
def test_compare(invented, real, expected):
    assert compare(invented, real) == expected


@pytest.mark.parametrize(
    ("whole", "real"),
    [
        ("37593 * 67 = 2,518,731", "2518731"),
        ("The result is 2518731", "2518731"),
        ("The result is 2.5 million", "2518731"),
        ("The result is 37593 * 67 = 2518731", "2518731"),
        ("niahCgnaL", "niahCgnaL"),
    ],
)
def test_no_beginning_of_a_true_result_contradicts(whole, real):
    for end in range(len(whole)):
        assert compare(whole[:end], real, cut_off=True) != "contradicts", whole[:end]


def test_a_finished_number_counts_although_the_rest_is_cut_off():
    assert compare("25000011\nSo the", "2518731", cut_off=True) == "contradicts"


def test_rounding_agrees_and_a_wrong_digit_does_not():
    rng = random.Random(3)
    for _ in range(500):
        value, places = rng.uniform(1000, 1e6), rng.randint(0, 2)
        assert compare(f"It is {value:,.{places}f}.", repr(value)) == "agrees"
        assert compare(f"It is {value + 2:.{places}f}.", repr(value)) == "contradicts"


def test_any_text_agrees_with_itself():
    rng = random.Random(4)
    for _ in range(2000):
        first, second = ("1" + "".join(rng.choices("019,. -e%=a\n", k=6)) for _ in range(2))
        assert compare(first, first) == "agrees"
        assert compare(first, second) in ("agrees", "contradicts", "incomparable")
