"""The rules on who may use the app. Both the app and `agentkit ui` apply them."""

import ipaddress
import os
import re
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import urlsplit

LIST_VARIABLE = "AGENTKIT_ALLOWED_USERS"

_AUTH_KEYS = ("redirect_uri", "cookie_secret", "client_id", "client_secret", "server_metadata_url")
_SHORTEST_COOKIE_SECRET = 32
_PROXY_HEADERS = ("forwarded", "x-forwarded-", "x-real-ip", "via")
_ADDRESS = re.compile(r"[^@\s]+@[^@\s]+")
_ENTRY = re.compile(r"([^@\s*<>\"]*@)?[\w-]+(\.[\w-]+)+")
_LIST_ADVICE = (
    "List who may sign in, by address or by whole domain, in .env or the environment:\n\n"
    f"{LIST_VARIABLE}=editor@example.com,example.org\n\n"
    "Then start the app again. docs/teams.md has the details."
)
_SET_UP_ADVICE = f"""\
Register the app with your OpenID Connect provider, and write .streamlit/secrets.toml in the \
folder where you start it:

[auth]
redirect_uri = "https://YOUR-HOST/oauth2callback"
cookie_secret = "..."  # from: openssl rand -hex 32
client_id = "..."
client_secret = "..."
server_metadata_url = "https://YOUR-PROVIDER/.well-known/openid-configuration"

{_LIST_ADVICE}"""


def exposure(
    address: str | None, hosts: Iterable[str], headers: Mapping[str, str] | None = None
) -> str | None:
    """How other computers can reach a server that listens at `address`; None if they cannot."""
    if not _is_loopback(address or ""):
        return f"listens on {address or 'every interface'}"
    if public := [host for host in hosts if not _is_loopback(host)]:
        return f"answers to the name {public[0]}"
    for name, value in (headers or {}).items():
        name = name.lower()
        if name.startswith(_PROXY_HEADERS) or (name in ("host", "origin") and _is_remote(value)):
            return "is reached through a proxy"
    return None


def set_up_problem(auth: Mapping[str, Any], exposed: str | None) -> str | None:
    """Why nobody may be served, with the cure. `auth` is that section of secrets.toml."""
    if not auth:
        if exposed:
            cause = f"This app {exposed} and has no sign-in, so anybody could use its data and keys"
        elif _entries():
            cause = f"{LIST_VARIABLE} is set, but no sign-in settings could be read"
        else:
            return None
        return f"{cause}. It serves nobody until sign-in is set up.\n\n{_SET_UP_ADVICE}"
    if missing := [key for key in _AUTH_KEYS if not auth.get(key)]:
        return f"The sign-in settings lack {', '.join(missing)}.\n\n{_SET_UP_ADVICE}"
    if len(str(auth["cookie_secret"])) < _SHORTEST_COOKIE_SECRET:
        return (
            f"The cookie_secret in secrets.toml has under {_SHORTEST_COOKIE_SECRET} characters, "
            "and whoever guesses it can sign in as anybody. Make one with: openssl rand -hex 32"
        )
    if not _entries():
        return f"Sign-in is set up, but nobody is allowed in yet. {_LIST_ADVICE}"
    for position, entry in enumerate(_entries(), 1):
        # Visitors read this too, so it quotes no entry.
        if not _ENTRY.fullmatch(entry):
            return f"Entry {position} of {LIST_VARIABLE} is no address or domain. {_LIST_ADVICE}"
    return None


def verified_address(claims: Mapping[str, Any]) -> str | None:
    """The e-mail address that the provider vouches for, in lower case."""
    address = claims.get("email")
    # Some providers send the flag as text, and Microsoft Entra has a claim of its own for it.
    verified = str(claims.get("email_verified", claims.get("xms_edov"))).lower() == "true"
    return normal_address(address) if verified and isinstance(address, str) else None


def normal_address(text: str) -> str | None:
    """An e-mail address as authors are recorded; None for any other text."""
    return _folded(text) if _ADDRESS.fullmatch(text) else None


def is_listed(address: str) -> bool:
    """A domain stands for itself alone, not for its subdomains."""
    domain = address.partition("@")[2]
    return not {address, domain, f"@{domain}"}.isdisjoint(_entries())


def _entries() -> list[str]:
    return re.findall(r"[^\s,;]+", _folded(os.environ.get(LIST_VARIABLE, "")))


def _folded(text: str) -> str:
    # Only A to Z: str.lower would turn look-alikes, such as the Kelvin sign, into plain letters.
    return re.sub("[A-Z]+", lambda capitals: capitals[0].lower(), text)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _is_remote(host_or_origin: str) -> bool:
    try:
        return not _is_loopback(urlsplit("//" + host_or_origin.rpartition("//")[2]).hostname or "")
    except ValueError:
        return True
