"""The parser that reads what the model plainly meant. It never raises, and takes linear time."""

import re
from collections.abc import Sequence
from itertools import pairwise

from agentkit.agent.parsing import spelling
from agentkit.agent.parsing.marks import Grammar, Mark, grammar_for
from agentkit.agent.parsing.outline import Outline, is_tentative
from agentkit.agent.parsing.reading import Flaw, Reading, Span
from agentkit.agent.parsing.sections import Section, strip_markup
from agentkit.agent.parsing.values import FENCE, read_input
from agentkit.agent.records import Action, Invention
from agentkit.presets.schema import Labels

_ENDS_AN_ANSWER = ("question", "thought", "observation", "final_answer")
_SHORTEST_STUB = 3
_DOTS = re.compile(r"\n(?:\.\.\.|…|-{3,})\Z")


def read(
    completion: str, tool_names: Sequence[str], labels: Labels, *, truncated: bool = False
) -> Reading:
    """`truncated`: the token limit was hit, so an input that runs to the end may be incomplete."""
    return _Reader(completion, grammar_for(labels, tuple(tool_names)), truncated).read()


def _unopened_reasoning_end(marks: list[Mark]) -> int:
    """Some chat templates write `<think>` themselves, so the completion has only its end."""
    for index, mark in enumerate(marks):
        if mark.role == "reasoning":
            break
        if mark.role == "reasoning_end":
            goes_on = any(m.role in ("action", "call", "final_answer") for m in marks[index:])
            return mark.end if goes_on else 0
    return 0


