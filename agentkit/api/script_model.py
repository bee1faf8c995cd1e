"""The part of an exported script that makes the model. It names no key and no local address."""

from dataclasses import dataclass, field
from typing import Any

from agentkit.api.python_source import Code, call
from agentkit.models.connections import OPENAI_URL, all_connections
from agentkit.models.refusals import Refusals
from agentkit.models.resolve import EMBEDDED, is_completion_model
from agentkit.presets.schema import Preset


@dataclass
class ModelSource:
    code: str = ""
    imports: list[str] = field(default_factory=list)
    needs: str = ""
    """What the script's user must set up."""
    refused: frozenset[str] = frozenset()
    """What this model is known to refuse, and the app therefore leaves out."""


def model_source(preset: Preset) -> ModelSource:
    if preset.model == EMBEDDED:
        return _embedded(preset)
    source, _, name = preset.model.partition(":")
    connection = all_connections().get(source)
    model = ModelSource(
        refused=Refusals(connection.base_url if connection else source, name).settings
    )
    if connection is None:
        model.imports = ["from langchain.chat_models import init_chat_model"]
        model.needs = "Install the provider's LangChain package, and set its key."
        settings = _sampling(preset, model)
        model.code = call("model = init_chat_model", name, model_provider=source, **settings)
        return model
    where: dict[str, Any] = {"model": name}
    model.needs = "Set OPENAI_API_KEY, and OPENAI_BASE_URL for another server than OpenAI's."
    if source != "openai":
        model.imports = ["import os"]
        model.needs = "Set MODEL_BASE_URL, and MODEL_API_KEY if that server needs a key."
        where["base_url"] = Code('os.environ["MODEL_BASE_URL"]')
        where["api_key"] = Code('os.environ.get("MODEL_API_KEY") or "none"')
    if is_completion_model(preset.model):
        _add_completion_model(model, preset, where)
    else:
        _add_chat_model(model, preset, where, is_openai=connection.base_url == OPENAI_URL)
    return model


def _embedded(preset: Preset) -> ModelSource:
    model = ModelSource(
        code="endpoint = embedded.endpoint()\n",
        imports=["from agentkit.models import embedded"],
        needs="The embedded model is downloaded on first use.",
    )
    where = {name: Code(f"endpoint.{name}") for name in ("model", "base_url", "api_key")}
    if preset.dialect == "native":
        _add_chat_model(model, preset, where, is_openai=False)
    else:
        _add_completion_model(model, preset, where)
    return model


def _sampling(preset: Preset, model: ModelSource) -> dict[str, Any]:
    return preset.sampling.model_dump(exclude_none=True, exclude=set(model.refused))


def _add_chat_model(
    model: ModelSource, preset: Preset, where: dict[str, Any], *, is_openai: bool
) -> None:
    settings = _sampling(preset, model)
    if limit := preset.sampling.max_tokens:
        # LangChain sends the limit as max_completion_tokens, which some servers do not read.
        settings.pop("max_tokens", None)
        if "max_completion_tokens" not in model.refused:
            settings["max_tokens"] = limit
        if not is_openai and "max_tokens" not in model.refused:
            settings["extra_body"] = {"max_tokens": limit}
    if "stream" in model.refused:
        settings["disable_streaming"] = True
    else:
        settings |= {"streaming": True, "stream_usage": "stream_options" not in model.refused}
    model.imports.append("from langchain_openai import ChatOpenAI")
    model.code += call("model = ChatOpenAI", **where, **settings, use_responses_api=False)


def _add_completion_model(model: ModelSource, preset: Preset, where: dict[str, Any]) -> None:
    settings = _sampling(preset, model) | {"streaming": True}
    settings.pop("reasoning_effort", None)
    if "stream_options" not in model.refused:
        settings["model_kwargs"] = {"stream_options": {"include_usage": True}}
    model.imports.append("from langchain_openai import OpenAI")
    model.code += call("model = OpenAI", **where, **settings)
    if "temperature" not in settings:
        # Unlike its chat class, this one has a temperature of its own.
        model.imports.append("import openai")
        model.code += ".bind(temperature=openai.omit)"
