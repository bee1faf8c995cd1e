"""What differs between two presets, field by field and word by word."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby
from typing import Any, Literal

from agentkit.presets.schema import Preset

# Lines, then sentences, then words: each level looks only inside what the last found changed.
_UNITS = tuple(map(re.compile, (r"[^\n]*\n|[^\n]+", r"[^.!?。]*[.!?。]|[^.!?。]+", r"\w+|\s+|.")))
_MOST_UNITS = 2000
"""Matching takes quadratic time, so a longer stretch of changes is shown as replaced whole."""


@dataclass(frozen=True, slots=True)
class Piece:
    kind: Literal["same", "removed", "added"]
    text: str


@dataclass(frozen=True)
class Change:
    field: str
    """Such as `prefix`, `sampling.temperature` or `tools.Search.description`."""
    before: str | None
    after: str | None
    """None on the side where the field is not set. What is not text is written as JSON."""
    pieces: list[Piece]
    """Without the added ones they join into `before`, and without the removed into `after`."""


def compare(before: Preset, after: Preset) -> list[Change]:
    """Empty if, and only if, the two are equal."""
    old, new = _fields(before), _fields(after)
    return [
        Change(".".join(path), a, b, words(a or "", b or ""))
        for path in dict.fromkeys([*new, *old])
        if (a := old.get(path)) != (b := new.get(path))
    ]


def words(before: str, after: str) -> list[Piece]:
    pieces = (piece for piece in _pieces(before, after, 0) if piece.text)
    runs = groupby(pieces, key=lambda piece: piece.kind)
    return [Piece(kind, "".join(piece.text for piece in run)) for kind, run in runs]


def _pieces(before: str, after: str, level: int) -> Iterator[Piece]:
    if level == len(_UNITS) or not (before and after):
        yield from (Piece("removed", before), Piece("added", after))
        return
    old, new = _UNITS[level].findall(before), _UNITS[level].findall(after)
    head = _shared_start(old, new)
    tail = _shared_start(old[head:][::-1], new[head:][::-1])
    a, b = old[head : len(old) - tail], new[head : len(new) - tail]
    yield Piece("same", "".join(old[:head]))
    if max(len(a), len(b)) > _MOST_UNITS:
        yield from (Piece("removed", "".join(a)), Piece("added", "".join(b)))
    else:
        for tag, i, j, k, m in SequenceMatcher(None, a, b).get_opcodes():
            if tag == "equal":
                yield Piece("same", "".join(a[i:j]))
            else:
                yield from _pieces("".join(a[i:j]), "".join(b[k:m]), level + 1)
    yield Piece("same", "".join(old[len(old) - tail :]))


def _shared_start(old: list[str], new: list[str]) -> int:
    differing = (i for i, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differing, min(len(old), len(new)))


def _fields(preset: Preset) -> dict[tuple[str, ...], str]:
    """Tools go by name, so that adding one does not seem to change all that follow it."""
    data = preset.model_dump(mode="json")
    fields = dict(_flat((), data | {"tools": preset.tool_names}))
    seen: Counter[str] = Counter()
    for tool in preset.tools:
        seen[tool.name] += 1
        place = ("tools", tool.name, *([str(seen[tool.name])] if seen[tool.name] > 1 else []))
        shown = tool.model_dump(mode="json", exclude={"name"}, exclude_defaults=True)
        fields.update(_flat(place, shown))
    return fields


def _flat(path: tuple[str, ...], value: Any) -> Iterator[tuple[tuple[str, ...], str]]:
    if isinstance(value, dict):
        for key, member in value.items():
            yield from _flat((*path, key), member)
    elif value is not None:
        yield path, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
