"""Request bodies, made by langchain-openai so that they are the ones LangChain would send."""

from functools import lru_cache
from typing import TYPE_CHECKING, Any

from agentkit.models.calls import Request
from agentkit.models.connections import OPENAI_URL, Connection
from agentkit.presets.schema import Sampling

if TYPE_CHECKING:
    from langchain_openai import ChatOpenAI, OpenAI

# These objects never send anything, so they never see a real address or key.
_OFFLINE: dict[str, Any] = {"api_key": "unused", "base_url": "http://unused.invalid"}


@lru_cache(maxsize=64)
def _chat_model(model: str, sampling: Sampling) -> "ChatOpenAI":
    from langchain_openai import ChatOpenAI

    # For some names LangChain would move to the Responses API, which drops `stop` in silence.
    settings = sampling.model_dump(exclude_none=True)
    return ChatOpenAI(model=model, use_responses_api=False, **settings, **_OFFLINE)


@lru_cache(maxsize=64)
def _completion_model(model: str, sampling: Sampling) -> "OpenAI":
    from langchain_openai import OpenAI

    settings = sampling.model_dump(exclude_none=True, exclude={"reasoning_effort"})
    return OpenAI(model=model, **settings, **_OFFLINE)


def build_payload(
    connection: Connection, model: str, prompt: str, request: Request, refused: frozenset[str]
) -> dict[str, Any]:
    sampling = request.sampling
    if connection.kind == "completion":
        payload = {**_completion_model(model, sampling)._invocation_params, "prompt": prompt}
        if sampling.temperature is None:
            del payload["temperature"]
    else:
        payload = _chat_model(model, sampling)._get_request_payload(prompt)
        if sampling.max_tokens and connection.base_url != OPENAI_URL:
            # Ollama and older llama.cpp read only the old name.
            payload["max_tokens"] = sampling.max_tokens
        if request.messages:
            payload["messages"] = list(request.messages)
        if request.tools:
            payload["tools"] = list(request.tools)
    if request.stop:
        payload["stop"] = list(request.stop)
    if request.stream and "stream" not in refused:
        payload |= {"stream": True, "stream_options": {"include_usage": True}}
    return {name: value for name, value in payload.items() if name not in refused}
