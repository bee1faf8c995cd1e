"""Values as readable Python literals. No text can break out of one."""

import re
from collections.abc import Mapping
from typing import Any

_WIDTH = 96
_INDENT = "    "


class Code(str):
    """An expression of our own, which is written as it is."""


def literal(value: Any, indent: str = "") -> str:
    """For text, numbers, switches, None, and lists and mappings of those."""
    if isinstance(value, Code):
        return value
    if isinstance(value, str):
        return '"' + _escaped(value).replace('"', '\\"') + '"'
    inner = indent + _INDENT
    if isinstance(value, Mapping):
        pairs = [f"{literal(key)}: {literal(member, inner)}" for key, member in value.items()]
        return _bracketed("{", pairs, "}", indent)
    if isinstance(value, list | tuple):
        return _bracketed("[", [literal(member, inner) for member in value], "]", indent)
    return repr(value)


def call(function: str, *given: Any, **named: Any) -> str:
    """`function` may begin with an assignment, which then counts towards the line's width."""
    arguments = [literal(value, _INDENT) for value in given]
    arguments += [f"{name}={literal(value, _INDENT)}" for name, value in named.items()]
    return _bracketed(f"{function}(", arguments, ")", "")


def block(text: str) -> str:
    """In triple quotes. A space that ends a line is spelled out, as editors would strip it."""
    lines = (re.sub(r" \Z", r"\\x20", _escaped(line)) for line in text.split("\n"))
    return '"""' + re.sub(r'"(?="|\Z)', r'\\"', "\n".join(lines)) + '"""'


def _escaped(text: str) -> str:
    return "".join(c if c.isprintable() and c != "\\" else ascii(c)[1:-1] for c in text)


def _bracketed(opening: str, members: list[str], closing: str, indent: str) -> str:
    line = f"{opening}{', '.join(members)}{closing}"
    if "\n" not in line and len(indent + line) <= _WIDTH:
        return line
    rows = "".join(f"{indent}{_INDENT}{member},\n" for member in members)
    return f"{opening}\n{rows}{indent}{closing}"
