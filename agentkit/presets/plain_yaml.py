"""YAML from strangers, read as text, lists and mappings within limits.

No type is guessed: `007`, `no` and `2024-01-02` stay as typed, and the schema turns them into
numbers or switches where it expects those.
"""

from collections.abc import Iterator
from typing import Any

import yaml

from agentkit.errors import InputError

MAX_BYTES = 20_000_000
MAX_DEPTH = 20
MAX_DOCUMENTS = 10_000
MAX_VALUES = 100_000
"""In one document, with its aliases written out."""

_TAGS = {f"tag:yaml.org,2002:{t}" for t in ("str", "int", "float", "bool", "null", "map", "seq")}


class Nothing(str):
    """An unquoted `null`, `~` or blank, which is still text where text is expected."""


class _Merge(str):
    """An unquoted `<<`."""


_MARKS = {"<<": _Merge} | dict.fromkeys(("", "~", "null", "Null", "NULL"), Nothing)


def decode(data: bytes | str, source: str) -> str:
    if len(data) > MAX_BYTES:
        raise InputError(f"{source} is over the limit of {MAX_BYTES // 10**6} MB. Split it up.")
    try:
        return (data.encode() if isinstance(data, str) else data).decode("utf-8-sig")
    except UnicodeError:
        raise InputError(f"{source} is not UTF-8 text. Save it with the UTF-8 encoding.") from None


def documents(data: bytes | str, source: str) -> Iterator[Any]:
    """Each document that is not empty."""
    try:
        yield from _Reader(decode(data, source), source).documents()
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        place = f", line {mark.line + 1}, column {mark.column + 1}" if mark else ""
        raise InputError(
            f"{source}{place} is not valid YAML: {error.problem}. Indent with spaces, and put "
            "text that holds a colon or starts with a brace in quotes or under a | line."
        ) from None
    except yaml.YAMLError:
        raise InputError(
            f"{source} holds a control character, which YAML forbids. Save it as UTF-8, and "
            'write such a character as an escape in double quotes, as in "\\x1b".'
        ) from None


class _Reader:
    """Builds values from the parser's events, so a limit ends the work as soon as it is passed."""

    def __init__(self, text: str, source: str) -> None:
        self._events: Iterator[Any] = yaml.parse(text, Loader=yaml.CBaseLoader)
        self._source = source
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        self._values = self._chars = 0

    def documents(self) -> Iterator[Any]:
        starts = (event for event in self._events if isinstance(event, yaml.DocumentStartEvent))
        for count, start in enumerate(starts, 1):
            if count > MAX_DOCUMENTS:
                raise self._refusal(start, f"over {MAX_DOCUMENTS:,} documents. Split the file")
            self._anchors, self._values = {}, 0
            if not isinstance(value := self._value(next(self._events), 1), Nothing):
                yield value

    def _value(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._refusal(event, "an alias with no anchor. Quote text that starts with *")
            value, values, chars = self._anchors[event.anchor]
            self._count(event, values, chars)
            return value
        if depth > MAX_DEPTH:
            raise self._refusal(event, f"nesting past the limit of {MAX_DEPTH} levels. Flatten it")
        if event.tag and event.tag not in _TAGS:
            raise self._refusal(event, "a YAML tag. Remove it, or quote text that starts with !")
        values, chars = self._values, self._chars
        self._count(event, 1, len(getattr(event, "value", "")))
        if isinstance(event, yaml.ScalarEvent):
            value = event.value if event.style else _MARKS.get(event.value, str)(event.value)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._value(item, depth + 1) for item in self._members()]
        else:
            value = self._mapping(depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = (value, self._values - values, self._chars - chars)
        return value

    def _members(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _mapping(self, depth: int) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for event in self._members():
            key, value = self._value(event, depth), self._value(next(self._events), depth)
            if not isinstance(key, str):
                raise self._refusal(event, "a key that is not text. Quote text that starts with {")
            if key in own:
                raise self._refusal(event, f"the key {key[:60]!r} a second time. Keep only one")
            if isinstance(key, _Merge) and isinstance(value, dict):
                merged |= value
            else:
                own[str(key)] = value
        return merged | own

    def _count(self, event: Any, values: int, chars: int) -> None:
        self._values += values
        self._chars += chars
        if self._values > MAX_VALUES or self._chars > MAX_BYTES:
            raise self._refusal(
                event,
                f"more than the limit of {MAX_VALUES:,} values or {MAX_BYTES // 10**6} MB, "
                "with aliases written out. Make it smaller",
            )

    def _refusal(self, event: Any, problem: str) -> InputError:
        return InputError(f"{self._source}, line {event.start_mark.line + 1}: found {problem}.")
