"""Fields that starting and resuming share."""

from typing import Any

import streamlit as st

from agentkit.api.experiments import Pace


def kept(name: str) -> dict[str, Any]:
    """Options for a widget whose value outlasts a look at the results or at another page."""
    return {"key": f"experiment_{name}", "persist_state": "session"}


def pace_fields(before: Pace, place: str) -> Pace:
    """Never with a cluster: only the command line names one."""
    with st.container(horizontal=True):
        concurrency = st.number_input(
            "Runs at once",
            1,
            256,
            before.concurrency,
            placeholder="4, or 1 if embedded",
            **kept(f"concurrency_{place}"),
        )
        rate = st.number_input(
            "Requests a minute",
            0.1,
            None,
            before.requests_per_minute,
            10.0,
            "%g",
            placeholder="No limit",
            **kept(f"rate_{place}"),
        )
        budget = st.number_input(
            "Token budget",
            1,
            None,
            before.token_budget,
            10_000,
            placeholder="No limit",
            **kept(f"budget_{place}"),
        )
    return Pace.of(concurrency=concurrency, requests_per_minute=rate, token_budget=budget)
