"""Whether an invented result says what the real one says. In doubt, they cannot be compared."""

import re
from collections import Counter
from decimal import Decimal

from agentkit.agent.numbers import EXACT, Number, distance, find_numbers, last_place, rounds_to
from agentkit.agent.records import Agreement

_WRAPPING = " \t\r\n\"'`*“”‘’«»"
_HEDGE = r"(?:about|approximately|approx\.?|around|roughly|nearly|[~≈])"
_STATES = r"(?:(?<![!<>])=|≈|:\s|\b(?:is|are|was|equals?|equal to|gives|returns?|returned|has)\b)"
_LEAD = re.compile(rf"(?:^|{_STATES})[\s\"'`*]*(?:{_HEDGE}\s*)?[$€£¥]?$", re.IGNORECASE)
_LEAD_CHARS = 60
_HEDGED = re.compile(rf"{_HEDGE}\s*[$€£¥]?$", re.IGNORECASE)
_UNIT = re.compile(r"[\"'`*]*(?: [^\W\d]+){0,2}")
_CHANGES_MEANING = re.compile(
    r"\b(?:not|never|more|less|than|times|plus|minus|and|or|if|squared|cubed|factorial|pi|π|"
    r"hundred|dozen|lakh|crore|\w+illion\w*|thirds?|quarters?|error|invalid|failed|[kmb]|bn)\b|n't",
    re.IGNORECASE,
)
_FLOAT_DIGITS = 10
"""A tool's fraction of this many digits was probably rounded itself."""


def compare(invented: str, real: str, *, cut_off: bool = False) -> Agreement:
    """`cut_off`: the completion ended inside `invented`, so more of it may have been coming."""
    said, truth = _bare(invented), _bare(real).removeprefix("Answer: ")
    if not said or not truth:
        return "incomparable"
    if said.split() == truth.split():
        return "agrees"
    if number := _only_number(truth):
        # An unfinished line may yet go on: with more digits, or with the rest of a sum.
        finished = not cut_off or "\n" in invented.lstrip()
        found = _against_number(said.partition("\n")[0] if cut_off else said, number)
        return found if finished or found == "agrees" else "incomparable"
    if truth.isalnum():
        return _against_word(said, truth, cut_off)
    if number := _only_number(said):
        values = [other.value for other in find_numbers(truth)]
        if values == [number.value] and not _CHANGES_MEANING.search(truth):
            return "agrees"
    return "incomparable"


def has_odd_case(word: str) -> bool:
    """Whether its capitals are part of its spelling, as in `LangChain`."""
    return word not in (word.lower(), word.upper(), word.capitalize())


def _bare(text: str) -> str:
    return text.strip(_WRAPPING).rstrip(f".{_WRAPPING}")


def _only_number(text: str) -> Number | None:
    numbers = find_numbers(text)
    return numbers[0] if numbers and numbers[0].text == text else None


def _against_number(said: str, real: Number) -> Agreement:
    numbers = find_numbers(said)
    if not numbers:
        return "incomparable"
    alone = said.partition("\n")[0].strip() == numbers[0].text
    claim = numbers[0] if alone else numbers[-1]
    before = said[max(0, claim.span[0] - _LEAD_CHARS) : claim.span[0]]
    after = "" if alone else said[claim.span[1] :]
    stated = _LEAD.search(before) and _UNIT.fullmatch(after)
    if _CHANGES_MEANING.search(after if stated and len(numbers) > 1 else before + " " + after):
        return "incomparable"
    if not stated:
        return "agrees" if [n.value for n in numbers] == [real.value] else "incomparable"
    if claim.value == real.value:
        return "agrees"
    value = EXACT.normalize(claim.value) if _HEDGED.search(before) else claim.value
    if rounds_to(real.value, value) or (_is_inexact(real.value) and rounds_to(value, real.value)):
        return "agrees"
    if any(number.value == real.value for number in numbers) or _might_match(value, claim, real):
        return "incomparable"
    return "contradicts"


def _might_match(value: Decimal, claim: Number, real: Number) -> bool:
    """Under another reading of the separators, or with digits dropped instead of rounded."""
    truncated = value.copy_abs() < real.value.copy_abs() and (
        distance(value, real.value) < last_place(value)
    )
    return (
        truncated
        or any(rounds_to(real.value, reading) for reading in claim.alternatives)
        or claim.value in real.alternatives
    )


def _is_inexact(value: Decimal) -> bool:
    return last_place(value) != 1 and len(value.as_tuple().digits) >= _FLOAT_DIGITS


def _against_word(said: str, real: str, cut_off: bool) -> Agreement:
    last = said.rsplit(maxsplit=1)[-1]
    before, word = said.removesuffix(last), _bare(last)
    if not word.isalnum() or not _LEAD.search(before[-_LEAD_CHARS:]):
        return "incomparable"
    if word == real:
        return "agrees"
    ours, theirs = word.casefold(), real.casefold()
    if ours == theirs:
        return "contradicts" if has_odd_case(real) else "agrees"
    if cut_off or ours in theirs or theirs in ours:
        return "incomparable"
    # Two words may name one thing. The same letters in another order are a garbled copy.
    shared = (Counter(ours) & Counter(theirs)).total()
    garbled = shared >= 0.75 * max(len(ours), len(theirs))
    return (
        "contradicts" if garbled and (has_odd_case(real) or not real.istitle()) else "incomparable"
    )
