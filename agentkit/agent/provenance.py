"""Where each number and name in a run's answer came from."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import reduce
from itertools import pairwise
from operator import and_
from typing import Literal

from agentkit.agent.agreement import has_odd_case
from agentkit.agent.numbers import Number, find_numbers, rounds_to
from agentkit.agent.records import Run

Source = Literal["observation", "edited", "question", "invented", "nowhere"]

_WORD = re.compile(r"(?<!\w)[^\W\d_]\w*")
_NAME_GAPS = (" ", "-", "'", "’")
_SENTENCE_GAP = re.compile(r"[.!?:\n\"“]")
_LIST_MARKER = re.compile(r"^[ \t]*(\d\d?)[.)] +\S", re.MULTILINE)
_OPENERS = """a about according actually after all also although an and answer any approximately
as at because before both but by currently did do does done during each error every false finally
for from he hello her here hi his how however i if in is it its later let maybe most my neither no
none not nothing now of ok okay on once only or our overall please result she since so some sorry
sure thanks that the their then there therefore these they this those though thus to today true
unfortunately unknown using was we well what when where which while who why with yes yesterday
you your"""
_ORDINARY = frozenset(_OPENERS.split())


@dataclass(frozen=True, slots=True)
class Claim:
    text: str
    span: tuple[int, int]
    """In the answer."""
    kind: Literal["number", "name"]
    source: Source
    """`edited` is an observation that a person wrote; `question` includes the variables."""
    step: int | None = None
    """The index of the step whose observation, real or invented, holds it."""


@dataclass(frozen=True, slots=True)
class _Text:
    text: str
    source: Source
    step: int | None = None


_NOWHERE = _Text("", "nowhere")


def trace(run: Run) -> list[Claim]:
    """In the order of the answer, and never overlapping."""
    if not run.answer:
        return []
    texts = _texts(run)
    claims = [*_number_claims(run.answer, texts), *_name_claims(run, run.answer, texts)]
    kept: list[Claim] = []
    for claim in sorted(claims, key=lambda claim: claim.span):
        if not kept or claim.span[0] >= kept[-1].span[1]:
            kept.append(claim)
    return kept


def _texts(run: Run) -> list[_Text]:
    """Best source first. An error message is none: it only quotes the model back."""
    real, edited, invented = [], [], []
    for step in run.steps:
        if "observation" in step.edited:
            edited.append(_Text(step.observation or "", "edited", step.index))
        elif step.tool_result and not step.tool_result.failed:
            real.append(_Text(step.observation or "", "observation", step.index))
        invented += [_Text(made_up.text, "invented", step.index) for made_up in step.inventions]
    given = [run.question, *{**run.preset.variables, **run.variables}.values()]
    return [*real, *edited, _Text("\n".join(given), "question"), *invented]


class _Values:
    """The numbers in some texts, each with the first text that holds it."""

    def __init__(self, texts: list[_Text]) -> None:
        self._first: dict[Decimal, _Text] = {}
        for text in texts:
            for number in find_numbers(text.text):
                self._first.setdefault(number.value, text)
        self._sorted = sorted(self._first)

    def find(self, number: Number) -> _Text | None:
        for value in (number.value, *number.alternatives):
            if value in self._first:
                return self._first[value]
        place = bisect_left(self._sorted, number.value)
        nearest = self._sorted[max(0, place - 1) : place + 1]
        return next((self._first[v] for v in nearest if rounds_to(v, number.value)), None)


def _number_claims(answer: str, texts: list[_Text]) -> Iterator[Claim]:
    given = _Values([text for text in texts if text.source != "invented"])
    invented = _Values([text for text in texts if text.source == "invented"])
    markers = {match.start(1) for match in _LIST_MARKER.finditer(answer)}
    for number in find_numbers(answer):
        if len(markers) < 2 or number.span[0] not in markers:
            found = given.find(number) or invented.find(number) or _NOWHERE
            yield Claim(number.text, number.span, "number", found.source, found.step)


def _name_claims(run: Run, answer: str, texts: list[_Text]) -> Iterator[Claim]:
    holders = _holders(texts)
    proper = {word for text in (answer, *(t.text for t in texts)) for word in _proper_words(text)}
    own_terms = {*run.preset.tool_names, *dict(run.preset.labels).values()}
    for words, opens_sentence in _capitalised_runs(answer):
        if opens_sentence and not _is_name_at_start(words, proper):
            words = words[1:]
        if not words:
            continue
        span = words[0].start(), words[-1].end()
        name = answer[span[0] : span[1]]
        if len(name) > 1 and name not in own_terms:
            keys = [word[0] if has_odd_case(word[0]) else word[0].casefold() for word in words]
            parts = list(pairwise(keys)) or [(keys[0], "")]
            held = reduce(and_, (holders.get(part, 0) for part in parts))
            found = texts[(held & -held).bit_length() - 1] if held else _NOWHERE
            yield Claim(name, span, "name", found.source, found.step)


def _holders(texts: list[_Text]) -> dict[tuple[str, str], int]:
    """For each word, and each pair of near neighbours, one bit for every text that holds it."""
    holders: dict[tuple[str, str], int] = {}
    for position, text in enumerate(texts):
        words = [{word, word.casefold()} for word in _WORD.findall(text.text)]
        for index, spellings in enumerate(words):
            # A middle name may stand between the two, or the surname may come first.
            near = {""}.union(*words[max(0, index - 1) : index + 3])
            for pair in ((word, other) for word in spellings for other in near):
                holders[pair] = holders.get(pair, 0) | 1 << position
    return holders


def _capitalised_runs(text: str) -> Iterator[tuple[list[re.Match[str]], bool]]:
    """Each run of words with capitals, and whether it opens a sentence."""
    words: list[re.Match[str]] = []
    opens, position = True, 0
    for word in _WORD.finditer(text):
        gap, first, position = text[position : word.start()], position == 0, word.end()
        capital = word[0] != word[0].lower() and word[0] != "I"
        after_initial = bool(words) and len(words[-1][0]) == 1 and gap in (".", ". ")
        if words and not (capital and (gap in _NAME_GAPS or after_initial)):
            yield words, opens
            words = []
        if capital:
            opens = opens if words else first or bool(_SENTENCE_GAP.search(gap))
            words.append(word)
    if words:
        yield words, opens


def _proper_words(text: str) -> Iterator[str]:
    """Words that have a capital where grammar does not ask for one."""
    if _WORD.fullmatch(alone := text.strip(" \n.")):
        yield alone
    for words, opens_sentence in _capitalised_runs(text):
        yield from (word[0] for word in words[opens_sentence:])


def _is_name_at_start(words: list[re.Match[str]], proper: set[str]) -> bool:
    word = words[0][0]
    if word.casefold() in _ORDINARY:
        return False
    return len(words) > 1 or word in proper or not word.istitle()
