"""Exporting, importing and deleting runs."""

from collections.abc import Sequence

import streamlit as st

from agentkit.api.runs import Format, export_runs, import_runs
from agentkit.errors import InputError
from agentkit.markup.run_facts import count
from agentkit.markup.run_json import MAX_BYTES
from agentkit.store import runs
from agentkit.ui import access, panel
from agentkit.ui.runs import place

_FORMATS: dict[Format, tuple[str, str, str]] = {
    "html": ("Web page", "html", "One file that opens in any browser, with no app or network."),
    "markdown": ("Markdown", "md", "For a ticket, a wiki or a pull request."),
    "json": ("JSON", "json", "The whole record. It can be imported again."),
}
"""Label, file suffix and use."""


def export_button(ids: Sequence[str]) -> None:
    if st.button("Export", icon=":material/download:"):
        _ask_export(list(ids))


@st.dialog("Export")
def _ask_export(ids: list[str]) -> None:
    chosen = st.radio(
        "Format",
        list(_FORMATS),
        index=0 if len(ids) <= 2 else 2,
        format_func=lambda format: _FORMATS[format][0],
        captions=[use for *_, use in _FORMATS.values()],
        label_visibility="collapsed",
    )
    st.caption("Each holds the full prompts, the tools' results, the preset and the note.")
    with panel.reported():
        with st.spinner("Writing the file"):
            text = export_runs(ids, chosen)
        stem = f"run-{ids[0][:12]}" if len(ids) == 1 else f"{len(ids)}-runs"
        label, suffix, _ = _FORMATS[chosen]
        st.download_button(
            f"Download {label}", text, f"{stem}.{suffix}", type="primary", on_click="ignore"
        )


@st.dialog("Import runs")
def ask_import() -> None:
    st.caption("A JSON export, or the lines from `agentkit run --json`. No stored run is replaced.")
    file = st.file_uploader(
        "File of runs", max_upload_size=MAX_BYTES // 10**6, label_visibility="collapsed"
    )
    if file:
        with panel.reported():
            with st.spinner("Importing"):
                imported = import_runs(file.getvalue(), author=access.author(), name=file.name)
            _finish(imported.sentence)


@st.dialog("Delete for good?")
def ask_delete(ids: list[str]) -> None:
    st.write(f"This deletes {count(len(ids))}, and cannot be undone. Reruns stay.")
    with st.container(horizontal=True):
        confirmed = st.button(f"Delete {count(len(ids))}", type="primary")
        if st.button("Cancel"):
            st.rerun()
    if not confirmed:
        return
    refusals = []
    for run_id in ids:
        try:
            _delete(run_id)
        except InputError as refusal:
            refusals.append(str(refusal))
        else:
            if run_id in place.selected():
                place.selected().remove(run_id)
    reasons = list(dict.fromkeys(refusals))
    if len(refusals) == len(ids):
        panel.say("\n".join(reasons), "bad")
    else:
        kept = [f"Kept {count(len(refusals))}:", *reasons] if refusals else []
        _finish(" ".join([f"Deleted {count(len(ids) - len(refusals))}.", *kept]))


def is_own(summary: runs.RunSummary) -> bool:
    """On a shared server, a run without an author is the operator's."""
    return summary.author == access.author() or (summary.author is None and not access.is_shared())


def _delete(run_id: str) -> None:
    if not is_own(runs.summary(run_id)):
        raise InputError("Only its author can delete a run.")
    runs.delete(run_id, access.author())


def _finish(message: str) -> None:
    st.session_state.runs_message = message
    place.show()
    st.rerun()
