"""Rows by variants. A cell opens its trace just below its row."""

import math
from collections.abc import Sequence

import streamlit as st

from agentkit.api import experiments
from agentkit.api.comparison import MAX_VARIANTS
from agentkit.api.experiments import Experiment
from agentkit.experiments.grid import GridRow
from agentkit.store import runs
from agentkit.store.experiments import RowFilter
from agentkit.ui import panel
from agentkit.ui.experiments import tables
from agentkit.ui.trace.view import show_runs, whitespace_switch

_PAGE_SIZE = 25
_FILTERS: dict[RowFilter, str] = {
    "disagreements": "Disagreements",
    "wrong": "Wrong answers",
    "all": "All rows",
}
_REVEAL = """setTimeout(() => document.querySelector(".st-key-opened_trace")
    ?.scrollIntoView({behavior: "smooth", block: "nearest"}), 300)"""
_NOTHING = {"disagreements": "The variants disagree on no row.", "wrong": "No answer was wrong."}


def draw(experiment: Experiment) -> None:
    with panel.reported():
        _draw(experiment)


def _draw(experiment: Experiment) -> None:
    names = experiment.plan.names
    filters = list(_FILTERS) if len(names) > 1 else list(_FILTERS)[:0:-1]
    with st.container(horizontal=True, vertical_alignment="center"):
        only = st.segmented_control(
            "Show",
            filters,
            default=filters[0],
            required=True,
            format_func=_FILTERS.__getitem__,
            label_visibility="collapsed",
        )
        pager = f"grid_page_{experiment.id}_{only}"
        offset = (st.session_state.get(pager, 1) - 1) * _PAGE_SIZE
        found = experiments.grid(experiment.id, only, _PAGE_SIZE, offset)
        count = f"{found.total:,} of {experiment.rows:,} rows. Click an answer for its trace."
        panel.caption(count if found.total else _NOTHING[only])
    opened = st.session_state.get("opened_run")
    rows = found.rows
    cut = next((n for n, row in enumerate(rows, 1) if opened in _run_ids(row)), 0)
    _part(names, rows[:cut] or rows, opened, "grid")
    if cut:
        _trace(rows[cut - 1], str(opened))
        _part(names, rows[cut:], opened, "grid_rest")
    if found.total > _PAGE_SIZE:
        st.pagination(math.ceil(found.total / _PAGE_SIZE), key=pager)


def _run_ids(row: GridRow) -> dict[str, int]:
    """Each with its repeat."""
    return {cell.run_id: cell.repeat for cells in row.cells for cell in cells}


def _part(names: list[str], rows: Sequence[GridRow], opened: str | None, key: str) -> None:
    if rows and (request := panel.panel([tables.grid(names, rows, opened)], key)):
        wanted = str(request.get("run"))
        st.session_state.opened_run = None if wanted == opened else wanted
        st.rerun(scope="fragment")


def _trace(row: GridRow, opened: str) -> None:
    repeats = _run_ids(row)
    alike = [run for run, repeat in repeats.items() if repeat == repeats[opened]]
    together = alike if len(alike) <= MAX_VARIANTS else list(dict.fromkeys([alike[0], opened]))
    with st.container(border=True, key="opened_trace"):
        with st.container(horizontal=True, vertical_alignment="center"):
            compared = len(together) > 1 and st.toggle("Compare variants", key="compare_row")
            whitespace_switch("experiment")
            st.space("stretch")
            st.button("Close", type="tertiary", on_click=st.session_state.pop, args=("opened_run",))
        show_runs([runs.get(run) for run in (together if compared else [opened])], "grid_trace")
        # With the row's number in it, the script runs once for each row that is opened.
        st.html(f"<script>{_REVEAL} // {row.index}</script>", unsafe_allow_javascript=True)
