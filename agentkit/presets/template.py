"""Templates: `{name}` is a placeholder, `{{` and `}}` are braces, and nothing else is special."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from agentkit.errors import InputError

_TOKEN = re.compile(r"\{\{|\}\}|\{([^\W\d]\w*)\}|[{}]")


class TemplateError(InputError):
    """A mistake in one part of a preset, which the page shows under that part."""

    def __init__(self, part: str, message: str) -> None:
        super().__init__(message)
        self.part = part


@dataclass(frozen=True)
class Placeholder:
    name: str


@lru_cache(maxsize=256)
def parse(template: str, part: str) -> tuple[str | Placeholder, ...]:
    pieces: list[str | Placeholder] = []
    position = 0
    for token in _TOKEN.finditer(template):
        if len(token[0]) == 1:
            raise _stray_brace(template, part, token.start())
        pieces.append(template[position : token.start()])
        pieces.append(Placeholder(token[1]) if token[1] else token[0][0])
        position = token.end()
    pieces.append(template[position:])
    return tuple(piece for piece in pieces if piece)


def placeholders(template: str, part: str) -> list[str]:
    """Each name once, in order of appearance."""
    names = (piece.name for piece in parse(template, part) if isinstance(piece, Placeholder))
    return list(dict.fromkeys(names))


def render(template: str, part: str, values: Mapping[str, str]) -> str:
    """Fills a template whose placeholders are a fixed set. Values are never read as templates."""
    try:
        return "".join(p if isinstance(p, str) else values[p.name] for p in parse(template, part))
    except KeyError as unknown:
        allowed = ", ".join(f"{{{name}}}" for name in values)
        raise TemplateError(
            part, f"{part} uses {{{unknown.args[0]}}}, but can use only {allowed}."
        ) from None


def escape(text: str) -> str:
    """A template that renders to exactly `text`."""
    return text.replace("{", "{{").replace("}", "}}")


def _stray_brace(template: str, part: str, position: int) -> TemplateError:
    line = template.count("\n", 0, position) + 1
    column = position - template.rfind("\n", 0, position)
    found = template[position : position + 30].split("\n")[0]
    brace = template[position]
    return TemplateError(
        part,
        f"{part}, line {line}, column {column}: found {found!r}, which is no placeholder. "
        f"A placeholder is one name in braces, such as {{input}}. "
        f"For a literal brace, write {brace * 2}.",
    )
