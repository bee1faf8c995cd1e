"""What a preset says: its prompt, tools and settings."""

import streamlit as st

from agentkit.api.presets import assembled
from agentkit.errors import AgentkitError
from agentkit.markup.prompt import preview
from agentkit.markup.text import marked, pane
from agentkit.presets.prompt import PARTS, input_names
from agentkit.presets.schema import Preset
from agentkit.ui import panel
from agentkit.ui.presets import markup


def draw(preset: Preset) -> None:
    prompt, rest = st.columns([3, 2], gap="medium")
    with prompt:
        draw_prompt(preset, "preset_prompt")
    with rest:
        if preset.tools:
            panel.html(markup.tools(preset))
        panel.html(markup.settings(preset))
        if preset.questions:
            rows = ([markup.cell(question)] for question in preset.questions[:5])
            panel.html(markup.table(["Sample questions"], rows))


def draw_prompt(preset: Preset, key: str) -> None:
    try:
        unfilled = {name: f"{{{name}}}" for name in input_names(preset)}
        blocks = [preview(assembled(preset, "{input}", unfilled | preset.variables), False)]
    except AgentkitError as error:
        # Such as a Python tool that only the sender has. The text is still worth reading.
        panel.say(str(error), "caught")
        blocks = [pane(part, marked(getattr(preset, part))) for part in PARTS]
    panel.panel(blocks, key)
