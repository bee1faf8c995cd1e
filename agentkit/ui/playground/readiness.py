"""What a user should know, or must settle, before pressing Run."""

from contextlib import suppress
from typing import Any

import streamlit as st

from agentkit.errors import AgentkitError, InputError
from agentkit.presets.prompt import input_names
from agentkit.presets.schema import Preset
from agentkit.tools import toolbox
from agentkit.tracing.dispatch import destinations
from agentkit.ui import downloads, panel, session
from agentkit.ui.draft import Draft
from agentkit.ui.playground import variants
from agentkit.ui.playground.fields import change
from agentkit.ui.stop_menu import show_production_cure
from agentkit.ui.trace import live


def draw(draft: Draft) -> None:
    # A mistake in the preset is shown in the editor, and again on Run.
    with suppress(AgentkitError):
        presets = variants.presets(draft)
        downloads.announce(presets)
        _missing_keys(draft, draft.preset())
        _consent(presets)
        _hints(draft, presets)
    if places := destinations():
        panel.caption(f"Runs are also sent to {', '.join(places)}.")


def variables(draft: Draft) -> dict[str, str]:
    """Every input of every variant, with the value that its field shows."""
    samples = dict.fromkeys(draft.input_names(), "")
    with suppress(AgentkitError):
        for preset in variants.presets(draft):
            samples |= {
                n: samples.get(n) or preset.variables.get(n, "") for n in input_names(preset)
            }
    return {name: draft.variables.get(name, sample) for name, sample in samples.items()}


def start(draft: Draft, **options: Any) -> None:
    presets = variants.presets(draft)
    if _risky_tools(presets) and not st.session_state.get("allow_side_effects"):
        raise InputError("Tick the box above to let every variant call your tools, or run one.")
    live.start(
        presets,
        draft.question,
        variables(draft),
        allow_side_effects=True,
        step_by_step=bool(st.session_state.get("step_by_step")),
        **options,
    )


def _missing_keys(draft: Draft, preset: Preset) -> None:
    keyring = session.keyring()
    missing = {key for tool in preset.tools if (key := toolbox.missing_key(tool, keyring))}
    if not missing:
        return
    keyless = [
        toolbox.keyless_substitute(tool) if toolbox.missing_key(tool, keyring) else tool
        for tool in preset.tools
    ]
    with st.container(horizontal=True, vertical_alignment="center"):
        needed = " and ".join(sorted(missing))
        panel.say(f"This preset needs {needed}. Add it in Settings, or do without.", "caught")
        st.button("Use Wikipedia instead", on_click=change, args=(draft, {"tools": keyless}))


def _hints(draft: Draft, presets: list[Preset]) -> None:
    if draft.compare == "stop" and draft.fields["dialect"] == "native":
        panel.caption("The native dialect has no Observation stop to compare, so it runs once.")
    elif any(preset.stop_mode == "client" for preset in presets):
        show_production_cure()


def _risky_tools(presets: list[Preset]) -> bool:
    return len(presets) > 1 and any(toolbox.side_effect_tools(p.tools) for p in presets)


def _consent(presets: list[Preset]) -> None:
    if _risky_tools(presets):
        st.checkbox(
            "Let every variant call my own tools, which may have side effects",
            key="allow_side_effects",
        )
