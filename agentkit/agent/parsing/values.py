"""Taking the wrapping off a tool's input."""

import json
import re
from typing import Any

FENCE = "```"
QUOTES = {'"': '"', "'": "'", "`": "`", "“": "”", "‘": "’", "「": "」", "«": "»"}

_LANGUAGE = re.compile(r"(?:[A-Za-z][\w+-]{0,20})?[ \t]*\r?\n")
_PAUSE = re.compile(
    r"""(?: \n[\[(<*]{0,2}(?:PAUSE|STOP|WAIT)[\])>*.]{0,2}
          | \n\r?\n-{3,80}
          | \n(?i:[\[(*]{0,2}(?:(?:now[ ])?(?:I[ ]will|I'll|please|let's)[ ]wait|a?waiting)
                  [ ](?:for[ ])?(?:the[ ])?(?:result|observation|response|output|tool).{0,80})
        )\Z""",
    re.VERBOSE,
)
"""How models hand the turn over, which is no part of the input before it."""
_MAX_JSON_CHARS = 200_000
_DECODER = json.JSONDecoder(strict=False)


def leading_json(text: str) -> tuple[Any, int]:
    """The object or list that `text` starts with, and its length; 0 if there is none."""
    if not text.startswith(("{", "[")):
        return None, 0
    try:
        return _DECODER.raw_decode(text[:_MAX_JSON_CHARS])
    except (ValueError, RecursionError):
        return None, 0


def leading_value(text: str) -> str:
    """The value that follows a JSON key, as written but for its quotes."""
    text = text.lstrip()
    try:
        value, length = _DECODER.raw_decode(text[:_MAX_JSON_CHARS])
    except (ValueError, RecursionError):
        return unquote(text.partition("\n")[0].rstrip(" ,}"))
    return text[1 : length - 1] if isinstance(value, str) else text[:length]


def unquote(text: str) -> str:
    """Removes one pair of quotes, but only a pair that holds the whole text."""
    if len(text) >= 6 and text[:3] == text[-3:] and text[:3] in ('"""', "'''"):
        return text[3:-3].strip("\r\n")
    closer = QUOTES.get(text[:1])
    if closer is None or len(text) < 2 or not text.endswith(closer):
        return text
    inner = text[1:-1]
    # An escaped quote or an apostrophe does not close the pair.
    if closer in inner and re.search(rf"(?<![\\\w]){closer}|(?<!\\){closer}(?!\w)", inner):
        return text
    return inner.replace(f"\\{closer}", closer)


def read_input(text: str) -> tuple[str, int, list[str]]:
    """The input in a stripped `text`, how much of `text` it takes up, and the kinds of flaw."""
    if text.startswith(FENCE) and len(text) > len(FENCE):
        inner, fence, _ = text[3:].partition(FENCE)
        language = _LANGUAGE.match(inner)
        value = inner[language.end() if language else 0 :].strip()
        return value, 3 + len(inner) + len(fence), ["code-fence"]
    kinds = []
    if "\n" in text:
        text = text[: _self_contained_length(text)]
    if "<s>" not in text:  # Alone, this is Mistral's end of turn and not HTML.
        text = text.removesuffix("</s>") or text
    text = _PAUSE.sub("", text).rstrip() or text
    if text.count(FENCE) % 2:
        text = text[: text.rfind(FENCE)].rstrip()
        kinds.append("code-fence")
    value = unquote(text)
    if value != text.strip('"'):
        kinds.append("input-quoting")
    if isinstance(leading_json(value)[0], dict):
        kinds.append("json-input")
    elif "\n" in value:
        kinds.append("multiline-input")
    return value, len(text), kinds


def _self_contained_length(text: str) -> int:
    """Prose on the lines after a closed quotation or JSON value is no part of it."""
    line = text.partition("\n")[0].rstrip()
    length = leading_json(text)[1] or (len(line) if unquote(line) not in (line, '"') else 0)
    same_line, _, below = text[length:].partition("\n")
    if length and not same_line.strip() and not below.lstrip().startswith(text[0]):
        return length
    return len(text)
