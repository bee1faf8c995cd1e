"""Times as the visitor's own clock shows them."""

from datetime import datetime, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import streamlit as st

from agentkit.markup.run_facts import moment


def zone() -> tzinfo | None:
    """The browser's time zone; None stands for the server's."""
    try:
        return ZoneInfo(st.context.timezone or "")
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return None


def shown(when: datetime) -> str:
    return moment(when, zone())