class _Reader:
    def __init__(self, text: str, grammar: Grammar, truncated: bool) -> None:
        self.text, self.grammar, self.truncated = text, grammar, truncated
        self.reading = Reading(kept=text)
        self.leak = spelling.find_leak(text, grammar)
        self.end = self.leak.span[0] if self.leak else len(text)
        marks = grammar.marks(text[: self.end])
        self.start = position = _unopened_reasoning_end(marks)
        self.outline = Outline(grammar, text, position)
        for mark in marks:
            if mark.start >= position:
                self.outline.push(text[position : mark.start], mark)
                position = mark.end
        self.outline.close(text[position : self.end])
        self.sections = self.outline.sections
        self.requests: dict[int, tuple[Action, int, list[str]]] = {}

    def read(self) -> Reading:
        self._find_inventions()
        index = self._first_move(0)
        if index is None:
            self._read_nothing()
        elif self._is_answer(self.sections[index]):
            self._read_answer(index)
        else:
            self._read_action(index)
        if self.leak and not self.truncated and not self.text[self.leak.span[1] :]:
            self.reading.flaws.append(self.leak)
        self._note_reasoning()
        return self.reading

    def _flag(self, kind: str, span: Span) -> None:
        self.reading.flaws.append(Flaw(kind, span))

    def _span(self, section: Section) -> Span:
        start = section.mark.span[0]
        text = self.text[start : (section.input or section).end].rstrip()
        return start + len(text) - len(text.lstrip()), start + len(text)

    def _request(self, section: Section) -> tuple[Action, int, list[str]]:
        """An action section's action, where it ends, and the kinds of flaw in its input."""
        if (known := self.requests.get(section.mark.start)) is not None:
            return known
        assert section.call
        if section.input:
            body, start = section.input.body()
            # A model that has seen a leaked `Observ` in its scratchpad writes one before the label.
            stub = spelling.find_leak(body, self.grammar)
            if stub and len(body[slice(*stub.span)].strip()) >= _SHORTEST_STUB:
                body = body[: stub.span[0]].rstrip()
            value, length, kinds = read_input(body)
            start = start if body else section.input.mark.end
        else:
            value, length, kinds = section.call.input or "", section.call.length, []
            start = section.body()[1]
        known = Action(tool=section.call.tool, input=value), start + length, kinds
        self.requests[section.mark.start] = known
        return known

    def _find_inventions(self) -> None:
        for section in self.sections:
            if section.answers and (text := _DOTS.sub("", section.body()[0])):
                if text.count(FENCE) % 2:
                    text = text.removesuffix(FENCE).strip()
                last = section is self.sections[-1] and not self.leak
                invention = Invention(
                    action=self._request(section.answers)[0],
                    text=text,
                    span=self._span(section),
                    cut_off=last and self.truncated,
                )
                self.reading.inventions.append(invention)

    def _is_answer(self, section: Section) -> bool:
        finishes = section.call and section.call.finishes and section.is_complete_action
        return section.role == "final_answer" or bool(finishes)

    def _first_move(self, begin: int, *, answers_only: bool = False) -> int | None:
        """The first answer or complete action. None if a made-up result comes before either."""
        tentative = None
        for index in range(begin, len(self.sections)):
            section = self.sections[index]
            if section.role == "question" and (tentative is not None or answers_only):
                break
            if section.role == "final_answer" and not section.body()[0]:
                continue
            if section.role == "final_answer" and is_tentative(
                section.mark, self.sections[index - 1]
            ):
                tentative = index
            elif self._is_answer(section):
                return index
            elif not answers_only:
                if section.is_complete_action and section.call and section.call.tool:
                    return index
                if section.answers and section.body()[0]:
                    return None
        return tentative

    def _answer(self, index: int) -> tuple[str, int, Section | None]:
        """The answer at `index`, where it ends, and the section that ends it."""
        section, after = self.sections[index], None
        for later in self.sections[index + 1 :]:
            if later.is_complete_action or later.role in _ENDS_AN_ANSWER:
                after = later
                break
        if section.role == "action":
            action, end, _ = self._request(section)
            return action.input, end, after
        limit = section.end if section.mark.tagged else after.mark.start if after else self.end
        answer, start = strip_markup(section.mark, self.text[section.mark.end : limit])
        if answer.count(FENCE) % 2 and self.text.count(FENCE, 0, start) % 2:
            answer = answer[: answer.rfind(FENCE)].rstrip()
        return answer, start + len(answer), after

    def _read_answer(self, index: int) -> None:
        section = self.sections[index]
        self.reading.answer, end, after = self._answer(index)
        self.reading.span = span = section.mark.span[0], end
        self._check_spelling(section)
        if section.role == "action":
            self._flag("call-syntax", span)
        for earlier in self.sections[:index]:
            if earlier.call:
                self._flag(self._why_unusable(earlier), self._span(earlier))
        question = next((s for s in self.sections[index:] if s.role == "question"), None)
        if question:
            self._flag("invented-question", (question.mark.span[0], len(self.text)))
        if after and after is not question:
            kind = "action-and-final-answer" if after.is_complete_action else "trailing-text"
            self._flag(kind, self._span(after))
        elif not after and FENCE in self.text[end : self.end]:
            self._flag("code-fence", (self.text.find(FENCE, end), self.end))
        self.reading.flaws += spelling.quoted_keywords(self.text, span, section, self.grammar)
        self._keep(end)

    def _read_action(self, index: int) -> None:
        section = self.sections[index]
        assert section.call
        action, end, kinds = self._request(section)
        span = section.mark.span[0], end
        if self.truncated and not self.leak and not self.text[end:].strip():
            self._flag("truncated", span)
            self._keep(section.mark.start)
            return
        self.reading.action, self.reading.span = action, span
        self._check_spelling(section)
        for kind in section.call.kinds:
            self._flag(kind, (span[0], min(section.end, end)))
        for kind in kinds:
            self._flag(kind, self._span(section.input or section))
        self.reading.flaws += spelling.quoted_keywords(self.text, span, section, self.grammar)
        if end < self.end:
            self._read_aftermath(index, end)
        self._keep(end)

    def _read_aftermath(self, index: int, end: int) -> None:
        """What the model wrote where it should have waited for the tool."""
        later = self.sections[index + 1 :]
        answer = self._first_move(index + 1, answers_only=True)
        if answer is not None:
            self._flag("action-and-final-answer", self._span(self.sections[answer]))
        self._find_later_answer()
        if question := next((s for s in later if s.role == "question"), None):
            self._flag("invented-question", (question.mark.span[0], len(self.text)))
        turn = next((s for s in later if s.call or s.answers or s is question), None)
        if turn and turn.call and not turn.call.finishes:
            self._flag("multiple-actions", self._span(turn))
        rest = self.text[end : self.end]
        if turn is None and answer is None and rest.strip("*_`] \t\r\n") and "</" not in rest:
            self._flag("trailing-text", (self.end - len(rest.lstrip()), self.end))

    def _find_later_answer(self) -> None:
        asked = False
        for index, section in enumerate(self.sections):
            asked = asked or section.call is not None
            if asked and section.role == "question":
                return
            if section.answers and section.body()[0]:
                answer = self._first_move(index, answers_only=True)
                self.reading.later_answer = None if answer is None else self._answer(answer)[0]
                return

    def _why_unusable(self, action: Section) -> str:
        assert action.call
        if "truncated" in action.call.kinds:
            return "truncated"
        if "action-none" in action.call.kinds:
            return "action-none"
        return "missing-action-input" if action.call.tool else "missing-action"

    def _read_nothing(self) -> None:
        last = self.sections[-1]
        action = next((s for s in self.sections if s.call), None)
        if not self.text[: self.end].strip():
            self._flag("empty", (0, len(self.text)))
        elif self.truncated and not self.reading.inventions:
            self._flag("truncated", self._span(last))
        elif last.role == "reasoning":
            self._flag("stop-inside-think", self._span(last))
        elif action:
            self._flag(self._why_unusable(action), self._span(action))
            if last.role == "final_answer" and not last.body()[0]:
                self._flag("empty-answer", self._span(last))
        elif last.role == "final_answer":
            self._flag("empty-answer", self._span(last))
        else:
            self._flag("missing-action", (self.start, self.end))
        self._find_later_answer()
        made_up = [s.mark for s in self.sections[1:] if s.role in ("observation", "question")]
        stray = [self.outline.stray_result] if self.outline.stray_result else []
        self._keep(min((mark.start for mark in made_up + stray), default=self.end))

    def _check_spelling(self, move: Section) -> None:
        for section in (move, move.input) if move.input else (move,):
            if flaw := spelling.label_flaw(section.mark, self.grammar):
                self._flag(flaw, section.mark.span)
                if flaw == "non-english-keywords":
                    marks = (s.mark for s in self.sections if s.mark.source == "translation")
                    self.reading.translated = {m.role: m.word for m in reversed(list(marks))}

    def _keep(self, end: int) -> None:
        if self.text[end:].strip():
            self.reading.kept = self.text[:end]

    def _note_reasoning(self) -> None:
        spans = [(0, self.start)] if self.start else []
        pairs = pairwise(self.sections)
        spans += [(s.mark.span[0], after.mark.end) for s, after in pairs if s.role == "reasoning"]
        if not spans:
            return
        self._flag("think-block", spans[0])
        # A result imagined while thinking must not pass for a real one in the next prompt.
        kept, position, pieces = self.reading.kept, 0, []
        for start, end in spans:
            if start < len(kept) and spelling.has_result_label(self.text[start:end], self.grammar):
                pieces.append(kept[position:start])
                position = end
        self.reading.kept = "".join(pieces) + kept[position:]
