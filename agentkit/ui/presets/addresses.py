"""The addresses at which a preset is shown."""

from urllib.parse import urlsplit

import streamlit as st

from agentkit.presets import links

VERSION = "version"
"""Holds a version's id: the short link."""
SHOW = "show"
"""Holds a reference such as `library:pirate@3`."""


def link_parameters() -> dict[str, str]:
    """What the page's address holds of a shared link."""
    names = (links.PARAMETER, VERSION)
    return {name: st.query_params[name] for name in names if name in st.query_params}


def root() -> str:
    """The app's address, as this visitor's browser knows it."""
    here = urlsplit(st.context.url or "http://localhost:8501")
    folder = st.get_option("server.baseUrlPath").strip("/")
    return f"{here.scheme}://{here.netloc}/{folder}".rstrip("/") + "/"


def short_link(version_id: str) -> str:
    return f"{root()}?{VERSION}={version_id}"


def show(reference: str) -> None:
    """Turns the Presets page to this preset."""
    st.query_params.from_dict({SHOW: reference})
    st.rerun()
