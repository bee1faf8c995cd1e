"""Handing a preset over: as a link, a file or a script."""

import re
from collections.abc import Sequence

import streamlit as st

from agentkit.presets import files, links
from agentkit.presets.schema import Preset
from agentkit.store import catalogue, paging, versions
from agentkit.store.versions import Version
from agentkit.ui import access, lasting_dialog, panel
from agentkit.ui.draft import Draft
from agentkit.ui.presets import addresses


def open_for_draft(draft: Draft) -> None:
    lasting_dialog.show("Share", lambda: _share_draft(draft))


def _share_draft(draft: Draft) -> None:
    preset = draft.preset()
    began = versions.get(draft.opened["name"], draft.base) if draft.base else None
    _ways(preset, began if began and began.preset == preset else None)


@st.dialog("Share", width="medium")
def open_for(preset: Preset, version: Version | None) -> None:
    _ways(preset, version)


def _ways(preset: Preset, version: Version | None) -> None:
    link, file, script = st.tabs(["Link", "YAML", "Script"], key="share_way", on_change="rerun")
    stem = re.sub(r"[^\w-]+", "-", preset.name).strip("-") or "preset"
    if link.open:
        with link, panel.reported():
            _links(preset, version)
    if file.open:
        with file:
            panel.caption("For a git repository, the team's folder, or Import.")
            _offer(files.dumps(preset), f"{stem}.yaml")
    if script.open:
        from agentkit.api.script import langchain_script

        with script, panel.reported():
            panel.caption("A LangChain program that sends the same requests.")
            # With the suffix, a preset called `langchain` cannot shadow the script's imports.
            _offer(langchain_script(preset), f"{stem}_agent.py")


def _links(preset: Preset, version: Version | None) -> None:
    if version:
        panel.caption(f"Short link to {version.reference}. It opens on this server only.")
        st.code(addresses.short_link(version.id), language=None)
    elif access.is_shared():
        panel.caption("Save it to the library to get a short link too.")
    whole = links.to_url(preset, addresses.root())
    panel.caption(
        "This link holds the whole preset. On an installation at another address, paste it "
        "under Presets, Import."
    )
    st.code(whole, language=None)
    panel.caption("Opening a link runs nothing. It names the model, but holds no endpoint or key.")


def _offer(text: str, file_name: str) -> None:
    panel.exact(text, "shared_text", file_name)
    _download(text, file_name)


def _download(text: str, file_name: str) -> None:
    st.download_button(
        "Download", text, file_name, on_click="ignore", icon=":material/download:", type="primary"
    )


def open_export(text: str, source: catalogue.Source | None, archived: bool) -> None:
    """Offers all that the list's search finds, on any of its pages."""
    found = catalogue.search(text, source=source, archived=archived, size=paging.MAX_PAGE_SIZE)
    _export(found.items, found.more)


@st.dialog("Export as YAML")
def _export(entries: Sequence[catalogue.Entry], more: bool) -> None:
    # Of two with one name, the first is what the name means, and an import keeps only one.
    presets: dict[str, Preset] = {}
    for entry in entries:
        if entry.preset:
            presets.setdefault(entry.name, entry.preset)
    chosen = st.multiselect("Presets", presets, placeholder=f"All {len(presets):,} in the list")
    if more:
        panel.say(f"A file holds the first {len(entries):,}. Search to reach the rest.", "caught")
    if broken := [entry.name for entry in entries if not entry.preset]:
        panel.say(f"Left out, as they cannot be read: {', '.join(broken)}.", "caught")
    panel.caption("One file, with the newest version of each.")
    _download(files.dumps(presets[name] for name in chosen or presets), "presets.yaml")
