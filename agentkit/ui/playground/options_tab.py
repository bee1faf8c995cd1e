"""The editor's Options tab: all that is changed less often."""

from typing import get_args

import streamlit as st

from agentkit.presets.schema import Dialect, Labels, ParserName, ReasoningEffort
from agentkit.ui.playground.fields import Fields

DIALECT_HELP = (
    "**mrkl** builds the scratchpad as `ZeroShotAgent` does, **react** as `create_react_agent` "
    "does, and **native** uses the model's own tool calling."
)
PARSER_HELP = (
    "**tolerant** reads what the model plainly meant. **langchain** reproduces production, "
    "faults included."
)


def draw(fields: Fields) -> None:
    with st.container(horizontal=True):
        fields.choice("dialect", "Dialect", get_args(Dialect), help=DIALECT_HELP)
        fields.choice("parser", "Parser", get_args(ParserName), help=PARSER_HELP)
    if fields.values["parser"] == "langchain":
        name = "handle_parsing_errors"
        st.toggle("Send parse errors back to the model", fields.values[name], **fields.bound(name))
    with st.container(horizontal=True):
        fields.number("max_steps", "Step limit", 1, 1000)
        fields.number("max_seconds", "Time limit, seconds", 0.1, 86_400.0, step=30.0, format="%g")
    with st.expander("Sampling"):
        _sampling(fields.within("sampling"))
    with st.expander("Keywords and wording"):
        for name in Labels.model_fields:
            fields.within("labels").line(name, name.replace("_", " ").capitalize())
        fields.area(
            "tool_line",
            "Tool line",
            help="LangChain's own is `{name}{signature} - {description}`.",
        )
        fields.area("retry_message", "Reply to an unusable completion")
    with st.expander("About and sample questions"):
        fields.area("about", "What this preset is for")
        st.text_area(
            "Sample questions, one a line",
            "\n".join(fields.values["questions"]),
            "content",
            **fields.bound("questions", lambda text: list(filter(str.strip, text.split("\n")))),
        )


def _sampling(fields: Fields) -> None:
    unset = "Model's own"
    with st.container(horizontal=True):
        fields.number("temperature", "Temperature", 0.0, 2.0, step=0.1, placeholder=unset)
        fields.number("max_tokens", "Token limit", 1, 1_000_000, placeholder=unset)
    with st.container(horizontal=True):
        fields.number("top_p", "Top p", 0.01, 1.0, step=0.05, placeholder=unset)
        fields.number("seed", "Seed", 0, 2**31, placeholder=unset)
    efforts = [None, *get_args(ReasoningEffort)]
    fields.choice("reasoning_effort", "Reasoning effort", efforts, format_func=lambda e: e or unset)
