"""A label and the text under it, gathered as it arrives."""

import re
from dataclasses import dataclass, field

from agentkit.agent.parsing.calls import Call
from agentkit.agent.parsing.marks import Mark
from agentkit.agent.parsing.values import FENCE

_EMPHASIS = re.compile(r"[*_`]{1,3}$")
_OPENER = re.compile(r'[\s*]*+("""|```|")')
_TAIL_CHARS = 40


@dataclass(slots=True)
class Section:
    role: str
    """A field of `Labels`, or `reasoning`, or `aside` for text that has no part in the format."""
    mark: Mark
    pieces: list[str] = field(default_factory=list)
    tail: str = ""
    """The last few characters, without trailing space."""
    awaited: str = ""
    """The quote or fence that the text opened with, until it closes."""
    quotes: int = 0
    has_fence: bool = False
    has_colon: bool = False
    quoting: bool = False
    """An answer that has gone on to show the format, so that all its labels are content."""
    call: Call | None = None
    """An action's."""
    input: "Section | None" = None
    """An action's."""
    answers: "Section | None" = None
    """An observation's: the action whose result it claims to be."""

    def add(self, text: str) -> None:
        self.pieces.append(text)
        stripped = text.rstrip()
        if not stripped or (not self.tail and not stripped.strip("* ")):
            return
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
    def end(self) -> int:
        return self.mark.end + sum(map(len, self.pieces))

    @property
    def is_complete_action(self) -> bool:
        return self.call is not None and (self.input is not None or self.call.input is not None)

    def body(self, limit: int | None = None) -> tuple[str, int]:
        """The text up to offset `limit`, without the label's markup, and where it starts."""
        raw = "".join(self.pieces)
        return strip_markup(
            self.mark, raw if limit is None else raw[: max(0, limit - self.mark.end)]
        )


def strip_markup(mark: Mark, raw: str) -> tuple[str, int]:
    """`raw` is the text that follows `mark`."""
    start = mark.end
    if mark.role == "call":
        raw, start = mark.word + raw, start - len(mark.word)
    elif mark.text.strip() != f"{mark.word}:":
        before, _, after = mark.text.partition(mark.word)
        emphasis = _EMPHASIS.search(before)
        closer = emphasis[0] if emphasis else "]" if before.endswith("[") else ""
        if closer and closer not in after and closer != FENCE:
            line, newline, rest = raw.partition("\n")
            if raw.startswith(closer):
                raw, start = raw[len(closer) :], start + len(closer)
            elif line.rstrip().endswith(closer):
                raw = line.rstrip().removesuffix(closer) + newline + rest
        if not after.endswith(":") and raw.startswith(":"):
            raw, start = raw[1:], start + 1
    text = raw.lstrip()
    return text.rstrip(), start + len(raw) - len(text)
