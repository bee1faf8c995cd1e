"""The models that `with_client_stop` returns. Importing this loads LangChain.

They call the inner model's `_stream`, as LangChain does: through `stream`, callbacks and tracers
would see each call twice, and each early close as an error.
"""

from collections.abc import AsyncGenerator, AsyncIterator, Callable, Generator, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

from langchain_core.language_models import LLM, BaseChatModel, BaseLLM
from langchain_core.language_models.chat_models import agenerate_from_stream, generate_from_stream
from langchain_core.messages import AIMessageChunk, BaseMessage
from langchain_core.outputs import ChatGenerationChunk, ChatResult, GenerationChunk
from pydantic import BaseModel

from agentkit.agent.stopping import StopScanner
from agentkit.presets.schema import Labels

Chunk = TypeVar("Chunk", ChatGenerationChunk, GenerationChunk)


@dataclass(frozen=True)
class Cutting:
    stops: tuple[str, ...]
    labels: Labels
    tool_names: tuple[str, ...]


class _Gate:
    """Lets text through once no cut can remove it."""

    def __init__(self, cutting: Cutting, stop: list[str] | None) -> None:
        # The labels do the Observation stop's work, and spare a thought or answer with that word.
        label = cutting.labels.observation
        stops = [s for s in (*cutting.stops, *(stop or ())) if s.strip().rstrip(":") != label]
        self._scanner = StopScanner(stops, cutting.labels, cutting.tool_names, new_question=True)
        self._released = 0
        self.held, self.is_cut = "", False

    def admit(self, text: str) -> str:
        self.is_cut = self._scanner.feed(text) is not None
        self.held += text
        count = max(self._scanner.settled - self._released, 0)
        self._released += count
        released, self.held = self.held[:count], "" if self.is_cut else self.held[count:]
        return released


def _cut(
    chunks: Iterator[Chunk], gate: _Gate, rewrite: Callable[[str, Chunk | None], Chunk]
) -> Iterator[Chunk]:
    try:
        for chunk in chunks:
            yield rewrite(gate.admit(chunk.text), chunk)
            if gate.is_cut:
                return
        yield rewrite(gate.held, None)
    finally:
        if isinstance(chunks, Generator):
            chunks.close()


async def _acut(
    chunks: AsyncIterator[Chunk], gate: _Gate, rewrite: Callable[[str, Chunk | None], Chunk]
) -> AsyncIterator[Chunk]:
    try:
        async for chunk in chunks:
            yield rewrite(gate.admit(chunk.text), chunk)
            if gate.is_cut:
                return
        yield rewrite(gate.held, None)
    finally:
        if isinstance(chunks, AsyncGenerator):
            await chunks.aclose()


def _chat_chunk(text: str, like: ChatGenerationChunk | None) -> ChatGenerationChunk:
    if like is None:
        return ChatGenerationChunk(message=AIMessageChunk(content=text))
    # Held text may still follow, so only LangChain can say which chunk is the last.
    message = like.message.model_copy(update={"content": text, "chunk_position": None})
    return ChatGenerationChunk(message=message, generation_info=like.generation_info)


def _text_chunk(text: str, like: GenerationChunk | None) -> GenerationChunk:
    return GenerationChunk(text=text, generation_info=like.generation_info if like else None)


def _streams(model: BaseChatModel | BaseLLM) -> bool:
    has_stream = type(model)._stream not in (BaseChatModel._stream, BaseLLM._stream)
    return has_stream and getattr(model, "disable_streaming", False) is not True


class _Wrapping(BaseModel):
    inner: Any
    bound: dict[str, Any]
    cutting: Cutting

    @property
    def _llm_type(self) -> str:
        return f"client-stop-{self.inner._llm_type}"

    @property
    def _identifying_params(self) -> dict[str, Any]:
        """What a cache tells models apart by."""
        return {**self.inner._identifying_params, **self.bound, "client_stop": repr(self.cutting)}


class ClientStopChat(_Wrapping, BaseChatModel):
    inner: BaseChatModel

    def _stream(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: Any = None,
        **kwargs: Any,
    ) -> Iterator[ChatGenerationChunk]:
        if _streams(self.inner):
            chunks = self.inner._stream(messages, **self.bound | kwargs)
        else:
            whole = self.inner._generate(messages, **self.bound | kwargs).generations[0].message
            fields = whole.model_dump(include={"content", "usage_metadata", "response_metadata"})
            chunks = iter([ChatGenerationChunk(message=AIMessageChunk(**fields))])
        return _cut(chunks, _Gate(self.cutting, stop), _chat_chunk)

    def _astream(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: Any = None,
        **kwargs: Any,
    ) -> AsyncIterator[ChatGenerationChunk]:
        if not _streams(self.inner):
            return super()._astream(messages, stop, **kwargs)
        chunks = self.inner._astream(messages, **self.bound | kwargs)
        return _acut(chunks, _Gate(self.cutting, stop), _chat_chunk)

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: Any = None,
        **kwargs: Any,
    ) -> ChatResult:
        return generate_from_stream(self._stream(messages, stop, **kwargs))

    async def _agenerate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: Any = None,
        **kwargs: Any,
    ) -> ChatResult:
        return await agenerate_from_stream(self._astream(messages, stop, **kwargs))


class ClientStopLLM(_Wrapping, LLM):
    inner: BaseLLM

    def _stream(
        self, prompt: str, stop: list[str] | None = None, run_manager: Any = None, **kwargs: Any
    ) -> Iterator[GenerationChunk]:
        if _streams(self.inner):
            chunks = self.inner._stream(prompt, **self.bound | kwargs)
        else:
            whole = self.inner._generate([prompt], **self.bound | kwargs).generations[0][0]
            chunks = iter([GenerationChunk(text=whole.text, generation_info=whole.generation_info)])
        for chunk in _cut(chunks, _Gate(self.cutting, stop), _text_chunk):
            if run_manager:
                run_manager.on_llm_new_token(chunk.text, chunk=chunk)
            yield chunk

    async def _astream(
        self, prompt: str, stop: list[str] | None = None, run_manager: Any = None, **kwargs: Any
    ) -> AsyncIterator[GenerationChunk]:
        if _streams(self.inner):
            source = self.inner._astream(prompt, **self.bound | kwargs)
            chunks = _acut(source, _Gate(self.cutting, stop), _text_chunk)
        else:
            chunks = super()._astream(prompt, stop, **kwargs)
        async for chunk in chunks:
            if run_manager:
                await run_manager.on_llm_new_token(chunk.text, chunk=chunk)
            yield chunk

    def _call(
        self, prompt: str, stop: list[str] | None = None, run_manager: Any = None, **kwargs: Any
    ) -> str:
        return "".join(chunk.text for chunk in self._stream(prompt, stop, run_manager, **kwargs))

    async def _acall(
        self, prompt: str, stop: list[str] | None = None, run_manager: Any = None, **kwargs: Any
    ) -> str:
        chunks = self._astream(prompt, stop, run_manager, **kwargs)
        return "".join([chunk.text async for chunk in chunks])
