"""Which number a sentence gives as its answer, apart from its working and the question's own."""

import re
from decimal import Decimal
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
_NEAR = 40
_FLOAT_NOISE = Decimal("1e-12")


def only_number(text: str) -> Number | None:
    """The number that `text` is, give or take a currency sign and a full stop."""
    bare = text.strip().removesuffix(".").strip("$€£¥ ")
    numbers = find_numbers(bare)
    return numbers[0] if numbers and numbers[0].text == bare else None


def states(answer: str, expected: Number, question: str = "") -> bool:
    """Whether `answer` gives the expected number, and no other that could be its answer."""
    if not re.search(r"\d", answer):
        answer = _IN_WORDS.sub(_in_digits, answer)
    claims = _claims(answer, find_numbers(answer), question)
    return bool(claims) and all(
        _equal(claim, expected) and not _DENIED.search(_before(answer, claim)) for claim in claims
    )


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
    given = {number.value for number in find_numbers(question)}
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
    return distance(value, target) <= min(abs(target) * _FLOAT_NOISE, Decimal("1e-6"))
