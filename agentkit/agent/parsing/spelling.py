"""Flaws that show in the labels themselves: misspelled, quoted, or cut off part-way."""

import re

from agentkit.agent.parsing.marks import Grammar, Mark
from agentkit.agent.parsing.reading import Flaw, Span
from agentkit.agent.parsing.sections import Section

_MARKDOWN = re.compile(r"[*#`>•]|^\s*(?:[-+_]|\d+[.)])")
_DIGITS = re.compile(r" ?\d+")


def find_leak(text: str, grammar: Grammar) -> Flaw | None:
    """A last line that is all or the start of a stop string, with nothing after it."""
    stripped = text.rstrip()
    before, newline, line = stripped.rpartition("\n")
    word = line.lstrip(" \t*#")
    if not (newline and word):
        return None
    for role in ("observation", "question"):
        label = grammar.labels[role]
        if not (f"{label}:".startswith(word) or word == f"{label}："):
            continue
        whole = len(word) >= len(label)
        # `O` may be the input itself, or the last of a list of letters.
        above = before.rstrip()
        listed = len(word) == len(above) - above.rfind("\n") - 1 == 1
        if not whole and (above.endswith(":") or listed):
            return None
        span = len(before.removesuffix("\r")), len(stripped)
        return Flaw("stop-included" if whole else "partial-stop-leak", span)
    return None


def label_flaw(mark: Mark, grammar: Grammar) -> str | None:
    """The kind of flaw in how an action's, an input's or an answer's label is written."""
    if mark.role == "call":
        return None
    written, label = mark.text.strip(), grammar.labels[mark.role]
    if written == f"{label}:" or _DIGITS.sub("", written) == f"{label}:":
        return None
    if mark.source == "translation":
        return "non-english-keywords"
    if written.endswith("："):
        return "full-width-colon" if label.isascii() else None
    if mark.source == "synonym" and mark.role == "action_input":
        return "missing-action-input"
    if not mark.tagged and _MARKDOWN.search(written):
        return "markdown-keywords"
    return "keyword-spelling"


def quoted_keywords(text: str, span: Span, move: Section, grammar: Grammar) -> list[Flaw]:
    """Labels that are only mentioned, where a parser that searches for them would trip."""
    start = max(move.mark.end, span[0])
    roles = ("final_answer", "action_input") if move.role == "final_answer" else ("final_answer",)
    for role in roles:
        label = f"{grammar.labels[role]}:"
        if (found := text.find(label, start if move.role == "final_answer" else 0, span[1])) >= 0:
            return [Flaw("keywords-in-content", (found, found + len(label)))]
    return []


def has_result_label(text: str, grammar: Grammar) -> bool:
    return any(mark.role == "observation" and mark.exact for mark in grammar.marks(text))
