"""The user's own prices for models."""

import streamlit as st

from agentkit.errors import InputError
from agentkit.models.resolve import EMBEDDED
from agentkit.store import prices
from agentkit.ui import access, panel
from agentkit.ui.model_menu import model_choices
from agentkit.ui.settings.layout import card, row, section


def draw() -> None:
    section(
        "Prices",
        "Well-known models are priced already. A price set here comes first, for past runs too. "
        "A model with no price shows no cost.",
    )
    for model, price in prices.user_prices().items():
        details = f"${price.input:g} read and ${price.output:g} written, for a million tokens"
        with card(f"price_{model}"), row(model, details):
            if not access.is_shared() and st.button("Remove", key=f"remove_price_{model}"):
                prices.set_price(model, None)
                st.rerun()
    if access.is_shared():
        panel.say("On a shared server the operator sets prices, as they hold for everybody's runs.")
    else:
        _form()


def _form() -> None:
    with st.form("price"), st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox(
            "Model", model_choices(), None, placeholder="CONNECTION:NAME", accept_new_options=True
        )
        read, written = (
            st.number_input(f"$ a million {way}", 0.0, None, None, 0.1, "%g", width=170)
            for way in ("read", "written")
        )
        submitted = st.form_submit_button("Set the price", type="primary")
    if submitted:
        with panel.reported():
            _set((name or "").strip(), read, written)
            st.rerun()


def _set(model: str, read: float | None, written: float | None) -> None:
    if model != EMBEDDED and not all(model.partition(":")):
        raise InputError("Name the model as a preset does, such as openai:gpt-4.1-mini.")
    if read is None or written is None:
        raise InputError("Give both prices: for tokens read, and for tokens written.")
    prices.set_price(model, prices.Price(read, written))
