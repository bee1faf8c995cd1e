"""The `client` stop: finding, while text streams in, where to cut it."""

from collections.abc import Sequence

from agentkit.agent.parsing.marks import Mark, grammar_for
from agentkit.agent.parsing.outline import Outline
from agentkit.presets.schema import Labels


class StopScanner:
    """Cuts at a literal stop string outside reasoning and, given `labels`, where a result begins.

    The cut is the first that can be known, so it does not depend on how the text is chunked.
    With `new_question`, it also cuts where a question follows the final answer.
    """

    def __init__(
        self,
        stops: Sequence[str] = (),
        labels: Labels | None = None,
        tool_names: Sequence[str] = (),
        *,
        new_question: bool = False,
    ) -> None:
        self._stops = [stop for stop in stops if stop]
        self._cuts_results, self._cuts_questions = labels is not None, new_question
        self._grammar = grammar_for(labels or Labels(), tuple(tool_names))
        self._outline = Outline(self._grammar)
        self._reach = max([self._grammar.longest, *map(len, self._stops)])
        self._window, self._offset = "", 0
        self._older: list[str] = []
        """The text between the last mark and the window."""
        self._marked = self._searched = self._reasoning_end = 0
        self._cut: int | None = None

    def feed(self, chunk: str) -> int | None:
        """The offset in the whole text at which to cut, once it is known."""
        if self._cut is None:
            self._cut = self._scan(chunk)
            self._slide()
        return self._cut

    @property
    def settled(self) -> int:
        """How much of the text so far no later cut can remove."""
        if self._cut is not None:
            return self._cut
        held = max(map(len, self._stops), default=1) - 1
        outline = self._outline
        if self._cuts_results and (outline.expects_result or not outline.current.mark.starts_line):
            held = self._reach
        elif self._cuts_questions and outline.answered:
            last_line = self._window.rfind("\n", -self._reach)
            held = max(held, 1 if last_line < 0 else len(self._window) - last_line + 1)
        return max(self._offset + len(self._window) - held, 0)

    def _scan(self, chunk: str) -> int | None:
        begin = max(self._marked - self._offset, len(self._window) - self._reach, 0)
        self._window += chunk
        if self._stops or self._cuts_results:
            for match in self._grammar.pattern.finditer(self._window, begin):
                mark = self._grammar.mark(match, self._offset)
                if mark is None:
                    continue
                cut = self._find_stop(self._offset + max(match.end(), match.end("bare")))
                if cut is not None or (cut := self._push(mark)) is not None:
                    return cut
        return self._find_stop(self._offset + len(self._window))

    def _push(self, mark: Mark) -> int | None:
        recent = self._window[max(self._marked - self._offset, 0) : mark.start - self._offset]
        gap, self._older, self._marked = "".join(self._older) + recent, [], mark.end
        if self._outline.current.role == "reasoning":
            self._reasoning_end = mark.end
        section = self._outline.push(gap, mark)
        if section is None or not self._cuts_results:
            return None
        new_question = section.role == "question" and self._outline.answered
        return mark.start if section.answers or (new_question and self._cuts_questions) else None

    def _find_stop(self, end: int) -> int | None:
        """The stop string that is complete first, in the text not yet searched up to `end`."""
        searched, self._searched = self._searched, max(self._searched, end)
        if self._outline.current.role == "reasoning":
            return None
        hits = []
        for stop in self._stops:
            begin = max(searched - len(stop) + 1, self._reasoning_end, self._offset)
            found = self._window.find(stop, begin - self._offset, end - self._offset)
            if found >= 0:
                hits.append((found + len(stop), found + self._offset))
        return min(hits)[1] if hits else None

    def _slide(self) -> None:
        # One character more than a mark can reach keeps `\A` from matching at the window's edge.
        excess = len(self._window) - self._reach - 1
        if excess > self._reach:
            self._older.append(self._window[max(self._marked - self._offset, 0) : excess])
            self._window, self._offset = self._window[excess:], self._offset + excess
