"""Finding all that looks like a label. Whether it acts as one is for the outline to say.

A match has a bounded length and is settled by its last character, so a stream and a whole text
give the same marks.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from agentkit.agent.parsing import vocabulary
from agentkit.presets.schema import Labels

Source = Literal["label", "english", "synonym", "translation"]

_DECOR = r"""(?:<b>|<strong>)?+(?:[^\w\n"'“‘:：<{]|_){0,40}+"""
_NUMBER = r"(?:[ _]?\#?\d{1,3}(?:\.\d{1,2})?|\[\d{1,3}\])?"
_RESULT_LEAD = r"""
    (?:step[ ]?\d{1,3}(?::|[ ]?[-–—.])?|user:|system:|expected|simulated|assumed|hypothetical|final)
    [ *]{1,5}
"""
_MARK = r"""
    (?P<line>\A|\r?\n|(?<=think>)|(?<=thinking>)){decor}(?:\d{{1,3}}[.)]{decor})?
      (?: (?P<blob>\{{\s{{0,40}}"(?:action|tool|name|thought)"[ ]?:)
        | (?P<call>(?:{tools})[(\[])
        | (?:{lead}(?={result}))?(?P<word>{words}){number}(?P<input>[ ]input{number})?
          (?: (?P<loose>[\]】=—]|(?:\*\*|__)[ ]|[*_]{{0,3}}[ ]{{0,3}}(?=\r?\n)
                      |[ ](?:[-–—=→]|[-=]>)[ ])
            | (?:[ ]?\([^()\n:：<]{{0,40}}\)|[ ](?:from|of)[ ][\w ]{{1,40}})?{colon} ) )
  | (?:[ \t]|\\n|(?<=[.!?。\d)]))\*{{0,3}}+(?P<inline>{own}){number}(?P<input2>[ ]input)?{colon}
  | (?P<tag_line>(?:\A|\r?\n)[ \t]{{0,40}})?
      <\|?(?P<closing>/)?(?P<tag>[a-z][a-z_ -]{{1,29}}?)(?:[ ]\w{{1,20}}=[^<>\n:：]{{0,80}})?\|?>
"""
_COLON = r"(?:</b>|</strong>|[*_`]{0,3})[ \t\xa0\u202f]{0,3}[:：]"
_LONGEST_DRESSING = 230
_MARKUP = re.compile(r"[#*`\[【]|_(?!\d)")
_SEPARATORS = re.compile(r"[\W_]+")


@dataclass(slots=True)
class Mark:
    role: str
    """A field of `Labels`, or `reasoning`, `reasoning_end`, `tag_end` or `call`."""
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

    @property
    def span(self) -> tuple[int, int]:
        return self.end - len(self.text.lstrip()), self.end


def squash(name: str) -> str:
    """A name without its letter case, spaces and punctuation."""
    return _SEPARATORS.sub("", name).casefold()


def _any_of(words: Iterable[str]) -> str:
    """One branch for each first letter, since `re` tries every branch in turn."""
    endings: dict[str, list[str]] = {}
    for word in sorted({word.lower() for word in words if word}, key=lambda w: (-len(w), w)):
        endings.setdefault(word[0], []).append(re.escape(word[1:]).replace(r"\ ", r"[ _-]?"))
    return "|".join(f"{re.escape(first)}(?:{'|'.join(rest)})" for first, rest in endings.items())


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
        self.longest = _LONGEST_DRESSING + max(map(len, words))
        pattern = _MARK.format(
            decor=_DECOR,
            number=_NUMBER,
            lead=_RESULT_LEAD,
            result=_any_of([self.labels["observation"]]),
            colon=_COLON,
            words=_any_of(words),
            own=_any_of((*self.labels.values(), "input", "result", "output")),
            tools=_any_of((*tool_names, "Finish")),
        )
        self.pattern = re.compile(pattern, re.VERBOSE | re.IGNORECASE)

    def mark(self, match: re.Match[str], offset: int = 0) -> Mark | None:
        """`offset` is where the searched text begins in the completion."""
        start, end, text = match.start() + offset, match.end() + offset, match[0]
        word = match["word"] or match["inline"]
        if word is None:
            if match["tag"]:
                return self._tag(match, start, end)
            return Mark("call", start, end, text, match["blob"] or match["call"], "synonym")
        meaning = self._own.get(word) or self._meanings.get(squash(word))
        if meaning is None:
            return None
        role, source = meaning
        if role == "action" and (match["input"] or match["input2"]):
            role = "action_input"
        exact = word in self._own
        # With no colon and no markup, only the result's own label is more than a word.
        marked = _MARKUP.search(text.replace(word, "", 1)) and not text.endswith("=")
        unmarked = match["loose"] is not None and not marked
        if unmarked and not (exact and role == "observation"):
            return None
        return Mark(role, start, end, text, word, source, match["word"] is not None, exact)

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
