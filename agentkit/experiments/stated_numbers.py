"""Which number a sentence gives as its answer, apart from its working and the question's own."""

import re
import unicodedata
from collections.abc import Container
from decimal import Context, Decimal
from itertools import pairwise

from agentkit.agent.numbers import Number, distance, find_numbers, last_place, rounds_to

_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: value for value, word in enumerate(_UNITS.split())} | {
    word: 20 + 10 * place for place, word in enumerate(_TENS.split())
}
_SCALES = {"hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9}
_SMALL = rf"(?:(?:{_TENS.replace(' ', '|')})[- ])?(?:{'|'.join(_WORDS)})\b"
_SCALED = rf"(?:[- ](?:{'|'.join(_SCALES)})\b){{1,2}}(?:(?: and)?[- ]{_SMALL})?"
_IN_WORDS = re.compile(rf"\b{_SMALL}(?:{_SCALED}){{0,8}}", re.I)
_OPERATOR = re.compile(
    r"[\s)$€£]*(?:[-+*/x×÷·^−]|\*\*|plus|minus|times|(?:multiplied|divided) by)[\s($€£]*", re.I
)
_EQUALS = re.compile(r"(?!.*\b(?:and|but)\s+\w\s*=)[^.,;:\n]{0,100}[=≈][\s$€£]*")
_UNIT_AND_OPERATOR = re.compile(r"[^.,;:\n]{0,100}(?:[-–−+*/×÷(]|\bx)[\s($€£]*")
_GIVES = re.compile(r"(?:[=≈:]|\b(?:is|are|was|equals?|equal to|gives|makes)\b)[^\d.]{0,20}$", re.I)
_RIVAL = re.compile(r"\b(?:or|maybe|perhaps|possibly)\b|^\s*(?:,|to|[-–])\s*[$€£]?$", re.I)
_DENIED = re.compile(r"(?:\bnot|n't|\b(?:more|less|fewer|greater) than|[<>≠])[\s$€£]*$", re.I)
_FRACTION = re.compile(
    r"(?<![\w/])(?<!\d[.,])(?P<minus>(?<![)%])[-−])?(?:(?P<whole>[1-9]\d{0,14}) )?"
    r"(?P<above>[1-9]\d{0,14})/(?P<below>[1-9]\d{0,14})(?![\w/]|[.,]\d)(?P<percent> ?%)?"
)
_FRACTION_SIGN = re.compile(r"(?P<whole>\d ?)?(?P<sign>[¼-¾⅐-⅞])")
_LATEX_FRACTION = re.compile(r"(?P<whole>\d ?)?\\[dt]?frac\{(?P<above>\d+)\}\{(?P<below>\d+)\}")
_DIVISION = re.compile(r"(?<![\d.])(\d++) ?(?:[/÷]|(?:divided )?by) ?(?=(\d+))")
_QUOTIENTS = Context(prec=60)
"""Enough digits for any of these fractions that ends at all."""
_NEAR = 40
_FLOAT_NOISE = Decimal("1e-12")


def only_number(text: str) -> Number | None:
    """The number that `text` is, give or take a currency sign and a full stop."""
    bare = _plain_fractions(text).strip().removesuffix(".").strip("$€£¥ ")
    numbers = _with_fractions(bare)
    return numbers[0] if numbers and numbers[0].text == bare else None


def states(answer: str, expected: Number, question: str = "") -> bool:
    """Whether `answer` gives the expected number, and no other that could be its answer."""
    answer, question = _plain_fractions(answer), _plain_fractions(question)
    if not re.search(r"\d", answer):
        answer = _IN_WORDS.sub(_in_digits, answer)
    if _gives(answer, find_numbers(answer), expected, question):
        return True
    # That took `1/2` for a step of the working, and it may be the answer itself.
    if "/" not in answer:
        return False
    # To repeat the question's own division is not to answer it.
    asked = {"/".join(pair) for pair in _DIVISION.findall(question)} - {expected.text}
    return _gives(answer, _with_fractions(answer, asked), expected, question)


def _gives(answer: str, numbers: list[Number], expected: Number, question: str) -> bool:
    claims = _claims(answer, numbers, question)
    return bool(claims) and all(
        _equal(claim, expected) and not _DENIED.search(_before(answer, claim)) for claim in claims
    )


def _plain_fractions(text: str) -> str:
    """With `½` and LaTeX's fractions written as `1/2`."""

    def whole(found: re.Match[str]) -> str:
        return f"{found['whole'][0]} " if found["whole"] else ""

    def sign(found: re.Match[str]) -> str:
        return whole(found) + unicodedata.normalize("NFKC", found["sign"]).replace("\u2044", "/")

    text = _FRACTION_SIGN.sub(sign, text)
    return _LATEX_FRACTION.sub(lambda f: f"{whole(f)}{f['above']}/{f['below']}", text)


def _with_fractions(text: str, divisions: Container[str] = ()) -> list[Number]:
    """The numbers, with `3/4` or `1 1/2` as one. `36/2` and `divisions` are still to be done."""
    fractions = []

    def take(found: re.Match[str]) -> str:
        above, below = int(found["above"]), int(found["below"])
        if above % below == 0 or found[0] in divisions:
            return found[0]
        above += int(found["whole"] or 0) * below
        value = _QUOTIENTS.divide(-above if found["minus"] else above, below)
        share = (_QUOTIENTS.scaleb(value, -2),) if found["percent"] else ()
        fractions.append(Number(found[0], found.span(), value, share))
        return " " * len(found[0])

    others = find_numbers(_FRACTION.sub(take, text))
    return sorted([*fractions, *others], key=lambda number: number.span)


def _in_digits(words: re.Match[str]) -> str:
    total = group = 0
    for word in re.split("[- ]", words[0].casefold()):
        if word == "hundred":
            group *= 100
        elif word in _SCALES:
            total, group = total + group * _SCALES[word], 0
        else:
            group += _WORDS.get(word, 0)
    return str(total + group)


def _before(text: str, number: Number) -> str:
    return text[max(number.span[0] - _NEAR, 0) : number.span[0]]


def _claims(text: str, numbers: list[Number], question: str) -> list[Number]:
    operands, rivals = set[Number](), set[Number]()
    for left, right in reversed(list(pairwise(numbers))):
        gap = text[left.span[1] : right.span[0]]
        # In `16 -3`, the minus went with the number. A bare `18-20` is a range.
        if _OPERATOR.fullmatch(gap + "-" * right.text.startswith("-")) or _OPERATOR.fullmatch(gap):
            operands |= {left, right}
        elif len(gap) <= _NEAR and _RIVAL.search(gap):
            rivals |= {left, right}
        elif _EQUALS.fullmatch(gap) or (right in operands and _UNIT_AND_OPERATOR.fullmatch(gap)):
            operands.add(left)  # As in `20 sheep + 60 sheep = 80 sheep`.
    last_use = {number.value: number.span for number in numbers if number in operands}
    results = [n for n in numbers if n in rivals or last_use.get(n.value, (-1, -1)) < n.span]
    fractions = _with_fractions(question) if "/" in question else []
    given = {number.value for number in (*find_numbers(question), *fractions)}
    if new := [n for n in results if n.value not in given]:
        return [*new, *(rivals if rivals.intersection(new) else ())]
    # The answer is also in the question, so only the wording can single it out.
    stated = [n for n in results if _GIVES.search(_before(text, n))]
    return [*stated, *(rivals if rivals.intersection(stated) else ())] or results


def _equal(claim: Number, expected: Number) -> bool:
    if re.fullmatch(r"0\d+", expected.text):
        return claim.text == expected.text  # A code, such as 007.
    wanted = [expected.value, *(expected.alternatives if "%" in expected.text else ())]
    found = [claim.value, *(claim.alternatives if "%" in claim.text else ())]
    return any(_same(value, target) for value in found for target in wanted)


def _same(value: Decimal, target: Decimal) -> bool:
    if last_place(value) >= 1:
        return value == target
    if last_place(target) <= Decimal("0.01") and last_place(value) < last_place(target):
        return rounds_to(value, target)
    if _digits(target) == _QUOTIENTS.prec and _digits(value) > 1:  # 0.33 for 1/3, which never ends.
        return last_place(value) <= Decimal("0.01") and rounds_to(target, value)
    return distance(value, target) <= min(abs(target) * _FLOAT_NOISE, Decimal("1e-6"))


def _digits(value: Decimal) -> int:
    return len(value.as_tuple().digits)
