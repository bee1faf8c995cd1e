"""The `client` stop for a LangChain model in someone else's agent."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from agentkit.errors import InputError
from agentkit.presets.schema import Labels

if TYPE_CHECKING:
    from langchain_core.language_models import BaseLanguageModel
    from langchain_core.runnables import Runnable

_STOP_NAMES = ("stop", "stop_sequences")
_PASSED_THROUGH = ("model_kwargs", "extra_body")
_AROUND_A_CALL = ("callbacks", "tags", "metadata", "cache", "verbose", "rate_limiter", "name")


def with_client_stop(
    model: "Runnable[Any, Any]",
    *,
    stop: Sequence[str] = (),
    labels: Labels | None = None,
    tool_names: Sequence[str] = (),
) -> "BaseLanguageModel[Any]":
    """A model like `model` that never sends `stop`, and cuts its own stream instead.

    It cuts where a tool's result would begin, where a new question follows the final answer, and
    at any other stop string: those in `stop`, on the model, or given in a call.
    """
    from langchain_core.language_models import BaseChatModel, BaseLLM
    from langchain_core.runnables import RunnableBinding

    from agentkit.agent.wrapped_models import ClientStopChat, ClientStopLLM, Cutting

    bound: dict[str, Any] = {}
    if isinstance(model, RunnableBinding) and not (model.config or model.config_factories):
        bound, model = dict(model.kwargs), model.bound
    if not isinstance(model, BaseChatModel | BaseLLM):
        raise InputError(
            f"with_client_stop was given a {type(model).__name__}, and needs a LangChain chat or "
            "completion model. Wrap the model first, then add retries, fallbacks or configuration."
        )
    stops = [*_as_list(stop), *_take_stops(bound)]
    fields, update = type(model).model_fields, dict[str, Any]()
    for name in _STOP_NAMES:
        if name in fields:
            stops += _as_list(getattr(model, name))
            update[name] = None
    for name in _PASSED_THROUGH:
        if settings := getattr(model, name, None):
            update[name] = dict(settings)
            stops += _take_stops(update[name])
    wrapper = ClientStopChat if isinstance(model, BaseChatModel) else ClientStopLLM
    around = {name: getattr(model, name) for name in _AROUND_A_CALL if name in wrapper.model_fields}
    cutting = Cutting(tuple(stops), labels or Labels(), tuple(tool_names))
    inner: Any = model.model_copy(update=update)
    return wrapper(inner=inner, bound=bound, cutting=cutting, **around)


def _as_list(stop: str | Sequence[str] | None) -> list[str]:
    return [stop] if isinstance(stop, str) else list(stop or ())


def _take_stops(settings: dict[str, Any]) -> list[str]:
    return [stop for name in _STOP_NAMES for stop in _as_list(settings.pop(name, None))]
