"""Whether a run's answer is right, by every grader that needs no model."""

import ast
import json
import re
import unicodedata
from collections import Counter
from contextlib import suppress

from agentkit.agent.records import Run
from agentkit.errors import InputError
from agentkit.experiments.plan import Plan
from agentkit.experiments.stated_numbers import only_number, states

_PATTERN_SECONDS = 1
_ARTICLES = ("a", "an", "the")
_NO_TOOL = "none"
_QUOTED = r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')"""
_LIST_OF_TEXT = re.compile(rf"\[\s*{_QUOTED}(?:\s*,\s*(?:{_QUOTED}|-?[\d.]++))*+\s*\]")
_JOINS = re.compile(r"['’]|(?<!\d)\.|\.(?!\d)|(?<=\d),(?=\d{3}\b)")
_MINUS_OR_POINT = re.compile(r"((?<![\w-])-(?=\d)|(?<=\d)\.(?=\d)|(?<=\w)#)|[^\w\s]|_")


def accepted_answers(expected: str) -> list[str]:
    """What follows `#### `, or each item of a list of strings, or else the text itself."""
    # pandas writes a list into a CSV file as Python does.
    for read in (json.loads, ast.literal_eval) if _LIST_OF_TEXT.fullmatch(expected) else ():
        with suppress(ValueError, SyntaxError):
            return [str(item) for item in read(expected)]
    return [expected.rpartition("#### ")[2].strip()]


def words(text: str) -> list[str]:
    """Without case, punctuation and articles, but `-3.5`, `C++` and `vitamin A` stay whole."""
    plain = _JOINS.sub("", unicodedata.normalize("NFKC", text).casefold())
    found = _MINUS_OR_POINT.sub(_kept, plain).split() or text.split()
    return [word for word in found[:-1] if word not in _ARTICLES] + found[-1:]


def _kept(mark: re.Match[str]) -> str:
    """Symbols and the accents of scripts such as Devanagari carry meaning."""
    category = unicodedata.category(mark[0])
    return mark[0] if mark[1] or category[0] == "M" or category in ("Sm", "So") else " "


def token_f1(answer: str, expected: str) -> float:
    said, wanted = Counter(words(answer)), Counter(words(expected))
    return 2 * (said & wanted).total() / (said.total() + wanted.total() or 1)


def grade(plan: Plan, run: Run, expected: str) -> bool:
    if plan.grader == "tool":
        asked = {step.action.tool.casefold() for step in run.steps if step.action}
        if expected.casefold() == _NO_TOOL:
            return not asked and run.outcome == "answered"
        return any(name.casefold() in asked for name in accepted_answers(expected))
    if not run.answer:
        return False
    if plan.grader == "regex":
        return _found(expected, run.answer)
    return any(_right(plan, run.answer, one, run.question) for one in accepted_answers(expected))


def check_expected(plan: Plan, expected: str) -> None:
    """Raises InputError if no answer could ever be graded right against `expected`."""
    if plan.grader == "regex":
        _found(expected, "")
    elif plan.grader == "number" and not all(map(only_number, accepted_answers(expected))):
        raise InputError(f"{expected[:40]!r} is no number. Mend it, or use the grader auto.")
    elif plan.grader == "tool":
        names = {name.casefold() for v in plan.variants for name in v.preset.tool_names}
        if not {one.casefold() for one in accepted_answers(expected)} <= {*names, _NO_TOOL}:
            known = ", ".join(sorted({*names, _NO_TOOL}))
            raise InputError(f"{expected[:40]!r} is no variant's tool. Use one of: {known}.")


def _right(plan: Plan, answer: str, expected: str, question: str) -> bool:
    if plan.grader in ("auto", "number") and (number := only_number(expected)):
        return states(answer, number, question)
    if plan.grader == "f1":
        return token_f1(answer, expected) >= plan.min_f1
    if plan.grader == "contains":
        return _contains(" ".join(words(answer)), " ".join(words(expected)))
    return words(answer) == words(expected)


def _contains(text: str, part: str) -> bool:
    """As whole words, except in scripts that put no space between words."""
    unspaced = any(unicodedata.east_asian_width(letter) == "W" for letter in part)
    return part in text if unspaced else f" {part} " in f" {text} "


def _found(pattern: str, answer: str) -> bool:
    import regex  # Unlike `re`, it can give up on a pattern that would never finish.

    if re.search(r"\{\d{5}|\{\d*,\d{5}", pattern):
        raise InputError(f"{pattern[:40]!r} repeats something 10,000 times or more. Use + or *.")
    try:
        return regex.search(pattern, answer, timeout=_PATTERN_SECONDS) is not None
    except TimeoutError:
        return False
    except (regex.error, RecursionError) as error:
        raise InputError(f"{pattern[:40]!r} is no regular expression ({error}).") from None
