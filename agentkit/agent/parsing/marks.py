"""Finding all that looks like a label. Whether it acts as one is for the outline to say."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from agentkit.agent.parsing import vocabulary
from agentkit.agent.parsing.patterns import LONGEST_DRESSING, mark_pattern
from agentkit.presets.schema import Labels

Source = Literal["label", "english", "synonym", "translation", "token"]
Form = Literal["plain", "key", "cell", "apart", "bare"]

_MARKUP = re.compile(r"[#*`\[【{]|</h|---|===|_(?!\d)")
_SEPARATORS = re.compile(r"[\W_]+")
_TOKEN_ROLES = {token: role for role, tokens in vocabulary.TOKENS.items() for token in tokens}


@dataclass(slots=True)
class Mark:
    role: str
    """A field of `Labels`, or `reasoning`, `reasoning_end`, `tag_end`, `aside` or `call`."""
    start: int
    """The line break before it is included."""
    end: int
    text: str
    word: str = ""
    source: Source = "label"
    starts_line: bool = True
    exact: bool = False
    """Spelled as the preset spells it, whatever is around it."""
    tagged: bool = False
    form: Form = "plain"
    """A JSON `key`, a table `cell`, set `apart` in mid-line as by a bracket, or `bare`: the empty
    place before a line that reads like a result."""
    unclosed: bool = False
    """Reasoning that is known never to end."""

    @property
    def span(self) -> tuple[int, int]:
        return self.end - len(self.text.lstrip()), self.end


def squash(name: str) -> str:
    """A name without its letter case, spaces and punctuation."""
    return _SEPARATORS.sub("", name).casefold()


class Grammar:
    """The spellings of one preset's labels and tools."""

    def __init__(self, labels: Labels, tool_names: tuple[str, ...]) -> None:
        self.tool_names = tool_names
        self.tools = {squash(name): name for name in reversed(tool_names) if squash(name)}
        self.labels = {role: label.strip().rstrip(":：") or label for role, label in labels}
        results = [
            f"{article}{name}{noun} {word}"
            for name in tool_names
            for article in ("", "the ")
            for noun in ("", " tool")
            for word in vocabulary.RESULT_WORDS
        ]
        tables: tuple[tuple[Source, dict[str, tuple[str, ...]]], ...] = (
            ("synonym", {"observation": tuple(results)}),
            ("synonym", vocabulary.SYNONYMS),
            ("translation", vocabulary.TRANSLATIONS),
            ("english", {role: (label,) for role, label in Labels()}),
            ("label", {role: (label,) for role, label in self.labels.items()}),
        )
        words = {
            word: (role, source)
            for source, table in tables
            for role, spellings in table.items()
            for word in spellings
        }
        self._meanings = {squash(word) or word: meaning for word, meaning in words.items()}
        self._own = {label: (role, words[label][1]) for role, label in self.labels.items()}
        self.longest = LONGEST_DRESSING + max(map(len, words))
        roles = {word: role for word, (role, _) in words.items()}
        self.pattern = mark_pattern(roles, self.labels, tool_names)

    def marks(self, text: str) -> list[Mark]:
        """Of a whole text, whose end also ends its last line."""
        marks = [mark for match in self.pattern.finditer(f"{text}\n") if (mark := self.mark(match))]
        for mark in reversed(marks):
            if mark.role == "reasoning_end":
                break
            mark.unclosed = mark.role == "reasoning"
        return marks

    def mark(self, match: re.Match[str], offset: int = 0) -> Mark | None:
        """`offset` is where the searched text begins in the completion."""
        start, end, text = match.start() + offset, match.end() + offset, match[0]
        if match["bare"]:
            word = match["label"] or match["arrow"] or match["arrow2"] or match["speaker"] or ""
            kind: Source = "label" if match["sure"] else "synonym"
            return Mark("observation", start, start, "", word, kind, form="bare")
        if token := match["token"]:
            starts_line = match["token_line"] is not None
            return Mark(
                _TOKEN_ROLES[token], start, end, text, token, "token", starts_line, tagged=True
            )
        if match["tag"]:
            return self._tag(match, start, end)
        if call := match["blob"] or match["call"]:
            return Mark("call", start, end, text, call, "synonym")
        return self._label(match, start, end)

    def _label(self, match: re.Match[str], start: int, end: int) -> Mark | None:
        text, word = match[0], match["word"] or match["inline"] or match["key"] or match["apart"]
        meaning = self._own.get(word) or self._meanings.get(squash(word))
        if meaning is None:
            return None
        role, source = meaning
        if role == "action" and (match["input"] or match["input2"]):
            role = "action_input"
        exact = word in self._own
        # With no colon and no markup, only the result's own label is more than a word.
        marked = _MARKUP.search(text.replace(word, "", 1)) and match["loose"] != "="
        unmarked = match["loose"] is not None and not marked
        if unmarked and not (exact and role == "observation"):
            return None
        form: Form = "key" if match["key"] else "apart" if match["apart"] else "plain"
        after_bar = "|" in text.partition(word)[0]
        if match["cell"] or match["cell2"] or (match["loose"] and after_bar):
            if source == "synonym" or not after_bar:
                return None
            form = "cell"
        starts_line = bool(match["word"] or match["key_line"])
        return Mark(role, start, end, text, word, source, starts_line, exact, form=form)

    def _tag(self, match: re.Match[str], start: int, end: int) -> Mark | None:
        name = squash(match["tag"])
        role, source = self._meanings.get(name, ("", "label"))
        if name in vocabulary.REASONING_TAGS:
            role = "reasoning_end" if match["closing"] else "reasoning"
        elif not role:
            return None
        elif match["closing"]:
            role = "tag_end"
        starts_line = match["tag_line"] is not None
        return Mark(role, start, end, match[0], match["tag"], source, starts_line, tagged=True)


@lru_cache(maxsize=128)
def grammar_for(labels: Labels, tool_names: tuple[str, ...]) -> Grammar:
    return Grammar(labels, tool_names)
