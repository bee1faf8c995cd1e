"""Passing a run's events on to LangChain callbacks and to the configured services."""

import atexit
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from agentkit.agent import transcript
from agentkit.agent.events import (
    ActionChosen,
    Event,
    ModelReplied,
    RunFinished,
    RunStarted,
    StepFinished,
    StepStarted,
)
from agentkit.agent.records import Run, Step
from agentkit.models.calls import Token
from agentkit.tools.base import ToolResult
from agentkit.tracing import langsmith_runs, otlp, wandb_tables
from agentkit.tracing.outbox import report
from agentkit.tracing.settings import Service, configured
from agentkit.tracing.tracer import Tracer

if TYPE_CHECKING:
    from langchain_core.callbacks import BaseCallbackHandler

FLUSH_SECONDS = 10.0

_OUTBOXES = (langsmith_runs.outbox, otlp.outbox, wandb_tables.outbox)
_TRACERS: dict[Service, Callable[[Run], Tracer]] = {
    "LangSmith": langsmith_runs.tracer,
    "OTLP": otlp.SpanTracer,
    "Weights & Biases": wandb_tables.TableTracer,
}
_STOPPED = "The run was stopped."


def traced(
    events: Iterator[Event], callbacks: Sequence["BaseCallbackHandler"] = ()
) -> Generator[Event]:
    """The same events. Closing this closes `events`, and ends the trace as stopped."""
    makers: list[tuple[str, Callable[[Run], Tracer]]] = [
        (destination.service, _TRACERS[destination.service]) for destination in configured()
    ]
    if callbacks:
        from agentkit.tracing.callbacks import CallbackTracer

        makers += [(type(h).__name__, partial(CallbackTracer, handler=h)) for h in callbacks]
    follower = None
    try:
        for event in events:
            if makers and isinstance(event, RunStarted):
                follower = _Follower(event.run, makers)
            elif follower:
                follower.see(event)
            yield event
            if follower and isinstance(event, ActionChosen):
                follower.start_tool(event.step)
    finally:
        if isinstance(events, Generator):
            events.close()
        if follower:
            follower.end_run()


def destinations() -> list[str]:
    """Where runs are sent, such as `OTLP (localhost:6006)`. Empty by default."""
    return [str(destination) for destination in configured()]


def flush(seconds: float = FLUSH_SECONDS) -> bool:
    """Waits for finished runs to be sent. False if some were still waiting after `seconds`."""
    deadline = time.monotonic() + seconds
    for outbox in _OUTBOXES:
        outbox.hurry()
    return all(outbox.wait(deadline - time.monotonic()) for outbox in _OUTBOXES)


atexit.register(flush)


class _Follower:
    """Turns events into matched starts and ends. A tracer that raises hears no more of the run."""

    def __init__(self, run: Run, makers: list[tuple[str, Callable[[Run], Tracer]]]) -> None:
        self._run = run
        self._asking: Step | None = None
        self._acting: Step | None = None
        self._tracers: dict[Tracer, str] = {}
        for name, make in makers:
            try:
                self._tracers[make(run)] = name
            except Exception as error:
                report(name, error)

    def see(self, event: Event) -> None:
        match event:
            case Token(text, reasoning=False) if self._asking:
                self._tell(lambda tracer: tracer.token(text))
            case StepStarted(step) if self._makes_request(step):
                self._asking = step
                self._tell(lambda tracer: tracer.model_started(step))
            case ModelReplied():
                self._end_model(None)
            case ActionChosen(step):
                self._tell(lambda tracer: tracer.action_chosen(step))
            case StepFinished():
                self._end_step()
            case RunFinished():
                self.end_run()

    def start_tool(self, step: Step) -> None:
        self._acting = step
        self._tell(lambda tracer: tracer.tool_started(step))

    def end_run(self) -> None:
        self._end_step()
        error = None if self._run.outcome in ("answered", "fabricated") else self._trouble()
        self._tell(lambda tracer: tracer.run_ended(error))
        self._tracers.clear()

    def _makes_request(self, step: Step) -> bool:
        waiting = self._run.preset.dialect == "native" and transcript.waiting_call(self._run.steps)
        return not waiting and "completion" not in step.edited

    def _end_model(self, error: str | None) -> None:
        if step := self._asking:
            self._tell(lambda tracer: tracer.model_ended(step, error))
        self._asking = None

    def _end_step(self) -> None:
        self._end_model(self._trouble())
        if step := self._acting:
            missing = ToolResult(text=step.observation or self._trouble(), failed=True)
            self._tell(lambda tracer: tracer.tool_ended(step, step.tool_result or missing))
        self._acting = None

    def _trouble(self) -> str:
        return self._run.failure.message if self._run.failure else _STOPPED

    def _tell(self, news: Callable[[Tracer], None]) -> None:
        for tracer in list(self._tracers):
            try:
                news(tracer)
            except Exception as error:
                report(self._tracers.pop(tracer), error)
