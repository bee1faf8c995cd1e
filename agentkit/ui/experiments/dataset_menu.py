"""The rows of an experiment: shipped, uploaded, typed, or taken from past runs."""

import streamlit as st

from agentkit.api import experiments
from agentkit.api.experiments import KINDS, SAMPLES, Columns, Dataset
from agentkit.experiments.tables import Table, column_key
from agentkit.store import run_search, runs
from agentkit.ui import panel
from agentkit.ui.experiments import tables
from agentkit.ui.experiments.fields import kept

_SAMPLE_ROWS = 20
"""Enough for a verdict on the stop, and few enough for the embedded model."""
_PAST_RUNS = 100


def draw(variables: list[str]) -> Dataset | None:
    """None while there are no rows yet."""
    sources = {"Sample": _sample, "Upload": _uploaded, "Type": _typed, "Past runs": _past}
    source = st.segmented_control(
        "Dataset", list(sources), default="Sample", required=True, **kept("source")
    )
    dataset = sources[source](variables)
    if dataset is None or source == "Type":
        return dataset
    preview = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        usual = _SAMPLE_ROWS if source == "Sample" else None
        count = st.number_input(
            "Rows", 1, None, usual, 10, placeholder="All", width=140, **kept(f"rows_{source}")
        )
        skip = st.number_input("Skip", 0, step=10, width=140, **kept(f"skip_{source}"))
        part = dataset.part(count, skip)
        ungraded = sum(not row.expected for row in part.rows)
        note = f"; {ungraded:,} with no answer to grade by" if ungraded else ""
        panel.caption(f"{len(part.rows):,} of {len(dataset.rows):,} rows{note}")
    with preview:
        panel.html(tables.preview(part))
    return part


def _sample(variables: list[str]) -> Dataset:
    names = list(SAMPLES)
    # By position, since a name from the browser could be taken for a path.
    position = st.selectbox(
        "Sample",
        range(len(names)),
        format_func=lambda index: f"{names[index]}: {SAMPLES[names[index]].partition('.')[0]}",
        label_visibility="collapsed",
        **kept("sample"),
    )
    return Dataset(names[position], experiments.load_dataset(names[position]).rows)


def _uploaded(variables: list[str]) -> Dataset | None:
    file = st.file_uploader(
        "File",
        KINDS,
        label_visibility="collapsed",
        on_change=lambda: st.session_state.pop("experiment_table", None),
    )
    if file and "experiment_table" not in st.session_state:
        st.session_state.experiment_table = experiments.read_table((file.name, file.getvalue()))
    table: Table | None = st.session_state.get("experiment_table")
    if table is None:
        panel.caption("One question a row, with its expected answer in another column.")
        return None
    if not file:
        panel.caption(f"Still using {table.name}.")
    columns = _columns(table, variables)
    if not columns.question:
        panel.say("Choose the column that holds the questions.")
        return None
    return experiments.from_table(table, columns)


def _columns(table: Table, variables: list[str]) -> Columns:
    def menu(label: str, guess: str | None) -> str:
        choices = ["", *filter(None, table.columns)]
        index = choices.index(guess or "")
        options = kept(f"column_{label}_{hash(table.columns)}")
        return str(st.selectbox(label, choices, index, lambda title: title or "None", **options))

    guess = experiments.guess_columns(table)
    titles = {column_key(title): title for title in table.columns}
    with st.container(horizontal=True):
        question = menu("Question column", guess.question)
        expected = menu("Answer column", guess.expected)
        mapped = {n: menu(f"`{{{n}}}` column", titles.get(column_key(n))) for n in variables}
    return Columns(question, expected, {name: title for name, title in mapped.items() if title})


def _typed(variables: list[str]) -> Dataset | None:
    names = list(dict.fromkeys(["question", "answer", *variables]))
    key = f"experiment_editor_{names}"
    # The editor holds changes to the rows it was given, so those change only when it is new.
    if key not in st.session_state:
        before = st.session_state.get("experiment_typed") or [{}] * 3
        st.session_state.experiment_given = [{n: r.get(n, "") for n in names} for r in before]
    edited = st.data_editor(
        st.session_state.experiment_given,
        num_rows="dynamic",
        column_config={name: st.column_config.TextColumn(default="") for name in names},
        key=key,
    )
    rows = [{name: row[name] or "" for name in names} for row in edited]
    st.session_state.experiment_typed = rows
    if not any(row["question"].strip() for row in rows):
        panel.caption("Type questions, or paste them from a spreadsheet. Answers are optional.")
        return None
    return experiments.dataset_from_rows(rows, variables=variables)


def _past(variables: list[str]) -> Dataset | None:
    words = st.text_input(
        "Search runs",
        placeholder=f"The newest {_PAST_RUNS} runs, or search them",
        label_visibility="collapsed",
        **kept("search"),
    )
    found = run_search.search(words, size=_PAST_RUNS).items
    if not found:
        panel.caption("No run was found. Questions that you run in the Playground appear here.")
        return None
    keep = st.checkbox(
        "Expect the answers that they gave",
        value=True,
        help="An answer with an invented result behind it is never taken.",
        **kept("keep_answers"),
    )
    return experiments.dataset_from_runs((runs.get(each.id) for each in found), keep)
