"""Bringing presets in. What was read is shown first, and stored only on a second click."""

import re
from collections.abc import Callable

import streamlit as st

from agentkit.api.sharing import name_from_file, read_presets
from agentkit.errors import InputError
from agentkit.presets import langchain_import, links, plain_yaml
from agentkit.presets.schema import BUILT_IN_TOOLS, Preset, ToolSpec
from agentkit.store import versions
from agentkit.ui import access, panel, session
from agentkit.ui.presets import addresses, markup, overview, saving

_MOST_LISTED = 200


def open_dialog() -> None:
    st.session_state.pop("import_found", None)
    saving.forget_conflict()
    _dialog()


@st.dialog("Import", width="medium")
def _dialog() -> None:
    found: list[Preset] | None = st.session_state.get("import_found")
    with panel.reported():
        if not found:
            _ask()
        elif len(found) > 1:
            _confirm_many(found)
        else:
            if saved := saving.form(found[0], note="Imported"):
                saving.announce(saved)
                addresses.show(f"library:{saved.name}")
            overview.draw_prompt(found[0], "import_prompt")


def _ask() -> None:
    readers: dict[str, Callable[[], list[Preset]]] = {
        "File": _file,
        "LangChain template": _template,
        "Link": _link,
        "LangSmith": _langsmith,
    }
    way = st.segmented_control(
        "From", list(readers), default="File", required=True, label_visibility="collapsed"
    )
    if found := readers[way]():
        st.session_state.import_found = found
        st.rerun(scope="fragment")


def _file() -> list[Preset]:
    upload = st.file_uploader(
        "YAML with one preset or many, or a prompt that LangChain saved",
        ["yaml", "yml", "json", "txt"],
        max_upload_size=plain_yaml.MAX_BYTES // 10**6,
    )
    if upload is None:
        return []
    name = name_from_file(upload.name)
    return read_presets(upload.getvalue(), upload.name, default_name=name, base=_base())


def _template() -> list[Preset]:
    with st.form("import_template", border=False):
        text = st.text_area("The whole template", height=260, key="template")
        uses = st.multiselect("Tools, if it holds `{tools}`", BUILT_IN_TOOLS, "calculator")
        if not st.form_submit_button("Read", type="primary"):
            return []
    return [langchain_import.from_template(text, _base(tuple(uses)))]


def _link() -> list[Preset]:
    with st.form("import_link", border=False):
        pasted = st.text_input("A link from any installation")
        if not st.form_submit_button("Read", type="primary"):
            return []
    if short := re.search(rf"[?&]{addresses.VERSION}=(\w+)", pasted):
        return [versions.by_id(short[1]).preset]
    return [links.from_url(pasted)]


def _langsmith() -> list[Preset]:
    with st.form("import_langsmith", border=False):
        name = st.text_input("Prompt name", placeholder="hwchase17/react")
        panel.caption("Only its text is taken. A private prompt needs a LangSmith key in Settings.")
        if not st.form_submit_button("Fetch", type="primary"):
            return []
    key = session.keyring().get("LANGSMITH_API_KEY")
    with st.spinner("Asking LangSmith"):
        return [langchain_import.from_langsmith(name, key, _base())]


def _base(uses: tuple[str, ...] = ("calculator",)) -> Preset:
    """A LangChain prompt brings no tools, so it gets one to try it with."""
    return Preset(tools=tuple(ToolSpec(use=use) for use in uses))


def _confirm_many(found: list[Preset]) -> None:
    taken = {p.name for p in found if versions.is_archived(p.name.strip()) is not None}
    rows = (
        (markup.cell(p.name), "taken" if p.name in taken else "new", markup.cell(p.about[:200]))
        for p in found[:_MOST_LISTED]
    )
    with st.container(height=300 if len(found) > 8 else "content", border=False):
        panel.html(markup.table(("Name", "In the library", "About"), rows))
    if taken and not st.checkbox(f"Add a new version where the name is taken ({len(taken):,})"):
        found = [preset for preset in found if preset.name not in taken]
    if st.button(f"Import {len(found):,}", type="primary", disabled=not found):
        for preset in found:
            try:
                saving.usable_name(preset.name)
            except InputError as error:
                raise InputError(f"Nothing was imported. {error}") from None
        saved = versions.import_presets(found, author=access.author(), note="Imported")
        st.toast(f"Imported {len(saved):,}", icon=":material/check:")
        addresses.show(f"library:{saved[0].name}")
