"""The Playground's kinds of widget with nothing behind them: what Streamlit itself costs."""

import streamlit as st


def page() -> None:
    with st.sidebar:
        st.selectbox("Preset", ["calculator"])
        st.button("Save", icon=":material/save:")
        with st.tabs(["Prompt", "Tools", "Stop", "Options"])[0]:
            for part in ("Prefix", "Format instructions", "Suffix"):
                st.text_area(part, help=part)
    st.text_area("Question")
    st.button("Run", type="primary")
    st.segmented_control("Compare", ["One run", "Custom"])
    st.selectbox("Model", ["embedded"])
    st.toggle("Show whitespace")
    st.popover("More")
    panel = '<div class="ak-preview ak-verdict"></div>'
    st.components.v2.component("panel", html=panel, isolate_styles=False)()


pages = [st.Page(page, title=name, url_path=name) for name in "abcde"]
st.navigation(pages, position="top").run()
