"""Finding a preset, making variants of it, and seeing its first prompt."""

import os
from collections.abc import Mapping
from typing import Any

from agentkit.api.environment import load_environment
from agentkit.presets.prompt import Prompt, assemble
from agentkit.presets.schema import Preset
from agentkit.store import library
from agentkit.tools.toolbox import tool_texts

PresetLike = Preset | str | os.PathLike[str]


def load_preset(preset: PresetLike, **changes: Any) -> Preset:
    """By name (`pirate`, `pirate@3`, `pirate@production`) or file. A change of None is none."""
    load_environment()
    found = preset if isinstance(preset, Preset) else library.resolve(os.fspath(preset))
    changes = {key: value for key, value in changes.items() if value is not None}
    return found.changed(changes) if changes else found


def assembled(preset: Preset, question: str, variables: Mapping[str, str]) -> Prompt:
    return assemble(preset, question, variables, tool_texts(preset.tools))


def prompt(preset: PresetLike, question: str, variables: Mapping[str, str] | None = None) -> str:
    """The first prompt, byte for byte. It needs no model and no key."""
    return assembled(load_preset(preset), question, variables or {}).text()
