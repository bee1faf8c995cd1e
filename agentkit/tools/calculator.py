"""The `calculator` tool: reads arithmetic as models write it, and runs no code."""

import re
from collections import deque

from agentkit.errors import ToolError
from agentkit.tools import arithmetic
from agentkit.tools.arithmetic import CONSTANTS, FUNCTIONS, OPERATORS, Number, bounded
from agentkit.tools.base import ToolRequest

MAX_CHARS = 10_000
MAX_DEPTH = 100
_HINT = "Give one arithmetic expression, such as 12 * (3 + 4)."
_SIGNS = str.maketrans(
    {"×": "*", "·": "*", "÷": "/", "−": "-", "–": "-", "π": " pi ", "²": "^2", "³": "^3"}
    | {"[": "(", "]": ")", "$": "", "€": "", "£": ""}
)
_SYNONYMS = {
    "x": "*",
    "times": "*",
    "of": "*",
    "plus": "+",
    "minus": "-",
    "mod": "%",
    "divided by": "/",
    "multiplied by": "*",
    "**": "^",
}
_TOKEN = re.compile(
    r"""(?:[1-9]\d{0,2}(?:,\d{3})+(?!\d)(?:\.\d*)? | \d+(?:\.\d*)? | \.\d+) (?:e[+-]?\d+)?
    | divided\ by | multiplied\ by | log10 | log2 | [a-z_]+ | \*\* | // | \S""",
    re.VERBOSE,
)
_PERCENT_THEN_MINUS = re.compile(r"(?<=\d)%(?= +-|-[\d.]+%)")
"""As in 50% - 20%, whereas 7 % -3 is a remainder."""
_LIST_FUNCTIONS = ("min", "max", "pow", "gcd", "lcm")


def run(request: ToolRequest) -> str:
    return calculate(request.input)


def calculate(expression: str) -> str:
    if len(expression) > MAX_CHARS:
        raise ToolError(f"The expression is longer than {MAX_CHARS:,} characters.")
    text = expression.strip().strip("`'\"").rstrip("=? \t\r\n").lower().translate(_SIGNS)
    text = _PERCENT_THEN_MINUS.sub(" percent ", text)
    try:
        return arithmetic.show(_Reader(text.replace("math.", "")).read())
    except ZeroDivisionError:
        raise ToolError("Division by zero.") from None
    except OverflowError:
        raise ToolError(
            "A number is too large or too small to work out. "
            f"The limit is {arithmetic.MAX_DIGITS:,} digits."
        ) from None
    except ValueError:
        raise ToolError("The expression has no value among the real numbers.") from None


class _Reader:
    """Recursive descent that works out the value as it goes, with Python's precedence."""

    def __init__(self, text: str) -> None:
        self._tokens = deque(_SYNONYMS.get(token, token) for token in _TOKEN.findall(text))
        self._spaced_commas = ", " in text
        self._in_list = False
        self._depth = 0

    def read(self) -> Number:
        value = self._sum()
        self._expect("")
        return value

    def _sum(self) -> Number:
        value = self._product()
        while sign := self._take("+", "-"):
            value = bounded(OPERATORS[sign](value, self._product()))
        return value

    def _product(self) -> Number:
        value = self._signed()
        while (sign := self._take("*", "/", "//", "%")) or self._name_or_bracket():
            value = bounded(OPERATORS[sign or "*"](value, self._signed()))
        return value

    def _signed(self) -> Number:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise ToolError(f"The expression is nested more than {MAX_DEPTH} deep.")
        if sign := self._take("+", "-"):
            value = self._signed() if sign == "+" else -self._signed()
        else:
            value = self._suffixed()
            if self._take("^"):
                value = bounded(arithmetic.power(value, self._signed()))
        self._depth -= 1
        return value

    def _suffixed(self) -> Number:
        value = self._atom()
        if self._take("!"):
            value = bounded(arithmetic.factorial(value))
        # Before an operand, % is the remainder.
        no_operand = self._peek(1) in ("", ")", ",", "*", "/", "+")
        if self._peek() == "percent" or (self._peek() == "%" and no_operand):
            self._tokens.popleft()
            value = bounded(value / 100)
        return value

    def _atom(self) -> Number:
        token = self._peek()
        if self._take("("):
            value = self._sum()
            self._expect(")")
            return value
        if self._take(*CONSTANTS):
            return CONSTANTS[token]
        if token in FUNCTIONS:
            return self._call(self._tokens.popleft())
        if not token.lstrip(".")[:1].isdecimal():
            raise self._unexpected()
        self._tokens.popleft()
        if self._in_list and not self._spaced_commas and "," in token and ",0" not in token:
            # pow(2,100) has two arguments, whereas max(1,956, 20) and sqrt(1,956) hold 1956.
            token, rest = token.split(",", 1)
            self._tokens.extendleft((rest, ","))
        return arithmetic.literal(token.replace(",", ""))

    def _call(self, name: str) -> Number:
        self._expect("(")
        outer, self._in_list = self._in_list, name in _LIST_FUNCTIONS
        arguments = [self._sum()]
        while self._take(","):
            arguments.append(self._sum())
        self._expect(")")
        self._in_list = outer
        try:
            return bounded(FUNCTIONS[name](*arguments))
        except TypeError:
            raise ToolError(f"{name} does not take {len(arguments)} argument(s).") from None

    def _name_or_bracket(self) -> bool:
        """What may follow a value to multiply it, as in 2(3 + 4) and 2pi."""
        token = self._peek()
        return token in ("(", "pi") or token in FUNCTIONS

    def _peek(self, ahead: int = 0) -> str:
        return self._tokens[ahead] if ahead < len(self._tokens) else ""

    def _take(self, *wanted: str) -> str:
        return self._tokens.popleft() if self._tokens and self._tokens[0] in wanted else ""

    def _expect(self, token: str) -> None:
        if self._peek() != token:
            raise self._unexpected()
        self._take(token)

    def _unexpected(self) -> ToolError:
        if not self._tokens:
            return ToolError(f"The expression is incomplete. {_HINT}")
        return ToolError(f'The calculator cannot read "{self._peek()[:30]}" here. {_HINT}')
