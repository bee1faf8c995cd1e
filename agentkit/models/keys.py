"""Where keys come from, and keeping them out of everything that is shown or stored."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from agentkit import private_files
from agentkit.errors import InputError

_FILE = "keys.json"
_SHORTEST_SECRET = 8
"""Shorter keys are placeholders such as `ollama`; hiding them would change ordinary text."""


@dataclass(frozen=True)
class Keyring:
    """Keys by name: those typed in one browser session, then saved ones, then the environment."""

    typed: Mapping[str, str] = field(default_factory=dict, repr=False)

    def get(self, name: str) -> str | None:
        key = self.typed.get(name) or private_files.read(_FILE).get(name) or os.environ.get(name)
        return checked(key, name) if key else None

    def secrets(self) -> list[str]:
        """Every key within reach, usable or not, for `redact`."""
        given = (key for name, key in os.environ.items() if name.endswith("_API_KEY"))
        known = (*self.typed.values(), *private_files.read(_FILE).values(), *given)
        return [key.strip() for key in known]


def checked(key: str, name: str) -> str:
    key = key.strip()
    if not re.fullmatch(r"[!-~]*", key):
        raise InputError(
            f"The key for {name} holds a space or a character that no key has. Copy it again."
        )
    return key


def save_key(name: str, key: str) -> None:
    """An empty key removes the saved one."""
    with private_files.editing(_FILE) as keys:
        keys.pop(name, None)
        if key := checked(key, name):
            keys[name] = key


def redact(text: str, keys: Iterable[str | None]) -> str:
    for key in keys:
        if key and len(key) >= _SHORTEST_SECRET:
            text = text.replace(key, "[key]")
    return text
