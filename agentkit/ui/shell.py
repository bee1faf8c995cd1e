"""What every page has around it: settings, sign-in, style and navigation."""

from collections.abc import Callable
from contextvars import ContextVar

import streamlit as st

from agentkit.api.environment import load_environment
from agentkit.markup.text import stylesheet
from agentkit.ui import access, lasting_dialog, panel, session, sign_in, warming
from agentkit.ui.navigation import PAGES, go_to
from agentkit.ui.presets import addresses

_navigating: ContextVar[bool] = ContextVar("navigating", default=False)


def run_app() -> None:
    # With no icon of its own, the tab would fetch the page's icon from Google.
    st.set_page_config(page_icon="🛑", layout="wide", initial_sidebar_state=380)
    pages = [
        st.Page(
            f"pages/{name}.py",
            title=name.title(),
            icon=f":material/{icon}:",
            default=name == "playground",
            url_path="home" if name == "playground" else name,
        )
        for name, icon in PAGES.items()
    ]
    # The default page answers only at the root, and people will type its name all the same.
    alias = st.Page(lambda: go_to("playground"), url_path="playground", visibility="hidden")
    chosen = st.navigation([*pages, alias], position="top")
    # Not an image, for which Streamlit would load NumPy and Pillow. The name is in page.css.
    st.logo(":material/rule:")
    st.html(f"<style>{stylesheet()}{panel.asset('page.css')}</style>")
    with panel.reported():
        load_environment()
        # A run that ends without st.stop makes Streamlit drop the session's earlier fragments.
        if refusal := access.refusal():
            sign_in.draw_refusal(refusal)
        elif chosen.url_path in ("", "playground") and (link := addresses.link_parameters()):
            go_to("presets", **link)
        else:
            _serve(chosen.run)


def _serve(run_page: Callable[[], None]) -> None:
    if address := access.author():
        sign_in.draw_account(address)
    script = panel.asset("page.js").replace("BROWSER_ID", session.browser_id())
    st.html(f"<script>{script}{panel.asset('theme.js')}</script>", unsafe_allow_javascript=True)
    token = _navigating.set(True)
    try:
        run_page()
    finally:
        _navigating.reset(token)


def page(draw: Callable[[], None]) -> None:
    """All that a file in pages/ does."""
    if not _navigating.get():
        # On a cold server Streamlit runs the page's file without app.py.
        run_app()
        return
    with panel.reported():
        access.admit()
        draw()
        lasting_dialog.draw_open()
    warming.while_the_user_reads()
