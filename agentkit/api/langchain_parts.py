"""What an exported script needs and LangChain lacks. Importing this loads LangChain.

Users keep those scripts, so these names and their arguments must stay as they are.
"""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from langchain_core.agents import AgentAction, AgentFinish
from langchain_core.exceptions import OutputParserException
from langchain_core.output_parsers import StrOutputParser
from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool, StructuredTool, Tool

from agentkit.agent.deciding import MOST_UNUSABLE_IN_A_ROW
from agentkit.agent.parsing import tolerant
from agentkit.agent.stopping import StopScanner
from agentkit.agent.wrapper import with_client_stop as with_client_stop
from agentkit.cancellation import Cancellation
from agentkit.errors import InputError, ModelError
from agentkit.models.keys import Keyring, checked
from agentkit.presets.prompt import ToolText
from agentkit.presets.schema import Labels as Labels
from agentkit.presets.schema import ToolSpec
from agentkit.tools.base import ToolContext
from agentkit.tools.toolbox import Toolbox, tool_texts

_MOST_RETRIES_IN_A_ROW = MOST_UNUSABLE_IN_A_ROW - 1
_RETRY = "_Exception"
"""The tool that `AgentExecutor` records for a parse error."""


class _EnvironmentKeys(Keyring):
    def get(self, name: str) -> str | None:
        return checked(os.environ.get(name, ""), name) or None


def load_tools(
    *settings: Mapping[str, Any], model: Runnable[Any, Any] | None = None, native: bool = False
) -> list[BaseTool]:
    """A preset's tools as LangChain tools, with their time limits, caps and error texts.

    `model` is the one that `llm-math` asks. `native` shapes them for `bind_tools`.
    """
    specs = [ToolSpec.model_validate(dict(each)) for each in settings]
    toolbox = Toolbox(specs, _EnvironmentKeys())
    toolbox.check()
    texts = tool_texts(specs)

    def ask_model(prompt: str, stops: Sequence[str], _: Cancellation) -> str:
        if model is None:
            raise InputError("llm-math needs a model. Pass one to load_tools.")
        return (model.bind(stop=list(stops)) | StrOutputParser()).invoke(prompt)

    def make(spec: ToolSpec, function: dict[str, Any]) -> BaseTool:
        def from_text(query: str) -> str:
            result = toolbox.call(spec.name, query, ToolContext(Cancellation(), ask_model))
            # The agent reads this after the call. An error is for the model, and is no answer.
            tool.return_direct = not result.failed and toolbox.returns_direct(spec.name)
            return result.text

        def from_arguments(**arguments: Any) -> str:
            written = json.dumps(arguments, ensure_ascii=False)
            return from_text(toolbox.read_call(function["name"], written)[1])

        metadata = {"name": spec.name, "signature": texts.get(spec.use, ToolText()).signature}
        shared = {"description": function["description"], "metadata": metadata}
        tool: BaseTool
        if native:
            name, schema = function["name"], function["parameters"]
            tool = StructuredTool(name=name, args_schema=schema, func=from_arguments, **shared)
        else:
            tool = Tool(name=spec.name, func=from_text, **shared)
        tool.return_direct = toolbox.returns_direct(spec.name)
        return tool

    return [make(s, schema["function"]) for s, schema in zip(specs, toolbox.schemas(), strict=True)]


def cut_at_stop(text: str, stop: Sequence[str]) -> str:
    """What a server that honours `stop` would have sent."""
    return text[: StopScanner(stop).feed(text)]


@dataclass(frozen=True)
class TolerantParser:
    """The last link of an agent's chain. It needs `handle_parsing_errors=True` on the executor."""

    tools: Sequence[BaseTool]
    retry_message: str
    labels: Labels = Labels()  # noqa: RUF009 (it is immutable)
    stop: Sequence[str] = ()
    """Applied here too, for a server that ignores or refuses them."""
    refuse_inventions: bool = False
    """End the run at a result that the model made up, instead of dropping it."""

    def __call__(self, turn: dict[str, Any]) -> AgentAction | AgentFinish:
        """`turn` holds the model's `completion` and the executor's `intermediate_steps`."""
        reply = turn["completion"]
        whole = reply if isinstance(reply, str) else str(reply.text)
        text = cut_at_stop(whole, self.stop)
        ending = getattr(reply, "response_metadata", {}).get("finish_reason")
        if ending == "content_filter":
            raise ModelError("request", f"The provider's content filter cut the reply off:\n{text}")
        names = [tool.name for tool in self.tools]
        read = tolerant.read(
            text, names, self.labels, truncated=ending == "length" and text == whole
        )
        if read.answer is not None:
            return AgentFinish({"output": read.answer}, read.kept)
        if self.refuse_inventions and read.inventions:
            raise ModelError("parse", f"The model made up a tool's result:\n{text}")
        if read.action:
            return AgentAction(read.action.tool, read.action.input, read.kept)
        recent = [action.tool for action, _ in turn["intermediate_steps"][-_MOST_RETRIES_IN_A_ROW:]]
        if recent == [_RETRY] * _MOST_RETRIES_IN_A_ROW:
            raise ModelError("parse", f"The model keeps giving no action and no answer:\n{text}")
        raise OutputParserException(
            "No action and no answer.", self.retry_message, read.kept, send_to_llm=True
        )
