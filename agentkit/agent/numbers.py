"""Finding the numbers in a text, with their exact values."""

import re
from dataclasses import dataclass
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context, Decimal

EXACT = Context(prec=MAX_PREC, Emax=MAX_EMAX, Emin=MIN_EMIN)
"""For sums and differences that round nothing."""

_SCALES = {"thousand": 3, "million": 6, "billion": 9, "trillion": 12}
_SPACES = " \u00a0\u2009\u202f"
_GROUP_MARKS = f"{_SPACES}'’_"
_NUMBER = re.compile(
    rf"""
    (?P<minus>(?<![A-Za-z\d)\]%-])[-−–][$€£¥]?)?
    (?<![A-Za-z\d])(?<![A-Za-z\d]_)(?<!\d[.,](?=\d))
    (?P<digits>
        \d{{1,3}}(?:[{_GROUP_MARKS}]\d{{3}}(?!\d))++(?:[.,]\d++)?
      | \d++(?:[.,]\d++)*+
      | (?<![\w.])\.\d++
    )
    (?:(?:e|[ ]?[×x*][ ]?10(?:\^|\*\*))(?P<power>[-+−]?\d{{1,4}})(?!\d))?
    (?:[ ](?P<scale>{"|".join(_SCALES)})\b|(?P<percent>[ ]?%|[ ]per[ ]?cent\b))?
    """,
    re.VERBOSE | re.IGNORECASE,
)
_POINT_DECIMAL = re.compile(
    r"(?:\d*|(?!0)\d{1,3}(?:,\d{3})+|\d\d?(?:,\d\d)+,\d{3})(?:\.\d+)?"  # The last is 12,34,567.
)
_COMMA_DECIMAL = re.compile(r"(?:\d+|(?!0)\d{1,3}(?:\.\d{3})+)(?:,\d+)?")
_LIST_ITEM = re.compile(r"[^,]+")


@dataclass(frozen=True, slots=True)
class Number:
    text: str
    span: tuple[int, int]
    value: Decimal
    """The usual reading in English. Its exponent is the place of the last digit written."""
    alternatives: tuple[Decimal, ...] = ()
    """What else it could mean: 1.956 for `1,956`, 0.5 for `50%`."""


def find_numbers(text: str) -> list[Number]:
    """In order. Digits inside a word (`H2O`) or a version (`1.2.3`) are no number."""
    found = []
    for match in _NUMBER.finditer(text):
        if readings := _readings(match):
            found.append(Number(match[0], match.span(), readings[0], tuple(readings[1:])))
            continue
        for item in _LIST_ITEM.finditer(text, match.start("digits"), match.end("digits")):
            if item[0].count(".") < 2:
                start = match.start() if item.start() == match.start("digits") else item.start()
                value = Decimal(item[0] if start == item.start() else f"-{item[0]}")
                found.append(Number(text[start : item.end()], (start, item.end()), value))
    return found


def last_place(value: Decimal) -> Decimal:
    """One unit in the last digit written: 0.01 for 3.14, and 100000 for `2.5 million`."""
    return Decimal(f"1e{value.as_tuple().exponent}")


def distance(first: Decimal, second: Decimal) -> Decimal:
    return EXACT.subtract(first, second).copy_abs()


def rounds_to(exact: Decimal, written: Decimal) -> bool:
    """Whether `written` is `exact`, to the digits that it shows. Only zero rounds to zero."""
    if not written:
        return not exact
    return EXACT.multiply(distance(exact, written), 2) <= last_place(written)


def _readings(match: re.Match[str]) -> list[Decimal]:
    digits = re.sub(f"[{_GROUP_MARKS}]", "", match["digits"])
    spellings = []
    if _POINT_DECIMAL.fullmatch(digits):
        spellings.append(digits.replace(",", ""))
    if _COMMA_DECIMAL.fullmatch(digits):
        spellings.append(digits.replace(".", "").replace(",", "."))
    if " " in match["digits"]:
        # A plain space may as well stand between two numbers.
        spellings += [part for part in match["digits"].split(" ") if part.isdecimal()]
    sign = "-" if match["minus"] else ""
    power = int((match["power"] or "0").replace("−", "-"))
    power += _SCALES.get((match["scale"] or "").casefold(), 0)
    powers = (power, power - 2) if match["percent"] else (power,)
    return list(dict.fromkeys(Decimal(f"{sign}{s}e{p}") for p in powers for s in spellings))
