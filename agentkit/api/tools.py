"""Calling one of a preset's tools by hand."""

import time
from collections.abc import Sequence

from agentkit.agent.asking import ask_plainly
from agentkit.cancellation import Cancellation
from agentkit.models.calls import ModelCall, Request
from agentkit.models.keys import Keyring
from agentkit.models.resolve import open_model
from agentkit.presets.schema import Preset
from agentkit.tools.base import ToolContext, ToolResult
from agentkit.tools.toolbox import Toolbox


def try_tool(preset: Preset, position: int, text: str, keyring: Keyring) -> ToolResult:
    """It needs only this tool's key, and the preset's model only if the tool asks it."""
    spec = preset.tools[position]
    toolbox = Toolbox([spec], keyring)
    toolbox.check()

    def ask_model(prompt: str, stops: Sequence[str], cancellation: Cancellation) -> str:
        model = open_model(preset.model, keyring, preset.sampling)
        request = Request(preset.sampling, (), time.monotonic() + spec.timeout, cancellation)
        return ask_plainly(model, ModelCall(prompt=prompt), stops, request)

    return toolbox.call(spec.name, text, ToolContext(Cancellation(), ask_model))
