import random
from decimal import Decimal

import pytest

from agentkit.agent.numbers import find_numbers, rounds_to


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("It is 1,956.", ["1956"]),
        ("1,234.5 or 1.234,5 or 1'234.5", ["1234.5"] * 3),
        ("2 518 731, 2.518.731, 25,18,731", ["2518731"] * 3),
        ("-5, −5, -$5", ["-5"] * 3),
        ("5-3 and 4 - 2", ["5", "3", "4", "2"]),
        ("-1,2,3", ["-1", "2", "3"]),
        ("3,14 and .5", ["3.14", "0.5"]),
        ("1.5e3, 1.5 × 10^3, 1.5 thousand", ["1500"] * 3),
        ("H2O, R2D2, v1.2, 1.2.3 and item_4", []),
        ("结果是２５, 5kg, 3rd", ["25", "5", "3"]),
        ("in 1956 100 came", ["1956", "100"]),
    ],
)
def test_values(text, values):
    assert [number.value for number in find_numbers(text)] == [Decimal(v) for v in values]


def test_other_readings_are_kept():
    assert [n.alternatives for n in find_numbers("1,956; 50%; 12")] == [
        (Decimal("1.956"),),
        (Decimal("0.5"),),
        (),
    ]


def test_rounding_is_exact_on_long_numbers():
    assert rounds_to(Decimal("3.14159"), Decimal("3.14"))
    assert not rounds_to(Decimal(10**60 + 1), Decimal(10**60))
    assert not rounds_to(Decimal("0.4"), Decimal(0))


def test_written_integers_are_read_back():
    rng = random.Random(1)
    for _ in range(500):
        value = rng.randint(-(10 ** rng.randint(1, 40)), 10 ** rng.randint(1, 40))
        [number] = find_numbers(f"It is {value:{rng.choice([',', '_', ''])}}.")
        assert number.value == value


def test_spans_fit_any_text():
    rng = random.Random(2)
    for _ in range(5000):
        text = "".join(rng.choices([*"0123,.. -e%_'$x٣²", "000", " million"], k=14))
        end = 0
        for number in find_numbers(text):
            assert number.span[0] >= end
            assert text[slice(*number.span)] == number.text
            end = number.span[1]


@pytest.mark.parametrize(("piece", "count"), [("9", 1), ("1.", 0), ("1,", 50_000), ("111 ", 1)])
def test_long_input(piece, count):
    assert len(find_numbers(piece * 50_000)) == count
