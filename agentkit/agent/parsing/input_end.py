"""Whether a mark that comes in the middle of a tool's input is a label, or more of the input."""

import re

from agentkit.agent.parsing import vocabulary
from agentkit.agent.parsing.marks import Mark
from agentkit.agent.parsing.sections import Section

_GOES_ON = (":", "：", ",", "\\", "=", "+", "|")
_IN_CODE = re.compile(r"[\r\n]*(?:[ \t]|(?:#|//|--) )")


def ends_input(mark: Mark, here: Section, result_follows: bool) -> bool:
    """`result_follows`: the text after the mark is known, and reads like a result."""
    if mark.role == "call":
        return False
    if mark.source == "token":
        return mark.starts_line or not is_mentioned(here)
    if mark.tagged:
        # An input may be XML, or a question about such a tag.
        generic = mark.source == "synonym" and "_" not in mark.word
        in_xml = generic and (here.tail.endswith(">") or not here.tail or not mark.starts_line)
        return not in_xml and (mark.starts_line or _ends_a_value(here))
    if mark.form == "cell":
        own_table = "|" in here.tail or mark.role != "observation"
        return here.mark.form == "cell" or (not own_table and may_be_result(mark, here))
    if here.opener == "<" and "<" in mark.text and not mark.exact:
        return False
    if not mark.starts_line:
        return _ends_in_line(mark, here, result_follows)
    if mark.role == "observation":
        return mark.source != "synonym" or not _is_code_or_data(mark, here)
    return matches_case(mark, here) and not (
        (mark.source == "synonym" and mark.role.startswith("action") and here.mark.exact)
        or (mark.role == "question" and (here.has_colon or not here.tail))
    )


def may_be_result(mark: Mark, here: Section) -> bool:
    """For a result with no proper label, which counts only after an input that looks finished.

    Prose and code may hold such a line too. Each sign of them is a doubt, and only a line that has
    the label's own word or the tool's name outweighs one.
    """
    if not here.tail or here.tail.endswith(_GOES_ON) or here.awaited or here.depth > 0:
        return False
    if here.opener in ("{", "[", '"', "`"):
        return True
    doubts = here.multiline + here.tail.endswith((".", "!")) + (here.opener == "<")
    doubts += here.has_colon and (mark.form == "key" or mark.word.endswith(":"))
    doubts += mark.form == "bare" and here.last_word.lstrip("-").isdigit() and " " not in here.tail
    return doubts <= (mark.source != "synonym")


def is_mentioned(here: Section) -> bool:
    """Whether a tag written next would be the subject of a sentence."""
    return here.last_word in vocabulary.BEFORE_A_NOUN or here.last_word in ("`", "'", '"', "")


def matches_case(mark: Mark, here: Section) -> bool:
    """A lower-case key in YAML or code is no label, unless the model writes them all so."""
    return mark.exact or not mark.word.islower() or here.mark.word.islower()


def _is_code_or_data(mark: Mark, here: Section) -> bool:
    """`# Output:` in a program, `Returns:` in its docstring, or `result:` in YAML."""
    set_off = _IN_CODE.match(mark.text) and not _IN_CODE.match(here.mark.text)
    return bool(here.is_code and set_off) or (here.has_colon and not matches_case(mark, here))


def _ends_in_line(mark: Mark, here: Section, result_follows: bool) -> bool:
    if not here.tail:
        return False
    if not here.mark.starts_line:
        return mark.exact or (mark.role == "observation" and matches_case(mark, here))
    if mark.role == "observation":
        return mark.exact and (mark.form == "apart" or _ends_a_value(here) or result_follows)
    return mark.exact and mark.role != "question" and not here.tail[-1].isalpha()


def _ends_a_value(here: Section) -> bool:
    """False where a label would read as the next word, as in `Earth Observation: a history`."""
    word = here.last_word
    titled = word.isalpha() and word.istitle()
    return bool(word) and not titled and word not in vocabulary.BEFORE_A_NOUN
