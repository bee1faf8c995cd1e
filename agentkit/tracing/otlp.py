"""A run as OpenTelemetry spans, with OpenInference and gen_ai attributes, sent over HTTP."""

import json
import logging
import os
import threading
import time
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from agentkit.agent.records import Run, Step
from agentkit.errors import AgentkitError
from agentkit.models.calls import ModelCall
from agentkit.tools.base import ToolResult
from agentkit.tracing.outbox import THREAD_NAME, Outbox
from agentkit.tracing.settings import snapshot
from agentkit.tracing.tracer import Tracer, provider_and_model, run_name, run_results, run_settings

if TYPE_CHECKING:
    from opentelemetry.sdk.trace import ReadableSpan, TracerProvider
    from opentelemetry.sdk.trace.export import SpanExporter
    from opentelemetry.trace import Span

_SPANS_A_REQUEST = 64
_EXPORTER_LOGGERS = "opentelemetry.exporter."
_making = threading.Lock()


def _send(batch: list[tuple["SpanExporter", list["ReadableSpan"]]]) -> None:
    from opentelemetry.sdk.trace.export import SpanExportResult

    gathered: dict[SpanExporter, list[ReadableSpan]] = {}
    for exporter, spans in batch:
        gathered.setdefault(exporter, []).extend(spans)
    for exporter, spans in gathered.items():
        for start in range(0, len(spans), _SPANS_A_REQUEST):
            if exporter.export(spans[start : start + _SPANS_A_REQUEST]) != SpanExportResult.SUCCESS:
                raise AgentkitError(
                    "Check that OTEL_EXPORTER_OTLP_ENDPOINT is an HTTP endpoint, not gRPC, "
                    "and the key in OTEL_EXPORTER_OTLP_HEADERS."
                )


outbox = Outbox("OTLP", _send)


@lru_cache(maxsize=1)
def _pipeline(_settings: object) -> tuple["TracerProvider", "SpanExporter"]:
    """Our own provider, so that a host program's global one is left alone."""
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider

    given = os.environ.get("OTEL_RESOURCE_ATTRIBUTES", "")
    named = os.environ.get("OTEL_SERVICE_NAME") or "service.name=" in given
    resource = Resource.create({} if named else {"service.name": "react-playground"})
    for name in list(logging.root.manager.loggerDict):
        if name.startswith(_EXPORTER_LOGGERS):
            logging.getLogger(name).addFilter(_is_not_ours)
    return TracerProvider(resource=resource, shutdown_on_exit=False), OTLPSpanExporter()


def _is_not_ours(record: logging.LogRecord) -> bool:
    """The exporter logs every retry, and the outbox logs one warning in their place."""
    return record.threadName != THREAD_NAME


class SpanTracer(Tracer):
    _model: "Span"
    _tool: "Span"
    _tool_began: int

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        with _making:
            provider, self._exporter = _pipeline(snapshot("OTEL_"))
        self._tracer = provider.get_tracer("agentkit")
        self._spans: list[Span] = []
        self._root = self._start(run_name(run), None, "AGENT", "invoke_agent", run.question)
        metadata = json.dumps(run_settings(run) | {"variables": run.variables})
        self._root.set_attributes({"gen_ai.agent.name": run_name(run), "metadata": metadata})

    def model_started(self, step: Step) -> None:
        self._model = self._start_call(step, self._root)

    def model_ended(self, step: Step, error: str | None) -> None:
        self._model.set_attributes(_reply_attributes(step))
        _end(self._model, step.completion, error)

    def tool_started(self, step: Step) -> None:
        assert step.action
        name = step.action.tool
        self._tool = self._start(name, self._root, "TOOL", "execute_tool", step.action.input)
        self._tool.set_attributes({"tool.name": name, "gen_ai.tool.name": name})
        self._tool_began = time.time_ns()

    def tool_ended(self, step: Step, result: ToolResult) -> None:
        # Only their durations are recorded, so they are laid end to end from the tool's start.
        clock = self._tool_began
        for call in step.nested:
            span = self._start_call(call, self._tool, clock)
            span.set_attributes(_reply_attributes(call))
            clock += int(call.seconds * 1e9)
            _end(span, call.completion, None, clock)
        _end(self._tool, result.text, result.text if result.failed else None)

    def run_ended(self, error: str | None) -> None:
        from opentelemetry.sdk.trace import ReadableSpan

        facts = run_settings(self.run) | run_results(self.run)
        self._root.set_attributes({f"agentkit.{name}": value for name, value in facts.items()})
        _end(self._root, self.run.answer or "", error)
        # A run that the sampler left out has no readable spans.
        if spans := [span for span in self._spans if isinstance(span, ReadableSpan)]:
            outbox.put((self._exporter, list(spans)))

    def _start(
        self,
        name: str,
        parent: "Span | None",
        kind: str,
        operation: str,
        given: str,
        start: int | None = None,
    ) -> "Span":
        from opentelemetry.context import Context
        from opentelemetry.trace import set_span_in_context

        attributes = {
            "openinference.span.kind": kind,
            "gen_ai.operation.name": operation,
            "input.value": given,
        }
        context = set_span_in_context(parent) if parent else Context()
        span = self._tracer.start_span(name, context, attributes=attributes, start_time=start)
        self._spans.append(span)
        return span

    def _start_call(self, call: ModelCall, parent: "Span", start: int | None = None) -> "Span":
        provider, model = provider_and_model(self.run)
        sampling = self.run.preset.sampling.model_dump(exclude_none=True)
        span = self._start(model, parent, "LLM", "chat", call.prompt, start)
        span.set_attributes(
            {
                "llm.provider": provider,
                "llm.model_name": model,
                "llm.invocation_parameters": json.dumps(sampling),
                "gen_ai.provider.name": provider,
                "gen_ai.request.model": model,
                **_message("input", "user", call.prompt),
            }
        )
        return span


def _end(span: "Span", output: str, error: str | None, end: int | None = None) -> None:
    from opentelemetry.trace import StatusCode

    span.set_attribute("output.value", output)
    span.set_status(StatusCode.ERROR if error else StatusCode.OK, error)
    span.end(end)


def _reply_attributes(call: ModelCall) -> dict[str, Any]:
    usage = call.usage
    attributes: dict[str, Any] = {
        "llm.token_count.prompt": usage.input_tokens,
        "llm.token_count.completion": usage.output_tokens,
        "llm.token_count.total": usage.input_tokens + usage.output_tokens,
        "gen_ai.usage.input_tokens": usage.input_tokens,
        "gen_ai.usage.output_tokens": usage.output_tokens,
        "gen_ai.request.stop_sequences": call.stop,
        "gen_ai.response.finish_reasons": [call.finish_reason] if call.finish_reason else [],
        "agentkit.usage_estimated": usage.estimated,
        **_message("output", "assistant", call.completion),
    }
    if '"prompt":' in call.request and '"messages":' not in call.request:
        attributes["gen_ai.operation.name"] = "text_completion"
    for index, tool_call in enumerate(call.tool_calls):
        key = f"llm.output_messages.0.message.tool_calls.{index}.tool_call.function"
        attributes |= {f"{key}.name": tool_call.name, f"{key}.arguments": tool_call.arguments}
    return attributes


def _message(side: str, role: str, text: str) -> dict[str, str]:
    message = {"role": role, "parts": [{"type": "text", "content": text}]}
    return {
        f"llm.{side}_messages.0.message.role": role,
        f"llm.{side}_messages.0.message.content": text,
        f"gen_ai.{side}.messages": json.dumps([message]),
    }
