"""A preset joined to its model and tools, checked before anything is sent."""

from collections.abc import Mapping
from dataclasses import dataclass

from agentkit.errors import InputError
from agentkit.models.calls import Model
from agentkit.models.keys import Keyring
from agentkit.models.resolve import EMBEDDED, is_completion_model, open_model
from agentkit.presets import template
from agentkit.presets.prompt import Prompt, ToolText, assemble, retry_text, used_placeholders
from agentkit.presets.schema import Preset
from agentkit.tools.sharing import SharedResults
from agentkit.tools.toolbox import Toolbox, tool_texts


@dataclass(frozen=True)
class Agent:
    """Holds no state of a run, so that many threads can use one."""

    preset: Preset
    model: Model
    toolbox: Toolbox
    tool_texts: Mapping[str, ToolText]
    retry_message: str
    stream: bool

    def prompt(self, question: str, variables: Mapping[str, str]) -> Prompt:
        return assemble(self.preset, question, variables, self.tool_texts)


def build_agent(
    preset: Preset,
    keyring: Keyring | None = None,
    results: SharedResults | None = None,
    stream: bool = True,
) -> Agent:
    """With `stream` off, a reply is streamed only where it may have to be cut short."""
    keyring = keyring or Keyring()
    _check_dialect(preset)
    toolbox = Toolbox(preset.tools, keyring, results)
    toolbox.check()
    model = open_model(preset.model, keyring, preset.sampling)
    return Agent(preset, model, toolbox, tool_texts(preset.tools), retry_text(preset), stream)


def _check_dialect(preset: Preset) -> None:
    used = used_placeholders(preset)
    if preset.dialect != "native" and "agent_scratchpad" not in used:
        raise template.TemplateError(
            "suffix",
            "The prompt has no {agent_scratchpad}, so the model would never see a tool's result. "
            "End the suffix with Thought:{agent_scratchpad}",
        )
    if (
        preset.dialect == "native"
        and preset.model != EMBEDDED
        and is_completion_model(preset.model)
    ):
        raise InputError(
            f"{preset.model} is a completion endpoint, which has no tool calling. "
            "Use dialect mrkl or react with it, or choose a chat model."
        )
