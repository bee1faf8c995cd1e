"""OpenAI-compatible endpoints, each with the one key that may be sent to it."""

import os
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Literal
from urllib.parse import urlsplit

from agentkit import private_files
from agentkit.errors import InputError
from agentkit.models.keys import Keyring, checked, save_key

_FILE = "connections.json"
OPENAI_URL = "https://api.openai.com/v1"
DEFAULT_TIMEOUT = 120.0

Kind = Literal["chat", "completion"]


@dataclass(frozen=True)
class Connection:
    name: str
    base_url: str
    kind: Kind = "chat"

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[\w.-]{1,40}", self.name):
            raise InputError(
                f"A connection cannot be called {self.name!r}. "
                "Use up to 40 letters, digits, dots and dashes, such as local."
            )
        if not _is_plain_url(self.base_url):
            # The address is not repeated: it may hold a password.
            raise InputError(
                f"The address of {self.name} must look like http://localhost:11434/v1, "
                "with no password, space or query in it. Give the key separately."
            )

    @property
    def key_name(self) -> str:
        """Holds the address, so that a key never follows its connection to another one."""
        return f"{self.name} at {self.base_url}"

    def key(self, keyring: Keyring) -> str | None:
        key = keyring.get(self.key_name)
        if key is None and self.name == "openai":
            key = checked(os.environ.get("OPENAI_API_KEY", ""), "OPENAI_API_KEY")
        return key or None


def _is_plain_url(address: str) -> bool:
    try:
        url = urlsplit(address)
        reachable = url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0
    except ValueError:
        return False
    return reachable and "@" not in url.netloc and not re.search(r"[\x00-\x1f\x7f\s?#]", address)


def timeout() -> float:
    """How long a model may be silent."""
    setting = os.environ.get("AGENTKIT_TIMEOUT") or str(DEFAULT_TIMEOUT)
    if not re.fullmatch(r"\d+(\.\d+)?", setting) or not float(setting):
        raise InputError(f"AGENTKIT_TIMEOUT is {setting!r}. Set it to seconds, such as 120.")
    return float(setting)


def openai_address(settings: Mapping[str, str]) -> str | None:
    address = settings.get("OPENAI_BASE_URL") or settings.get("OPENAI_API_BASE")
    return address.strip().rstrip("/") if address else None


def openai_connection() -> Connection:
    return Connection("openai", openai_address(os.environ) or OPENAI_URL)


def saved_connections() -> dict[str, Connection]:
    return {name: Connection(**fields) for name, fields in private_files.read(_FILE).items()}


def all_connections() -> dict[str, Connection]:
    return {"openai": openai_connection(), **saved_connections()}


def new_connection(name: str, address: str, kind: Kind = "chat") -> Connection:
    """Takes the address as people paste it, with or without the route."""
    if name.strip() in ("openai", "embedded"):
        raise InputError(f"The name {name.strip()} is built in. Choose another, such as local.")
    base_url = re.sub(r"(/chat)?/completions$", "", address.strip().rstrip("/"))
    return Connection(name.strip(), base_url, kind)


def save_connection(connection: Connection, key: str = "") -> None:
    """With no key given, a saved one stays only if the address does."""
    if key:
        save_key(connection.key_name, key)
    before = saved_connections().get(connection.name)
    with private_files.editing(_FILE) as saved:
        saved[connection.name] = asdict(connection)
    if before and before.key_name != connection.key_name:
        save_key(before.key_name, "")


def remove_connection(name: str) -> None:
    connections = saved_connections()
    if name not in connections:
        known = ", ".join(connections) or "none"
        raise InputError(f"No connection is saved as {name!r}. Saved connections: {known}.")
    with private_files.editing(_FILE) as saved:
        saved.pop(name, None)
    save_key(connections[name].key_name, "")
