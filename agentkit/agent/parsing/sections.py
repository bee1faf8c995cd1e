"""A label and the text under it, gathered as it arrives."""

import re
from dataclasses import dataclass, field

from agentkit.agent.parsing.calls import Call
from agentkit.agent.parsing.marks import Mark
from agentkit.agent.parsing.patterns import HTML_TAGS
from agentkit.agent.parsing.values import FENCE, leading_value

_EMPHASIS = re.compile(r"[*_`]{1,3}$")
_OPENER = re.compile(r'[\s*]*+("""|```|")')
_CODE = re.compile(r"[=;]|\w\(|\b(?:import|SELECT) ")
_HTML_CLOSERS = re.compile(rf"(?:</{HTML_TAGS}>){{1,2}}")
_NUMBER = re.compile(r"(?<= )[\d.]+$")
_CLOSERS = {"[": "]", "(": ")", "{": "}"}
_LINE_CLOSERS = {"{": r"\\", "<!--": "-->"} | {
    f"<{tag}>": f"</{tag}>" for tag in ("p", "li", "b", "strong")
}
"""What ends the line, by what stood before the label. The first is LaTeX's line break."""
_TAIL_CHARS = 40


@dataclass(slots=True)
class Section:
    role: str
    """A field of `Labels`, or `reasoning`, or `aside` for text that has no part in the format."""
    mark: Mark
    pieces: list[str] = field(default_factory=list)
    tail: str = ""
    """The last few characters, without trailing space."""
    opener: str = ""
    """The first character."""
    awaited: str = ""
    """The quote or fence that the text opened with, until it closes."""
    quotes: int = 0
    depth: int = 0
    """How many brackets are open."""
    multiline: bool = False
    is_code: bool = False
    has_fence: bool = False
    has_colon: bool = False
    quoting: bool = False
    """An answer that has gone on to show the format, so that all its labels are content."""
    lacks_input: bool = False
    """An action that was read, and found unfinished, where a result might have begun."""
    call: Call | None = None
    """An action's."""
    input: "Section | None" = None
    """An action's."""
    answers: "Section | None" = None
    """An observation's: the action whose result it claims to be."""

    def __post_init__(self) -> None:
        if self.mark.role == "call":
            self.opener, self.depth = self.mark.word[0], 1

    def add(self, text: str) -> None:
        self.pieces.append(text)
        stripped = text.rstrip()
        if not stripped or (not self.tail and not stripped.strip("* ")):
            return
        self.opener = self.opener or stripped.lstrip("* \t\r\n")[:1]
        self.multiline = self.multiline or "\n" in (stripped if self.tail else stripped.lstrip())
        self.is_code = self.is_code or bool(_CODE.search(text))
        self.depth += sum(text.count(left) - text.count(right) for left, right in _CLOSERS.items())
        if not self.tail and (opener := _OPENER.match(text)):
            self.awaited, text = opener[1], text[opener.end() :]
            self.quotes += opener[1].count('"')
        if self.awaited and self.awaited in text.replace('\\"', ""):
            self.awaited = ""
        self.tail = stripped[-_TAIL_CHARS:]
        self.quotes += text.count('"') - text.count('\\"')
        self.has_fence = self.has_fence or FENCE in stripped
        self.has_colon = self.has_colon or ":" in text

    @property
    def last_word(self) -> str:
        return self.tail.rpartition(" ")[2]

    @property
    def end(self) -> int:
        return self.mark.end + sum(map(len, self.pieces))

    @property
    def is_complete_action(self) -> bool:
        return self.call is not None and (self.input is not None or self.call.input is not None)

    def body(self) -> tuple[str, int]:
        """The text without the label's markup, and where it starts."""
        return strip_markup(self.mark, "".join(self.pieces))


def strip_markup(mark: Mark, raw: str) -> tuple[str, int]:
    """`raw` is the text that follows `mark`."""
    start = mark.end
    if mark.role == "call":
        raw, start = mark.word + raw, start - len(mark.word)
    elif mark.form == "bare":
        rest = raw.lstrip().removeprefix(mark.word)
        raw, start = rest, start + len(raw) - len(rest)
    elif mark.role == "observation" and not raw.strip() and (number := _NUMBER.search(mark.text)):
        raw, start = number[0], mark.start + number.start()  # `Observation 4`, and nothing more.
    elif mark.form == "key":
        raw = leading_value(raw)
    elif mark.text.strip() != f"{mark.word}:":
        skipped, raw = _without_closers(mark, raw)
        start += skipped
    text = raw.lstrip()
    return text.rstrip(), start + len(raw) - len(text)


def _without_closers(mark: Mark, raw: str) -> tuple[int, str]:
    """Takes off what closes the markup that the label opened, and says how much came off first."""
    before, _, after = mark.text.partition(mark.word)
    emphasis = _EMPHASIS.search(before)
    closer = emphasis[0] if emphasis else _CLOSERS.get(before[-1:], "")
    closer = "" if closer in after or closer == FENCE else closer
    whole_line, newline, rest = raw.partition("\n")
    line = whole_line
    if "<" in before and (tags := _HTML_CLOSERS.match(line)):
        line = line[tags.end() :]
    if closer and line.lstrip().startswith(closer):
        line, closer = line.lstrip().removeprefix(closer), ""
    if not after.endswith(":"):
        line = line.removeprefix(":")
    if "|" in before:
        line = line.lstrip(" |")
    skipped = len(whole_line) - len(line)
    if "|" in before and line.rstrip().endswith("|"):
        return skipped, line.rstrip().removesuffix("|")
    for ending in (*(end for start, end in _LINE_CLOSERS.items() if start in before), closer):
        if ending and line.rstrip().endswith(ending):
            line = line.rstrip().removesuffix(ending)
    return skipped, line + newline + rest
