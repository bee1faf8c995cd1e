"""Searching the stored runs, and acting on those that are ticked."""

from collections.abc import Callable
from datetime import datetime, time
from typing import Any

import streamlit as st

from agentkit.agent.findings import title
from agentkit.markup import words
from agentkit.markup.run_facts import count
from agentkit.store import runs
from agentkit.ui import clock, panel
from agentkit.ui.navigation import go_to
from agentkit.ui.runs import dialogs, place
from agentkit.ui.runs.table import table

PAGE_SIZE = 25
_EMPTY_FILTERS = {"text": "", "dates": ()} | dict.fromkeys(
    ("preset", "model", "outcome", "finding")
)


def draw() -> None:
    choices = runs.choices()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Runs", anchor=False)
        if st.button("Import", icon=":material/upload:"):
            dialogs.ask_import()
    if message := st.session_state.pop("runs_message", None):
        panel.say(message, "good")
    if not choices.outcomes:
        _nothing_yet()
        return
    filters = _filters(choices)
    page = st.session_state.get("runs_page", 0)
    found = runs.search(**filters, page=page, size=PAGE_SIZE)
    if not found.items and page:
        _turn(0)
        st.rerun()
    _selection([summary.id for summary in found.items])
    if not found.items:
        panel.say("No run matches.")
        st.button("Clear the filters", on_click=_clear_filters)
        return
    _answer(panel.panel([table(found.items, place.selected(), clock.zone())], "runs_table"))
    if page or found.more:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Newer", disabled=not page, on_click=_turn, args=(page - 1,))
            st.button("Older", disabled=not found.more, on_click=_turn, args=(page + 1,))
            st.caption(f"Runs {page * PAGE_SIZE + 1:,} to {page * PAGE_SIZE + len(found.items):,}")


def _nothing_yet() -> None:
    with st.container(border=True):
        st.markdown(
            "**No runs yet.** Every run is kept here as it goes, with its whole preset, so that "
            "you can find it again, compare it with another, or send it to a colleague."
        )
        if st.button("Make one in the Playground", type="primary", icon=":material/science:"):
            go_to("playground")


def _turn(page: int) -> None:
    st.session_state.runs_page = page


def _clear_filters() -> None:
    st.session_state.update({f"runs_{name}": empty for name, empty in _EMPTY_FILTERS.items()})


def _filter(name: str) -> dict[str, Any]:
    """What all filters share: they outlast a visit to a run, and go back to the first page."""
    return {
        "key": f"runs_{name}",
        "label_visibility": "collapsed",
        "persist_state": "session",
        "on_change": lambda: _turn(0),
    }


def _filters(choices: runs.Choices) -> dict[str, Any]:
    search, *columns, calendar = st.columns([2.6, 1.6, 1.6, 1.6, 1.6, 2.8], gap="xsmall")
    found: dict[str, Any] = {
        "text": search.text_input(
            "Search",
            placeholder="Question, answer or note",
            icon=":material/search:",
            **_filter("text"),
        )
    }
    menus: dict[str, tuple[list[str], Callable[[Any], str]]] = {
        "preset": (choices.presets, str),
        "model": (choices.models, str),
        "outcome": (choices.outcomes, words.OUTCOMES.__getitem__),
        "finding": (choices.findings, title),
    }
    for column, (name, (options, label)) in zip(columns, menus.items(), strict=True):
        found[name] = column.selectbox(
            name.title(), options, None, label, placeholder=name.title(), **_filter(name)
        )
    days = calendar.date_input("Dates", [], format="YYYY-MM-DD", **_filter("dates"))
    for name, day, moment in zip(("since", "until"), days, (time.min, time.max), strict=False):
        found[name] = datetime.combine(day, moment, clock.zone())
    return found


def _selection(listed: list[str]) -> None:
    selected = place.selected()
    with st.container(horizontal=True, vertical_alignment="center", key="runs_selection"):
        if not selected:
            st.caption("Open a run, or tick two to compare them.")
            return
        hint = " Tick another to compare." if len(selected) == 1 else ""
        st.caption(f"{count(len(selected))} ticked.{hint}")
        if others := [run_id for run_id in listed if run_id not in selected]:
            st.button("Tick this page", type="tertiary", on_click=selected.extend, args=(others,))
        st.button("Clear", type="tertiary", on_click=selected.clear)
        st.button(
            "Compare",
            type="primary",
            icon=":material/compare_arrows:",
            disabled=len(selected) != 2,
            on_click=place.show,
            args=tuple(selected),
        )
        dialogs.export_button(selected)
        if st.button("Delete", icon=":material/delete:"):
            dialogs.ask_delete(list(selected))


def _answer(request: dict[str, Any] | None) -> None:
    match request:
        case {"do": "open", "run": str(run_id)}:
            place.show(run_id)
            st.rerun()
        case {"do": "select", "run": str(run_id)}:
            selected = place.selected()
            (selected.remove if run_id in selected else selected.append)(run_id)
            st.rerun()
