"""Saying what a run will download before it starts, and showing the download."""

from collections.abc import Sequence

import streamlit as st

from agentkit.models import embedded
from agentkit.models.resolve import EMBEDDED
from agentkit.presets.schema import Preset
from agentkit.tools.documents import library
from agentkit.ui import panel


def size(count: int) -> str:
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{count / 1e6:.0f} MB"


@st.cache_data(ttl=60, show_spinner=False)
def _model_bytes(source: str) -> int | None:
    """For any model but the default, finding this out takes a request to the hub."""
    return embedded.download_size()


def announce(presets: Sequence[Preset]) -> None:
    if any(preset.model == EMBEDDED for preset in presets) and not embedded.is_ready():
        count = _model_bytes(embedded.source())
        amount = f" ({size(count)})" if count else ""
        panel.caption(f"The first run downloads {embedded.source()}{amount}. It needs no key.")
    searches = any(tool.use == "documents" for preset in presets for tool in preset.tools)
    if searches and (count := library.download_size()):
        panel.caption(f"The first search of documents downloads a small model ({size(count)}).")


def progress(now: embedded.Progress) -> None:
    text = f"{now.stage} the model: {size(now.done)} of {size(now.total)}"
    st.progress(min(now.done / max(now.total, 1), 1.0), text)
