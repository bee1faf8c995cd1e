"""Saving to the library, and choosing what to do when somebody else saved first."""

import streamlit as st

from agentkit.errors import InputError
from agentkit.presets.schema import Preset
from agentkit.store import folders, names, versions
from agentkit.store.versions import ConflictError, Version
from agentkit.ui import access, clock, lasting_dialog, panel
from agentkit.ui import draft as drafts
from agentkit.ui.draft import Draft
from agentkit.ui.presets import markup


def open_dialog(draft: Draft) -> None:
    forget_conflict()
    lasting_dialog.show("Save to the library", lambda: _save_draft(draft))


def _save_draft(draft: Draft) -> None:
    st.html(markup.style())
    if saved := form(draft.preset(), draft):
        drafts.mark_saved(saved.preset, saved.number)
        announce(saved)
        lasting_dialog.close()
        st.rerun()


def announce(saved: Version) -> None:
    st.toast(f"Saved as version {saved.number}", icon=":material/check:")


def forget_conflict() -> None:
    st.session_state.pop("save_conflict", None)


def usable_name(name: str) -> str:
    """A saved preset with a team file's name would make that name ambiguous for everybody."""
    name = names.checked_name(name)
    if name in folders.file_names("team") and versions.is_archived(name) is not False:
        raise InputError(f"{name} is a file in the team's folder. Choose another name.")
    return name


def form(preset: Preset, draft: Draft | None = None, note: str = "") -> Version | None:
    """Asks for a name and a note, inside a dialog. Gives the version once it is saved."""
    with st.form("save", border=False):
        name = st.text_input("Name", preset.name).strip()
        note = st.text_input("Note", note, placeholder="What changed, and why")
        pressed = st.form_submit_button("Save", type="primary")
    # A version number says nothing about another name's history.
    origin = draft if draft and draft.base and name == draft.opened["name"] else None
    if pressed:
        forget_conflict()
        named = preset.changed({"name": usable_name(name)})
        if saved := _attempt(named, origin.base if origin else None, note):
            return saved
    conflict: ConflictError | None = st.session_state.get("save_conflict")
    if conflict:
        return _choose(conflict, origin, note)
    if draft and draft.fields != draft.opened:
        panel.html(markup.changes(Preset.from_data(draft.opened), preset))
    return None


def _attempt(preset: Preset, base: int | None, note: str) -> Version | None:
    try:
        return versions.save(preset, base=base, author=access.author(), note=note)
    except ConflictError as conflict:
        st.session_state.save_conflict = conflict
        return None


def _choose(conflict: ConflictError, origin: Draft | None, note: str) -> Version | None:
    mine, theirs = conflict.mine, conflict.theirs
    by = f" by {theirs.author}" if theirs.author else ""
    said = f", with the note “{theirs.note[:300]}”" if theirs.note else ""
    cause = "Your edit began from an earlier version" if origin else "This name is taken"
    panel.say(
        f"Not saved yet. {cause}: {theirs.reference} was saved{by} at "
        f"{clock.shown(theirs.saved_at)}{said}. Choose below, or save under another name. "
        "That version stays in the history either way.",
        "caught",
    )
    panel.caption(f"Struck through: only in version {theirs.number}. Underlined: only in yours.")
    panel.html(markup.changes(theirs.preset, mine))
    both = _combined(origin, theirs.preset) if origin else None
    chosen = None
    with st.container(horizontal=True):
        if both and st.button("Keep both edits", type="primary"):
            chosen = both
        if st.button(f"Save mine as version {theirs.number + 1}"):
            chosen = mine
        if origin and st.button("Open theirs", help="Yours stays in the preset menu, unsaved."):
            drafts.open_preset(theirs.preset, theirs.reference, theirs.number)
            lasting_dialog.close()
            st.rerun()
    if chosen is None:
        return None
    saved = _attempt(chosen, theirs.number, note)
    if saved is None:
        # Yet another version came in meanwhile, so the choice is offered again.
        st.rerun(scope="fragment")
    return saved


def _combined(draft: Draft, theirs: Preset) -> Preset | None:
    """Both edits in one preset; None where they changed one field in different ways."""
    their_fields = theirs.model_dump(mode="json")
    mine = {key: value for key, value in draft.fields.items() if value != draft.opened[key]}
    clash = any(their_fields[key] not in (draft.opened[key], mine[key]) for key in mine)
    return theirs.changed(mine) if mine and not clash else None
