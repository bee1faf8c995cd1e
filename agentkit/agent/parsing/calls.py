"""Reading what follows the action label: a tool's name, and sometimes its input as well."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from agentkit.agent.parsing import vocabulary
from agentkit.agent.parsing.marks import Grammar, squash
from agentkit.agent.parsing.values import FENCE, leading_json, read_input, unquote
from agentkit.text import writable

_DECORATION = " \t*`\"'“”‘’[]<>.,;:"
_MAX_NAME_CHARS = 400
_CALL = re.compile(r"[*`]{0,2}(\w[\w\\. -]{0,200}?)[*`]{0,2}( ?)([(\[])")
_NAME_THEN_INPUT = re.compile(r"""(\S{1,200}?)(?:: | - | with input:? | (?=["'{]))""")
_KEYWORD_ARGUMENT = re.compile(r"""\w+ ?= ?(?=["'])""")
_DECLINED = re.compile(r"(?:none|n/a|no (?:further )?(?:action|tool)s?)\b", re.IGNORECASE)
_TOOL_KEYS = ("action", "tool", "name")
_INPUT_KEYS = ("action_input", "tool_input", "input", "arguments", "args", "parameters")


@dataclass(slots=True)
class Call:
    tool: str
    """Empty where the model declined to name one."""
    input: str | None = None
    length: int = 0
    """How much of the text the call takes up."""
    kinds: list[str] = field(default_factory=list)
    known: bool = False

    @property
    def finishes(self) -> bool:
        """`Finish[42]` and its like are answers."""
        return not self.known and squash(self.tool) in vocabulary.FINISH


def read_call(text: str, grammar: Grammar) -> Call:
    """`text` is stripped."""
    if text in grammar.tool_names:
        return Call(text, None, len(text), known=True)
    if call := _read_blob(text, grammar):
        return call
    line = text.partition("\n")[0].rstrip()
    if line not in grammar.tool_names and (call := _read_one_liner(text, line, grammar)):
        return call
    call = _read_name(line, grammar)
    below = text[len(line) :].lstrip()
    if below.strip("`") and _is_bare_name(line, grammar) and call.tool:
        if grammar.labels["action_input"].casefold().startswith(below.casefold()):
            call.kinds.append("truncated")
        else:
            call.input, length, kinds = read_input(below)
            call.length = len(text) - len(below) + length
            call.kinds += ["missing-action-input", *kinds]
    return call


def _is_bare_name(name: str, grammar: Grammar) -> bool:
    return squash(name) in grammar.tools or " " not in name.strip()


def _read_name(written: str, grammar: Grammar) -> Call:
    if written in grammar.tool_names:
        return Call(written, None, len(written), known=True)
    name = written.replace("\\_", "_").strip(_DECORATION)
    tool = grammar.tools.get(squash(name))
    if tool is None and (name.casefold() in vocabulary.NO_TOOL or _DECLINED.match(name)):
        return Call("", None, len(written), ["action-none"])
    if tool := tool or _only_tool_named(name[:_MAX_NAME_CHARS], grammar):
        return Call(tool, None, len(written), ["tool-name"], known=True)
    if " " in name:  # A sentence has no decoration to remove.
        name = name if written[:1] in _DECORATION else written
    return Call(name, None, len(written), [] if name == written else ["tool-name"])


def _only_tool_named(sentence: str, grammar: Grammar) -> str | None:
    # Another name, such as `Web Search` or `search-images`, is another tool.
    words = sentence.casefold().split()
    if len(words) < 3 and not {"use", "call", "using", "run", "the", "tool"}.intersection(words):
        return None
    folded = " ".join(word.strip(_DECORATION + "()") for word in words)
    named = [name for name in grammar.tool_names if f" {name.casefold()} " in f" {folded} "]
    longest = max(named, key=len, default="")
    return longest if named and all(n.casefold() in longest.casefold() for n in named) else None


def _read_one_liner(text: str, line: str, grammar: Grammar) -> Call | None:
    """`Search[x]`, `Search("x")`, `Search: x` and `Search "x"`."""
    if (match := _CALL.match(line)) and _is_bare_name(match[1], grammar):
        closer = ")" if match[3] == "(" else "]"
        closed = line.count(closer) >= line.count(match[3])
        end = (line if closed else text).rfind(closer)
        call = _read_name(match[1], grammar)
        if end > 0 and (call.known or not match[2]) and call.tool:
            argument = text[match.end() : end].strip()
            keyword = _KEYWORD_ARGUMENT.match(argument)
            if keyword and unquote(rest := argument[keyword.end() :]) != rest:
                argument = rest
            return Call(call.tool, unquote(argument), end + 1, ["call-syntax"], call.known)
    match = _NAME_THEN_INPUT.match(line)
    if match and (tool := grammar.tools.get(squash(match[1]))):
        return Call(tool, unquote(line[match.end() :].strip()), len(line), ["call-syntax"], True)
    return None


def _read_blob(text: str, grammar: Grammar) -> Call | None:
    """`{"action": "Search", "action_input": "x"}`, fenced or not."""
    inner, length, _ = read_input(text) if text.startswith(FENCE) else (text, 0, [])
    # The brace is missing where a result was one more key, and has been cut off.
    blob, blob_length = leading_json(inner + "}")
    if isinstance(blob, list) and len(blob) == 1:
        (blob,) = blob
    if not isinstance(blob, dict):
        return None
    fields = {key.casefold().replace(" ", "_"): value for key, value in blob.items()}
    name = next((fields[key] for key in _TOOL_KEYS if key in fields), None)
    key = next((key for key in _INPUT_KEYS if key in fields), None)
    if not isinstance(name, str) or key is None:
        return None
    call = _read_name(name, grammar)
    try:
        value = _as_text(fields[key])
    except RecursionError:
        return None
    length = length or min(blob_length, len(text))
    return Call(call.tool, value, length, ["call-syntax"], call.known)


def _as_text(value: Any) -> str:
    if isinstance(value, dict) and len(value) == 1:
        (value,) = value.values()
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return writable(text)
