"""One preset, and all that can be done with it."""

from contextlib import suppress

import streamlit as st

from agentkit.errors import InputError
from agentkit.markup.text import escape
from agentkit.presets.schema import Preset
from agentkit.store import labels, library, versions
from agentkit.store.versions import ConflictError, Version
from agentkit.ui import access, clock, panel
from agentkit.ui import draft as drafts
from agentkit.ui.navigation import go_to
from agentkit.ui.presets import addresses, history, markup, overview, saving, sharing


def draw_linked(preset: Preset) -> None:
    _title(preset, "From a link. Nothing has been run or stored.")
    with st.container(horizontal=True, gap="xsmall"):
        if _open_button():
            drafts.open_preset(preset, f"{preset.name} (link)".strip())
            go_to("playground")
        if st.button("Save to the library", icon=":material/save:"):
            saving.forget_conflict()
            _keep(preset)
    overview.draw(preset)


def draw_file(preset: Preset, reference: str) -> None:
    _title(preset, "A read-only file. An edit is saved to the library.")
    with st.container(horizontal=True, gap="xsmall"):
        _common_actions(preset, reference, None)
    overview.draw(preset)


def draw_version(version: Version) -> None:
    name, newest = version.name, versions.get(version.name)
    archived, is_newest = versions.is_archived(name), version.number == newest.number
    facts = [
        f"Version {version.number} of {newest.number}" + (", archived" if archived else ""),
        version.author,
        clock.shown(version.saved_at),
        version.note[:300],
    ]
    worn = [label for label, number in labels.current(name).items() if number == version.number]
    _title(version.preset, " · ".join(filter(None, facts)), markup.label_chips(worn))
    with st.container(horizontal=True, gap="xsmall"):
        reference = f"library:{name if is_newest else version.reference}"
        _common_actions(version.preset, reference, version)
        if not is_newest and st.button("Restore", icon=":material/history:"):
            saving.announce(versions.restore(name, version.number, author=access.author()))
            addresses.show(f"library:{name}")
        if st.button("Unarchive" if archived else "Archive", icon=":material/archive:"):
            versions.archive(name, not archived)
            addresses.show(reference)
    tabs = st.tabs(["Preset", "History", "Labels"], key="preset_tab", on_change="rerun")
    if tabs[0].open:
        with tabs[0]:
            overview.draw(version.preset)
    for tab, draw in zip(tabs[1:], (history.draw_versions, history.draw_labels), strict=True):
        if tab.open:
            with tab:
                draw(version, newest)


def _title(preset: Preset, origin: str, chips: str = "") -> None:
    about = f"<div>{markup.cell(preset.about)}</div>" if preset.about else ""
    title = f'<h3 class="ak-title">{escape(preset.name or "Unnamed preset")}{chips}</h3>'
    panel.html(f'{title}{about}<div class="ak-dim">{escape(origin)}</div>')


def _open_button() -> bool:
    return st.button("Open in Playground", type="primary", icon=":material/science:")


def _common_actions(preset: Preset, reference: str, version: Version | None) -> None:
    if _open_button():
        drafts.open_named(_shortest(reference, preset))
        go_to("playground")
    if st.button("Share", icon=":material/share:"):
        sharing.open_for(preset, version)
    if st.button("Duplicate", icon=":material/content_copy:"):
        _duplicate(preset)


def _shortest(reference: str, preset: Preset) -> str:
    """The Playground keeps edits under the plain name, so use that where it means this preset."""
    plain = reference.partition(":")[2]
    with suppress(InputError):
        if library.resolve_name(plain) == preset:
            return plain
    return reference


@st.dialog("Save to the library", width="medium")
def _keep(preset: Preset) -> None:
    with panel.reported():
        if saved := saving.form(preset, note="From a link"):
            saving.announce(saved)
            addresses.show(f"library:{saved.name}")


@st.dialog("Duplicate")
def _duplicate(preset: Preset) -> None:
    with st.form("duplicate", border=False):
        name = st.text_input("Name of the copy", f"{preset.name}-copy")
        pressed = st.form_submit_button("Duplicate", type="primary")
    if pressed:
        with panel.reported():
            try:
                copy = versions.duplicate(preset, saving.usable_name(name), author=access.author())
            except ConflictError:
                raise InputError(f"The name {name} is taken. Choose another.") from None
            addresses.show(f"library:{copy.name}")
