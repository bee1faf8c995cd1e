"""Showing text as text.

Streamlit reads Markdown in labels, captions and alerts, and trims what `st.code` and `st.text`
show. So whatever comes from a user, a model or a tool is drawn through this module.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.resources import files
from typing import Any

import streamlit as st

from agentkit.errors import AgentkitError
from agentkit.markup import text as markup


def asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


@st.cache_resource(show_spinner=False, scope="session")
def component(name: str) -> Callable[..., Any]:
    script = asset(f"{name}.js")
    return st.components.v2.component(
        name, html='<div class="ak"></div>', js=script, isolate_styles=False
    )


def panel(blocks: Sequence[str], key: str) -> dict[str, Any] | None:
    """Draws HTML from `agentkit.markup`, with working buttons. Returns what a click asked for."""
    result = component("panel")(data=list(blocks), key=key, on_request_change=lambda: None)
    return result.request if isinstance(result.request, dict) else None


def html(content: str) -> None:
    """Draws HTML from `agentkit.markup` that has no buttons."""
    st.html(f'<div class="ak">{content}</div>')


def say(text: str, tone: str = "neutral") -> None:
    """`tone` is good, caught, bad or neutral."""
    html(markup.notice(text, tone))


def caption(text: str) -> None:
    html(f'<span class="ak-dim">{markup.escape(text)}</span>')


def heading(text: str) -> None:
    st.html(f"<h3>{markup.escape(text)}</h3>")


def exact(text: str, key: str, title: str = "") -> None:
    """Every character of `text`, with a button that copies it."""
    panel([markup.pane(title, markup.marked(text, limit=500_000), "ak-whole", copy=text)], key)


@contextmanager
def reported() -> Iterator[None]:
    """Shows an error that is meant for the user where it happens, and goes on with the page."""
    try:
        yield
    except AgentkitError as error:
        say(str(error), "bad")
