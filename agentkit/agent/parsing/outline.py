"""Deciding which marks act as labels. The parser and the client stop both go by this."""

import re
from collections import deque

from agentkit.agent.parsing.calls import read_call
from agentkit.agent.parsing.input_end import ends_input, is_mentioned, matches_case, may_be_result
from agentkit.agent.parsing.marks import Grammar, Mark
from agentkit.agent.parsing.sections import Section
from agentkit.agent.parsing.values import FENCE

_LINE_END = re.compile(r"[ \t]*(?:\r?\n|\Z)")
_LOOKAHEAD_CHARS = 300
_SENTENCE_ENDS = (".", "!", "?", "。")


class Outline:
    """Splits a completion into sections, one mark at a time, in linear time.

    Given the whole `text`, it checks that a quote or fence really closes. Without it, as in a
    stream, an open one is trusted.
    """

    def __init__(self, grammar: Grammar, text: str | None = None, start: int = 0) -> None:
        self._grammar, self._text = grammar, text
        self.current = Section("thought", Mark("thought", start, start, ""))
        self.sections = [self.current]
        self.stray_result: Mark | None = None
        """The first result label that answers no action, as in a thought."""
        self.answered = False
        self._waiting: deque[Section] = deque()
        self._last_asked: Section | None = None
        self._in_answer = False
        self._fences = 0
        self._closes_at = -1

    def push(self, gap: str, mark: Mark) -> Section | None:
        """Takes a mark and the text before it. Returns the section that it opens, if any."""
        opened = self.current.mark
        if opened.form == "bare" and (opened.start, opened.role) == (mark.start, mark.role):
            self.current.mark = mark  # The line has a label after all.
            return None
        self.current.add(gap)
        self._fences += gap.count(FENCE)
        role = self._role(mark)
        if mark.role == "observation" and mark.starts_line and mark.form == "plain" and not role:
            self.stray_result = self.stray_result or mark
        if role is None:
            self.current.add(mark.text)
            return None
        self.close("")
        return self._open(role, mark)

    def close(self, rest: str) -> None:
        """Ends the current section with `rest`."""
        section = self.current
        section.pieces.append(rest)
        if section.role != "action":
            return
        section.call = call = read_call(section.body()[0], self._grammar)
        if call.tool and not call.finishes:
            if self._waiting and not self._waiting[-1].is_complete_action:
                self._waiting.pop()
            self._waiting.append(section)

    @property
    def expects_result(self) -> bool:
        """Whether the very next mark could open a result."""
        return bool(self._waiting) or self.current.role in ("action", "observation")

    def _open(self, role: str, mark: Mark) -> Section:
        previous, section = self.current, Section(role, mark)
        if role == "action_input":
            (previous if previous.role == "action" else self.sections[-2]).input = section
        elif role == "observation":
            section.answers = self._claim()
            if section.answers is None:
                section.role = "aside"
                self.stray_result = self.stray_result or mark
        elif role == "action" and previous.role not in ("action", "action_input"):
            self._waiting.clear()
        elif role == "question":
            self._waiting.clear()
            self._last_asked = None
        if role in ("question", "thought", "final_answer"):
            self._in_answer = role == "final_answer" and not is_tentative(mark, previous)
            self.answered = self.answered or self._in_answer
        self.current = section
        self.sections.append(section)
        return section

    def _claim(self) -> Section | None:
        """The action that a result written now would belong to."""
        if not self._waiting:
            return self._last_asked if self.current.role == "observation" else None
        action = self._waiting.popleft()
        if self._in_answer and not action.is_complete_action:
            return None
        self._last_asked = action
        return action

    def _role(self, mark: Mark) -> str | None:
        here = self.current
        if here.role == "reasoning":
            return "thought" if mark.role == "reasoning_end" else None
        if mark.form in ("bare", "key"):
            return "observation" if self._follows_a_request(mark) else None
        if self._is_quoted(mark):
            return None
        if mark.role == "tag_end":
            return "aside" if here.mark.tagged and here.mark.word == mark.word else None
        if mark.role in ("reasoning", "reasoning_end"):
            if here.role == "final_answer" or not self._acts_on_reasoning(mark):
                return None
            return "reasoning" if mark.role == "reasoning" else "aside"
        if here.role == "final_answer":
            return self._role_in_answer(mark)
        if here.role == "action_input":
            if not ends_input(mark, here, self._result_follows(mark)):
                return None
            return "aside" if mark.role == "action_input" else mark.role
        if mark.role == "aside":
            return "aside" if here.role in ("action", "observation") else None
        if mark.role == "action_input":
            return self._role_of_input_label()
        if mark.role == "call":
            return "action" if here.role in ("thought", "question") else None
        if not (mark.starts_line or mark.exact or mark.tagged):
            return None
        if mark.role == "observation" and here.role != "action":
            return self._role_of_later_result(mark)
        return mark.role if mark.starts_line or mark.role != "question" else None

    def _follows_a_request(self, mark: Mark) -> bool:
        """Whether a JSON key, or a line with no label, stands where the result would."""
        here = self.current
        if here.role == "action_input":
            return may_be_result(mark, here)
        if here.role != "action" or here.lacks_input:
            return False
        in_blob = mark.form == "key" and here.depth == 1 and mark.source != "synonym"
        if not (in_blob or may_be_result(mark, here)):
            return False
        # The call is read only once, to keep the time linear.
        here.lacks_input = read_call(here.body()[0], self._grammar).input is None
        return not here.lacks_input

    def _acts_on_reasoning(self, mark: Mark) -> bool:
        here = self.current
        if mark.starts_line or (here.role == "thought" and not here.tail):
            return True
        if mark.role != "reasoning" or is_mentioned(here):
            return False
        return not mark.unclosed or (here.role == "thought" and here.tail.endswith(_SENTENCE_ENDS))

    def _role_of_input_label(self) -> str | None:
        # `</action>` or a thought may stand between the two labels.
        if self.current.role in ("aside", "thought") and len(self.sections) > 1:
            action = self.sections[-2]
            if action.role == "action" and not action.is_complete_action:
                return "action_input"
        return "action_input" if self.current.role == "action" else None

    def _role_of_later_result(self, mark: Mark) -> str | None:
        """Away from the action, `Result:` is an ordinary word, and only the label counts."""
        role = self.current.role
        if mark.source == "synonym" and role != "aside" and not mark.tagged:
            return None
        repeated = role == "observation" and mark.starts_line and bool(self.current.tail)
        return "observation" if self._waiting or repeated else None

    def _is_quoted(self, mark: Mark) -> bool:
        here = self.current
        if not mark.starts_line:
            return here.quotes % 2 == 1 and here.role != "thought" and not mark.tagged
        if here.role == "final_answer":
            return here.has_fence and self._fences % 2 == 1
        if here.role != "action_input" or not here.awaited:
            return False
        if self._text is None or mark.start < self._closes_at:
            return True
        found = self._text.find(here.awaited, mark.start)
        if found >= 0 and _LINE_END.match(self._text, found + len(here.awaited)):
            self._closes_at = found
            return True
        here.awaited, here.quotes = "", 0
        return False

    def _role_in_answer(self, mark: Mark) -> str | None:
        here = self.current
        if here.quoting or mark.role not in ("question", "thought", "action", "final_answer"):
            return None
        if mark.form == "cell" and here.mark.form != "cell":
            return None
        if not mark.starts_line:
            return mark.role if mark.exact and not here.mark.starts_line else None
        if not self._in_answer:
            return mark.role
        if here.tail.endswith(":"):
            here.quoting = True
            return None
        if mark.source == "synonym" and mark.role != "question":
            return None
        return mark.role if matches_case(mark, here) else None

    def _result_follows(self, mark: Mark) -> bool:
        """Where the whole text is at hand, a number or the next label settles the doubt."""
        ahead = (self._text or "")[mark.end : mark.end + _LOOKAHEAD_CHARS]
        labels = (self._grammar.labels[role] for role in ("thought", "final_answer"))
        return ahead.lstrip()[:1].isdigit() or any(f"{label}:" in ahead for label in labels)


def is_tentative(mark: Mark, previous: Section) -> bool:
    """Whether an answer's label may be just a mention, to be overruled by what follows."""
    in_sentence = (
        not mark.starts_line and previous.tail and not previous.tail.endswith(_SENTENCE_ENDS)
    )
    return mark.source == "synonym" or bool(in_sentence)
