"""What a refused visitor sees, and the way out for one who is signed in."""

import streamlit as st

from agentkit.ui import access, panel

# The provider sends everybody back to the root, so the tab remembers where it was going.
_REMEMBER = """
if (location.search || !sessionStorage.agentkitGoal) sessionStorage.agentkitGoal = location.href;
"""
_RETURN = """{
  const goal = sessionStorage.agentkitGoal;
  sessionStorage.removeItem("agentkitGoal");
  if (goal && goal !== location.href) location.replace(goal);
}"""
_ACCOUNT_STYLE = """
[data-testid="stLayoutWrapper"]:has(> .st-key-account) {
  position: fixed; top: 0.75rem; right: 3.4rem; width: auto; z-index: 999991;
}
[data-testid="stMainMenu"] { margin-left: 7rem; }
"""


def draw_refusal(refusal: access.Refusal) -> None:
    st.session_state.clear()
    width = 760 if refusal.kind == "set-up" else 420
    st.space("large")
    with st.container(horizontal_alignment="center"), st.container(border=True, width=width):
        st.subheader("ReAct Playground", anchor=False)
        if refusal.kind == "signed-out":
            panel.caption(refusal.reason)
            if st.button("Sign in", type="primary", icon=":material/login:", width="stretch"):
                st.login()
            st.html(f"<script>{_REMEMBER}</script>", unsafe_allow_javascript=True)
        else:
            panel.say(refusal.reason, "caught")
        if refusal.kind == "not-allowed":
            _sign_out_button()


def draw_account(address: str) -> None:
    st.html(f"<style>{_ACCOUNT_STYLE}</style>")
    st.html(f"<script>{_RETURN}</script>", unsafe_allow_javascript=True)
    with (
        st.container(key="account", width="content"),
        st.popover("Account", icon=":material/account_circle:", type="tertiary"),
    ):
        panel.caption(f"Signed in as {address}")
        _sign_out_button()


def _sign_out_button() -> None:
    st.button("Sign out", icon=":material/logout:", on_click=st.logout)
