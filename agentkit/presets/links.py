"""Links that hold a whole preset, and so open on any installation.

A token is `p1` and then the preset's JSON, gzipped (which adds a checksum), in URL-safe Base64.
"""

import base64
import re
import zlib
from urllib.parse import parse_qs

import pydantic_core

from agentkit.errors import InputError
from agentkit.presets.schema import Preset

PARAMETER = "preset"
MAX_TOKEN_CHARS = 60_000
"""Web servers refuse addresses past 64 KB."""
MAX_JSON_BYTES = 2_000_000

_VERSION = 1
_GZIP = 31
_TOKEN = re.compile(r"p([0-9]{1,4})(H[A-Za-z0-9_-]*)")


def encode(preset: Preset) -> str:
    data = preset.model_dump_json().encode()
    packed = base64.urlsafe_b64encode(zlib.compress(data, 9, _GZIP))
    token = f"p{_VERSION}{packed.decode().rstrip('=')}"
    if len(data) > MAX_JSON_BYTES or len(token) > MAX_TOKEN_CHARS:
        raise _too_large()
    return token


def decode(token: str) -> Preset:
    if len(token) > MAX_TOKEN_CHARS:
        raise _too_large()
    if not (parts := _TOKEN.fullmatch(token)):
        raise _damaged()
    if int(parts[1]) > _VERSION:
        raise InputError(
            f"The link has format {parts[1]}, and this version reads format {_VERSION}. "
            "Upgrade ReAct Playground to open it."
        )
    unpacker = zlib.decompressobj(_GZIP)
    try:
        data = unpacker.decompress(base64.urlsafe_b64decode(parts[2] + "=="), MAX_JSON_BYTES + 1)
        if len(data) > MAX_JSON_BYTES:
            raise _too_large()
        if not unpacker.eof or unpacker.unused_data:
            raise _damaged()
        content = pydantic_core.from_json(data)
    except (ValueError, zlib.error):
        raise _damaged() from None
    return Preset.from_data(content, "The link's preset")


def to_url(preset: Preset, base: str = "http://localhost:8501/") -> str:
    """`base` is the address of the page that opens it."""
    if not (page := re.match(r"https?://[^\s?#]+(?=[?#]|$)", base)):
        raise InputError(f"{base!r} is no address. Write it as in http://localhost:8501/.")
    return f"{page[0]}?{PARAMETER}={encode(preset)}"


def from_url(pasted: str) -> Preset:
    """The preset in a pasted link or bare token, even one that an email wrapped or bracketed."""
    if len(pasted) > 2 * MAX_TOKEN_CHARS:
        raise _too_large()
    link = "".join(pasted.split()).strip("<>()\"'.,").partition("#")[0]
    if "?" not in link and "/" not in link:
        return decode(link)
    for token in parse_qs(link.partition("?")[2]).get(PARAMETER, ()):
        return decode(token)
    raise InputError(f"The link has no ?{PARAMETER}= part. Ask for a link with the whole preset.")


def _damaged() -> InputError:
    return InputError("The link is cut off or damaged. Copy all of it again, or ask for a file.")


def _too_large() -> InputError:
    return InputError(
        f"The preset is too large for a link, which holds {MAX_JSON_BYTES // 10**6} MB in at most "
        f"{MAX_TOKEN_CHARS:,} characters. Share it as a file."
    )
