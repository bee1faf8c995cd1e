"""A preset's tools, ready to be called: time limits, caps, shared results and hidden keys."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from agentkit.cancellation import Cancellation, CancelledError
from agentkit.errors import AgentkitError, InputError
from agentkit.models.connections import openai_connection
from agentkit.models.keys import Keyring, redact
from agentkit.presets.prompt import ToolText
from agentkit.presets.schema import BUILT_IN_TOOLS, ToolSpec
from agentkit.text import writable
from agentkit.tools import python_tools
from agentkit.tools.base import Effects, ToolContext, ToolRequest, ToolResult
from agentkit.tools.catalog import Kind, Runner, entry_point, kind_of, result_key
from agentkit.tools.native import Functions
from agentkit.tools.sharing import SharedResults
from agentkit.tools.waiting import within

PREPARATION_SECONDS = 600


class Toolbox:
    def __init__(
        self, specs: Sequence[ToolSpec], keyring: Keyring, results: SharedResults | None = None
    ) -> None:
        self._specs = tuple(specs)
        self._by_name = {spec.name: spec for spec in specs}
        self._keyring = keyring
        self._results = results

    def check(self) -> None:
        """Raises InputError for whatever would make a tool fail on every input."""
        for name, count in Counter(spec.name for spec in self._specs).items():
            if count > 1:
                raise InputError(f'{count} tools are named "{name}". Give each its own name.')
        for spec in self._specs:
            self._key(spec, kind_of(spec))

    def call(self, name: str, input: str, context: ToolContext) -> ToolResult:
        """Raises only CancelledError: any other trouble is the observation."""
        context.cancellation.check()
        started = time.perf_counter()
        if (spec := self._by_name.get(name)) is None:
            names = ", ".join(self._by_name)
            return _failure(f"{name} is not a tool. The tools are: {names}.")
        try:
            kind = kind_of(spec)
        except AgentkitError as error:
            return _failure(str(error))
        attempt = partial(self._attempt, spec, kind, input, context)
        if self._results is not None and kind.shareable:
            key = result_key(spec, kind, input)
            result = self._results.fetch(key, attempt, context.cancellation, spec.timeout)
        else:
            result = attempt()
        return _capped(result, spec.max_chars, time.perf_counter() - started)

    def effects(self, name: str) -> Effects:
        """A tool that is not known counts as having side effects."""
        kind = _kind_if_known(self._by_name.get(name))
        return kind.effects if kind else "side-effects"

    def returns_direct(self, name: str) -> bool:
        """Whether the tool's result is the run's answer, with no further model call."""
        kind = _kind_if_known(self._by_name.get(name))
        return kind is not None and kind.direct

    def known(self, name: str, input: str) -> ToolResult | None:
        """What the shared results already hold for this call."""
        kind = _kind_if_known(self._by_name.get(name))
        if self._results is None or not (kind and kind.shareable):
            return None
        spec = self._by_name[name]
        result = self._results.get(result_key(spec, kind, input))
        return result and _capped(result, spec.max_chars, 0)

    def schemas(self) -> tuple[dict[str, Any], ...]:
        """The tools in the form of OpenAI's `tools` parameter."""
        return self._functions.schemas

    def read_call(self, name: str, arguments: str) -> tuple[str, str]:
        """A model's function call as the preset's tool name and a text input."""
        return self._functions.read_call(name, arguments)

    @cached_property
    def _functions(self) -> Functions:
        return Functions(self._specs)

    def _key(self, spec: ToolSpec, kind: Kind) -> str:
        if kind.key is None:
            return ""
        if key := _find_key(self._keyring, kind.key):
            return key
        raise InputError(
            f'The tool "{spec.name}" needs a key. Set {kind.key}, enter it on the Settings page, '
            "or switch the tool to wikipedia, which needs none."
        )

    def _attempt(self, spec: ToolSpec, kind: Kind, text: str, context: ToolContext) -> ToolResult:
        secrets: list[str] = []
        try:
            request = ToolRequest(text, spec, context, self._key(spec, kind))
            if kind.instant:
                return ToolResult(text=entry_point(kind.module, "run")(request))
            secrets = self._keyring.secrets()
            if kind.prepares:
                _on_thread(entry_point(kind.module, "prepare"), request, PREPARATION_SECONDS)
            result = _on_thread(entry_point(kind.module, "run"), request, spec.timeout)
            return ToolResult(text=writable(redact(result, secrets)))
        except CancelledError:
            raise
        except Exception as error:
            ours = isinstance(error, AgentkitError)
            message = str(error) if ours else f"{type(error).__name__}: {error}"
            return _failure(writable(redact(message, secrets)))


def tool_texts(specs: Sequence[ToolSpec]) -> dict[str, ToolText]:
    """What the Python tools among `specs` say of themselves, by `use`."""
    uses = [spec.use for spec in specs if spec.use not in BUILT_IN_TOOLS]
    tools = python_tools.registered() if uses else {}
    return {use: tools[use].text() for use in uses if use in tools}


def missing_key(spec: ToolSpec, keyring: Keyring) -> str | None:
    """The name of the key that the tool needs and lacks."""
    kind = _kind_if_known(spec)
    return kind.key if kind and kind.key and not _find_key(keyring, kind.key) else None


def _find_key(keyring: Keyring, name: str) -> str | None:
    """OpenAI's key belongs to its connection, and so to that connection's address."""
    return openai_connection().key(keyring) if name == "OPENAI_API_KEY" else keyring.get(name)


def keyless_substitute(spec: ToolSpec) -> ToolSpec:
    """Wikipedia under the same name and description, so that the prompt does not change."""
    return spec.model_copy(update={"use": "wikipedia", "collection": None})


def side_effect_tools(specs: Sequence[ToolSpec]) -> list[str]:
    """The names of the tools that need consent to run in several variants."""
    kinds = ((spec.name, _kind_if_known(spec)) for spec in specs)
    return [name for name, kind in kinds if kind and kind.effects == "side-effects"]


def _kind_if_known(spec: ToolSpec | None) -> Kind | None:
    try:
        return kind_of(spec) if spec else None
    except InputError:
        return None


def _on_thread(run: Runner, request: ToolRequest, seconds: float) -> str:
    def work(cancellation: Cancellation) -> str:
        return run(replace(request, context=replace(request.context, cancellation=cancellation)))

    return within(seconds, work, request.context.cancellation)


def _failure(message: str) -> ToolResult:
    return ToolResult(text=f"Error: {message}", failed=True)


def _capped(result: ToolResult, max_chars: int, seconds: float) -> ToolResult:
    text, length = result.text, len(result.text)
    cut = length > max_chars
    return ToolResult(
        text=f"{text[:max_chars]} [cut: {max_chars} of {length} characters]" if cut else text,
        failed=result.failed,
        full_chars=length if cut else None,
        shared=result.shared,
        seconds=seconds,
    )
