"""A saved preset's versions and labels."""

import streamlit as st

from agentkit.store import labels, versions
from agentkit.store.versions import Version
from agentkit.ui import access, clock, panel
from agentkit.ui.presets import addresses, markup, pager

_PAGE_SIZE = 10
_MOST_MOVES = 200


def draw_versions(shown: Version, newest: Version) -> None:
    name, key = shown.name, f"history.{shown.name}"
    page = versions.history(name, page=pager.number(key), size=_PAGE_SIZE)
    labelled = labels.current(name)
    rows = (
        (
            markup.link_to(f"library:{v.reference}", f"Version {v.number}")
            + markup.label_chips(label for label, n in labelled.items() if n == v.number),
            *map(markup.cell, (clock.shown(v.saved_at), v.author, v.note)),
        )
        for v in page.items
    )
    if request := panel.panel([markup.table(("Version", "Saved", "By", "Note"), rows)], "history"):
        addresses.show(str(request.get("show")))
    pager.draw(key, page.more)
    if newest.number == 1:
        panel.caption("Save an edit from the Playground, and compare the versions here.")
        return
    first = shown.number if shown.number < newest.number else newest.number - 1
    with st.container(horizontal=True):
        before = st.number_input("Compare version", 1, newest.number, first, width=150)
        after = st.number_input("With version", 1, newest.number, newest.number, width=150)
    panel.html(markup.changes(versions.get(name, before).preset, versions.get(name, after).preset))


def draw_labels(shown: Version, newest: Version) -> None:
    name = shown.name
    current = labels.current(name)
    panel.caption(f"A label points at one version. Programs load it as {name}@production.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        offered = list(dict.fromkeys([*current, "production", "staging"]))
        label = st.selectbox("Label", offered, accept_new_options=True, width=200)
        number = st.number_input("Version", 1, newest.number, shown.number, width=130)
        move = st.button("Set label")
        remove = label in current and st.button("Remove label", type="tertiary")
    if label and (move or remove):
        with panel.reported():
            labels.move(name, label, number if move else None, author=access.author())
            st.rerun()
    if current:
        places = ((markup.cell(f"{name}@{label}"), str(n)) for label, n in current.items())
        panel.html(markup.table(("Label", "Version"), places))
    if moves := labels.moves(name)[:_MOST_MOVES]:
        rows = (map(markup.cell, (_change(m), clock.shown(m.moved_at), m.author)) for m in moves)
        panel.html(markup.table(("Record", "When", "By"), rows))


def _change(move: labels.Move) -> str:
    if move.after is None:
        return f"{move.label} removed from version {move.before}"
    if move.before is None:
        return f"{move.label} set to version {move.after}"
    return f"{move.label} moved from version {move.before} to {move.after}"
