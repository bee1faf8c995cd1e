"""Who may see the app."""

import streamlit as st

_LOOPBACK = ("127.0.0.1", "localhost", "::1")


def admit() -> None:
    """Ends the script unless this visitor may see data. Every page calls it first."""
    if st.get_option("server.address") not in _LOOPBACK:
        st.error("This app serves only its own computer. Set server.address to localhost.")
        st.stop()


def author() -> str | None:
    """The signed-in user; None on one person's own installation."""
    return None


def is_shared() -> bool:
    return False
