"""Request bodies, made by langchain-openai so that they are the ones LangChain would send."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from agentkit.models.calls import Request
from agentkit.models.connections import OPENAI_URL, Connection
from agentkit.presets.schema import Sampling

# These objects never send anything, so they never see a real address or key.
_OFFLINE: dict[str, Any] = {"api_key": "unused", "base_url": "http://unused.invalid"}


@lru_cache(maxsize=64)
def _chat_form(model: str, sampling: Sampling) -> Mapping[str, Any]:
    """A body whose one message is still empty."""
    from langchain_openai import ChatOpenAI

    # For some names LangChain would move to the Responses API, which drops `stop` in silence.
    settings = sampling.model_dump(exclude_none=True)
    chat = ChatOpenAI(model=model, use_responses_api=False, **settings, **_OFFLINE)
    return chat._get_request_payload("")


@lru_cache(maxsize=64)
def _completion_form(model: str, sampling: Sampling) -> Mapping[str, Any]:
    from langchain_openai import OpenAI

    settings = sampling.model_dump(exclude_none=True, exclude={"reasoning_effort"})
    return OpenAI(model=model, **settings, **_OFFLINE)._invocation_params


def build_payload(
    connection: Connection, model: str, prompt: str, request: Request, refused: frozenset[str]
) -> dict[str, Any]:
    sampling = request.sampling
    if connection.kind == "completion":
        payload = {**_completion_form(model, sampling), "prompt": prompt}
        if sampling.temperature is None:
            del payload["temperature"]
    else:
        form = _chat_form(model, sampling)
        messages = request.messages or [form["messages"][0] | {"content": prompt}]
        payload = {**form, "messages": list(messages)}
        if sampling.max_tokens and connection.base_url != OPENAI_URL:
            # Ollama and older llama.cpp read only the old name.
            payload["max_tokens"] = sampling.max_tokens
        if request.tools:
            payload["tools"] = list(request.tools)
    if request.stop:
        payload["stop"] = list(request.stop)
    if request.stream and "stream" not in refused:
        payload |= {"stream": True, "stream_options": {"include_usage": True}}
    return {name: value for name, value in payload.items() if name not in refused}
