"""The editor's Tools tab."""

from typing import Any

import streamlit as st

from agentkit.api.tools import try_tool
from agentkit.markup import words
from agentkit.markup.text import marked, pane
from agentkit.presets.schema import ToolSpec
from agentkit.tools.documents.library import list_collections
from agentkit.tools.python_tools import available_uses
from agentkit.ui import draft as drafts
from agentkit.ui import panel, session
from agentkit.ui.draft import Draft
from agentkit.ui.playground.fields import Fields

_SEARCH_TOOLS = ("wikipedia", "serpapi", "tavily", "documents")


def draw(fields: Fields) -> None:
    draft = fields.draft
    for position, tool in enumerate(draft.fields["tools"]):
        with st.container(border=True, gap="xsmall"):
            _tool(Fields(draft, tool, f"tools.{position}."), position)
    key = fields.key("new_tool")
    st.selectbox(
        "Add a tool",
        available_uses(),
        index=None,
        placeholder="Add a tool",
        key=key,
        on_change=lambda: _add(draft, st.session_state[key]),
        label_visibility="collapsed",
        icon=":material/add:",
    )


def _add(draft: Draft, use: str | None) -> None:
    if not use:
        return
    tool = ToolSpec(use=use).model_dump(mode="json")
    taken = {other["name"] for other in draft.fields["tools"]}
    names = (tool["name"] + (f"_{n}" if n > 1 else "") for n in range(1, len(taken) + 2))
    draft.fields["tools"].append(tool | {"name": next(n for n in names if n not in taken)})
    draft.refresh_widgets()
    drafts.store()


def _remove(draft: Draft, position: int) -> None:
    del draft.fields["tools"][position]
    draft.refresh_widgets()
    drafts.store()


def _tool(fields: Fields, position: int) -> None:
    tool = fields.values
    fields.line("name", "Name")
    fields.area("description", "Description", placeholder="The function's own docstring")
    if tool["use"] == "canned":
        _table(fields)
    if tool["use"] == "documents":
        names = [None if each.built_in else each.name for each in list_collections()]
        fields.choice(
            "collection",
            "Collection",
            names,
            format_func=lambda name: name or "manual",
            help="Add your own files and pages in Settings.",
        )
    panel.caption(
        f"{tool['use']} · up to {tool['max_chars']:,} characters · {tool['timeout']:g} s at most"
    )
    with st.container(horizontal=True, gap="xsmall"):
        with st.popover("Try it", size="small", key=fields.key("try")):
            _try_it(fields, position)
        with st.popover("Limits", size="small", key=fields.key("limits")):
            fields.number("max_chars", "Longest result, characters", 20, 1_000_000, step=500)
            fields.number("timeout", "Timeout, seconds", 0.1, 3600.0, step=5.0, format="%g")
            if tool["use"] in _SEARCH_TOOLS:
                fields.number("results", "Results", 1, 20)
        removal = {"on_click": _remove, "args": (fields.draft, position)}
        st.button("Remove", fields.key("remove"), size="small", **removal)  # type: ignore[arg-type]


def _table(fields: Fields) -> None:
    # The editor keeps its changes relative to the rows that it was first given.
    rows: list[dict[str, Any]] = [
        {"input": text, "result": result} for text, result in fields.values["table"].items()
    ] or [{"input": "", "result": ""}]
    key = fields.key("table")
    if key not in st.session_state:
        st.session_state[f"{key}.first"] = rows
    edited = st.data_editor(
        st.session_state[f"{key}.first"], num_rows="dynamic", key=key, alt="Inputs and results"
    )
    table = {row["input"] or "": row["result"] or "" for row in edited if any(row.values())}
    if table != fields.values["table"]:
        fields.values["table"] = table
        drafts.store()
    fields.line("otherwise", "Result for any other input")


def _try_it(fields: Fields, position: int) -> None:
    with st.form(fields.key("trial"), border=False):
        text = st.text_input("Input")
        asked = st.form_submit_button("Call the tool")
    if asked:
        with panel.reported():
            with st.spinner("Calling"):
                result = try_tool(fields.draft.preset(), position, text, session.keyring())
            heading = f"{'Error' if result.failed else 'Result'}, {words.seconds(result.seconds)}"
            panel.html(pane(heading, marked(result.text)))
