"""Who may see the app.

A visitor who is refused runs no page, so their session holds no fragment, dialog, callback or
download that they could trigger. `author`, which every write asks for, checks again.
"""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

import streamlit as st

from agentkit.api import admission


class Refusal(NamedTuple):
    kind: Literal["set-up", "signed-out", "not-allowed"]
    reason: str


def refusal() -> Refusal | None:
    """None for a visitor who may see data."""
    auth = _auth()
    exposed = admission.exposure(
        st.get_option("server.address"), st.get_option("server.allowedHosts"), st.context.headers
    )
    if problem := admission.set_up_problem(auth, exposed):
        return Refusal("set-up", problem)
    if not auth:
        return None
    if st.user.get("is_logged_in") is not True:
        return Refusal("signed-out", "This is a team's server. Sign in to see its work.")
    address = admission.verified_address(st.user)
    if address is None:
        reason = (
            "Your provider gave no verified e-mail address. Verify it there, then sign in again."
        )
        return Refusal("not-allowed", reason)
    if not admission.is_listed(address):
        reason = f"{address} is not on this server's list. Ask its operator to add you."
        return Refusal("not-allowed", reason)
    return None


def admit() -> None:
    """Ends the script unless this visitor may see data."""
    if refusal():
        st.stop()


def author() -> str | None:
    """The signed-in user's address; None on one person's own installation."""
    if not is_shared():
        return None
    admit()
    return admission.verified_address(st.user)


def is_shared() -> bool:
    return bool(_auth())


def _auth() -> Mapping[str, Any]:
    section = st.secrets.get("auth") if st.secrets.load_if_toml_exists() else None
    return section if isinstance(section, Mapping) else {}
