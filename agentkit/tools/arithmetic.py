"""The calculator's numbers: exact fractions wherever possible, and never too large to handle."""

import math
import operator
from collections.abc import Callable
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any

Number = Fraction | float
"""A float is a value that has been rounded, such as the square root of 2."""

MAX_DIGITS = 4000
SIGNIFICANT_DIGITS = 15
_EXACT_DECIMALS = 30
_TOO_LARGE = 10**MAX_DIGITS
_LARGEST_FACTORIAL = 1500


def bounded(value: Number | int) -> Number:
    if isinstance(value, float):
        if not math.isfinite(value):
            raise OverflowError
        return value
    if max(abs(value.numerator), value.denominator) < _TOO_LARGE:
        return Fraction(value)
    return _approximate(value)


def literal(text: str) -> Number:
    digits, _, exponent = text.partition("e")
    if len(text) > MAX_DIGITS or abs(int(exponent or 0)) > MAX_DIGITS:
        raise OverflowError
    return bounded(Fraction(digits) * Fraction(10) ** int(exponent or 0))


def power(base: Number, exponent: Number) -> Number:
    if isinstance(base, Fraction) and isinstance(exponent, Fraction) and exponent.denominator == 1:
        # The size is judged first, so that 9**9**9 is never begun.
        size = math.log10(max(abs(base.numerator), base.denominator))
        if abs(exponent) * Fraction(size) <= MAX_DIGITS:
            return base**exponent.numerator
    # In floats, a large exponent would magnify the rounding of the base into the digits shown.
    context = Context(prec=50, traps=[])
    result = float(
        context.power(*(context.divide(*n.as_integer_ratio()) for n in (base, exponent)))
    )
    if math.isnan(result):
        raise ValueError
    if base and not result:
        raise OverflowError
    return result


def factorial(value: Number) -> int:
    if value > _LARGEST_FACTORIAL:
        raise OverflowError
    return math.factorial(_whole(value))


def show(value: Number) -> str:
    if isinstance(value, float):
        return f"{value + 0.0:.{SIGNIFICANT_DIGITS}g}"  # Adding zero turns -0.0 into 0.0.
    if value.denominator == 1:
        return str(value.numerator)
    top, bottom = Decimal(value.numerator), Decimal(value.denominator)
    whole_digits = len(str(abs(int(value))))
    if 10**_EXACT_DECIMALS % value.denominator == 0:
        return f"{Context(prec=whole_digits + _EXACT_DECIMALS).divide(top, bottom):f}"
    # A rounded quotient keeps every digit before the point.
    quotient = Context(prec=max(SIGNIFICANT_DIGITS, whole_digits + 6)).divide(top, bottom)
    return f"{quotient:g}"


def _approximate(value: Fraction | int) -> float:
    if not (rounded := float(value)):
        raise OverflowError
    return rounded


def _whole(value: Number) -> int:
    if value != int(value):
        raise ValueError
    return int(value)


def _sqrt(value: Number) -> Number:
    if isinstance(value, Fraction):
        root = Fraction(math.isqrt(value.numerator), math.isqrt(value.denominator))
        if root * root == value:
            return root
    return math.sqrt(value)


def _round(value: Number, places: Number = Fraction(0)) -> Number:
    """Halves go away from zero, as on paper."""
    if abs(_whole(places)) > MAX_DIGITS:
        raise OverflowError
    scale = Fraction(10) ** _whole(places)
    size = math.floor(abs(Fraction(value)) * scale + Fraction(1, 2)) / scale
    return _as_exact_as(value, size if value >= 0 else -size)


def _as_exact_as(source: Number, result: Fraction) -> Number:
    return float(result) if isinstance(source, float) else result


OPERATORS: dict[str, Callable[[Any, Any], Number]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
}
CONSTANTS = {"pi": math.pi, "e": math.e}
FUNCTIONS: dict[str, Callable[..., Number | int]] = {
    "abs": abs,
    "round": _round,
    "floor": math.floor,
    "ceil": math.ceil,
    "min": lambda *values: min(values),
    "max": lambda *values: max(values),
    "sqrt": _sqrt,
    "cbrt": math.cbrt,
    "pow": power,
    "exp": math.exp,
    "ln": math.log,
    "log": math.log,
    "log2": math.log2,
    "log10": math.log10,
    "sin": math.sin,
    "cos": math.cos,
    "tan": math.tan,
    "asin": math.asin,
    "acos": math.acos,
    "atan": math.atan,
    "radians": math.radians,
    "degrees": math.degrees,
    "factorial": factorial,
    "gcd": lambda a, b: math.gcd(_whole(a), _whole(b)),
    "lcm": lambda a, b: math.lcm(_whole(a), _whole(b)),
}
