"""The list of presets on the left, and the chosen or linked one on the right."""

import streamlit as st

from agentkit.presets import links
from agentkit.store import catalogue, library, versions
from agentkit.ui import panel
from agentkit.ui.presets import addresses, detail, importing, markup, pager, sharing

_PAGE_SIZE = 25
_PLACES: dict[str, catalogue.Source | None] = {
    "All": None,
    "Saved": "library",
    "Team files": "team",
    "Shipped": "shipped",
    "Archived": None,
}
_EMPTY = {
    "Saved": "Nothing is saved yet. Edit a preset in the Playground and press Save, or import one.",
    "Team files": "Set AGENTKIT_PROMPTS to a folder of YAML files to list them here.",
}


def draw() -> None:
    st.html(markup.style())
    left, right = st.columns([3, 7], gap="medium")
    linked = addresses.link_parameters()
    reference = "" if linked else st.query_params.get(addresses.SHOW)
    with left, panel.reported():
        reference = _draw_list(reference)
    with right, panel.reported():
        if links.PARAMETER in linked:
            detail.draw_linked(links.from_url(linked[links.PARAMETER]))
        elif linked:
            detail.draw_version(versions.by_id(linked[addresses.VERSION]))
        elif reference and (version := library.resolve_version(reference)):
            detail.draw_version(version)
        elif reference:
            detail.draw_file(library.resolve_name(reference), reference)


def _draw_list(reference: str | None) -> str | None:
    """Gives the preset to show: the first in the list, until one is chosen."""
    with st.container(horizontal=True, gap="xsmall"):
        text = st.text_input(
            "Search presets",
            placeholder="Search",
            label_visibility="collapsed",
            icon=":material/search:",
            live=True,
        )
        place = st.selectbox("Show", _PLACES, label_visibility="collapsed", width=115)
    source, archived, key = _PLACES[place], place == "Archived", f"presets.{place}.{text}"
    page = catalogue.search(
        text, source=source, archived=archived, page=pager.number(key), size=_PAGE_SIZE
    )
    with st.container(horizontal=True, gap="xsmall"):
        if st.button("Import", icon=":material/upload:", width="stretch"):
            importing.open_dialog()
        if st.button(
            "Export", icon=":material/download:", width="stretch", disabled=not page.items
        ):
            sharing.open_export(text, source, archived)
    if page.items:
        if reference is None:
            reference = next((e for e in page.items if e.preset), page.items[0]).reference
        rows = markup.entries(page.items, reference.partition("@")[0])
        if request := panel.panel([rows], "preset_list"):
            addresses.show(str(request.get("show")))
    else:
        panel.caption("No preset matches." if text else _EMPTY.get(place, "No presets here."))
    pager.draw(key, page.more)
    return reference
