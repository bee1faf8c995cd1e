"""The one agent loop: ask, decide, act, and go round again."""

import time
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, replace

from agentkit.agent import forks, transcript
from agentkit.agent.asking import Stops, ask, ask_plainly
from agentkit.agent.deciding import decide, is_fabricated
from agentkit.agent.events import (
    ActionChosen,
    Event,
    ModelReplied,
    RunFinished,
    RunStarted,
    StepFinished,
    StepStarted,
)
from agentkit.agent.findings import diagnose, step_limit
from agentkit.agent.parsing.reading import Reading
from agentkit.agent.records import Action, Failure, Finding, Run, Step
from agentkit.agent.setup import Agent
from agentkit.cancellation import Cancellation, CancelledError
from agentkit.errors import AgentkitError, ModelError
from agentkit.models import embedded
from agentkit.models.calls import ModelCall, Request
from agentkit.models.resolve import EMBEDDED
from agentkit.presets.prompt import Prompt
from agentkit.tools.base import ToolContext

_LANGCHAIN_LIMIT_ANSWER = "Agent stopped due to iteration limit or time limit."


def run_agent(
    agent: Agent,
    question: str,
    variables: Mapping[str, str] | None = None,
    cancellation: Cancellation | None = None,
    fork: forks.Fork | None = None,
) -> Generator[Event]:
    """Bad input raises here, before any event. Every later fault ends the run with a failure."""
    prompt = agent.prompt(question, variables or {})
    run = Run(question=question, variables=dict(variables or {}), preset=agent.preset)
    if fork:
        forks.inherit(run, fork)
    return _Loop(agent, run, prompt, cancellation or Cancellation(), fork).events()


def tool_context(
    agent: Agent, step: Step, deadline: float, cancellation: Cancellation
) -> ToolContext:
    """Lets a tool ask the run's own model, on the step's record."""

    def ask_model(prompt: str, stops: Sequence[str], cancellation: Cancellation) -> str:
        call = ModelCall(prompt=prompt)
        step.nested.append(call)
        request = Request(agent.preset.sampling, (), deadline, cancellation, agent.stream)
        return ask_plainly(agent.model, call, stops, request)

    return ToolContext(cancellation, ask_model)


@dataclass
class _Loop:
    agent: Agent
    run: Run
    prompt: Prompt
    cancellation: Cancellation
    fork: forks.Fork | None

    def events(self) -> Generator[Event]:
        run, preset = self.run, self.agent.preset
        # A run that goes on from another has the whole allowance again.
        last_index = len(run.steps) + preset.max_steps - 1
        try:
            yield RunStarted(run)
            while run.outcome == "running":
                step = transcript.next_step(preset, self.prompt, run.steps)
                if self.fork:
                    forks.apply_edit(step, self.fork, self.prompt)
                    self.fork = None
                run.steps.append(step)
                yield StepStarted(step)
                yield from self._guarded_step(step)
                run.seconds += step.total_seconds
                self._check_limits(step, last_index)
                yield StepFinished(step)
                if run.outcome == "running" and self.cancellation.requested:
                    run.outcome = "cancelled"
        finally:
            if run.outcome == "running":
                run.outcome = "cancelled"
        yield RunFinished(run)

    def _guarded_step(self, step: Step) -> Generator[Event]:
        deadline = self._deadline(step)
        try:
            self.cancellation.check()
            yield from self._step(step)
        except CancelledError:
            self.run.outcome = "cancelled"
        except AgentkitError as error:
            kind = error.kind if isinstance(error, ModelError) else "request"
            if kind == "timeout" and time.monotonic() >= deadline:
                self._run_out_of_time()
            else:
                self._fail(Failure(kind=kind, message=str(error)))
            if step.stop_refused and not step.findings:
                step.findings = self._findings(step, Reading())

    def _step(self, step: Step) -> Generator[Event]:
        run = self.run
        yield from self._get_completion(step)
        yield ModelReplied(step)
        reading, failure = decide(self.agent, run.steps)
        try:
            if failure:
                self._fail(failure)
            elif is_fabricated(self.agent, step):
                run.outcome, run.answer = "fabricated", reading.later_answer
            elif step.answer is not None:
                run.outcome, run.answer = "answered", step.answer
            elif step.action:
                yield ActionChosen(step)
                self.cancellation.check()
                self._act(step, step.action)
        finally:
            step.findings = self._findings(step, reading)

    def _get_completion(self, step: Step) -> Generator[Event]:
        agent, preset = self.agent, self.agent.preset
        stops = Stops.of(preset)
        if "completion" in step.edited:
            scanner = stops.scanner(stops.mode)
            step.cut_at = scanner.feed(step.completion) if scanner else None
            return
        if preset.model == EMBEDDED:
            embedded.prepare(cancellation=self.cancellation)  # Before the run's clock starts.
        request = Request(
            preset.sampling, (), self._deadline(step), self.cancellation, agent.stream
        )
        if preset.dialect == "native":
            if transcript.waiting_call(self.run.steps):
                step.notes.append("No request: the last reply asked for this call too.")
                return
            messages = transcript.conversation(self.prompt, self.run.steps[:-1])
            request = replace(request, messages=messages, tools=agent.toolbox.schemas())
        try:
            yield from ask(agent.model, step, stops, request)
        finally:
            step.stop_mode = stops.mode_for(step)

    def _act(self, step: Step, action: Action) -> None:
        names = self.agent.preset.tool_names
        if action.tool not in names:
            # LangChain's wording, so that a prompt tuned here meets the same words there.
            step.observation = (
                f"{action.tool} is not a valid tool, try one of [{', '.join(names)}]."
            )
            return
        context = tool_context(self.agent, step, self._deadline(step), self.cancellation)
        step.tool_result = self.agent.toolbox.call(action.tool, action.input, context)
        step.observation = step.tool_result.text
        # As in AgentExecutor, the tool must be the only one that the reply asked for.
        alone = self.agent.preset.dialect != "native" or len(step.tool_calls) == 1
        if alone and not step.tool_result.failed and self.agent.toolbox.returns_direct(action.tool):
            step.notes.append(f"{action.tool} has return_direct, so its result is the answer.")
            self.run.outcome, self.run.answer = "answered", step.observation

    def _findings(self, step: Step, reading: Reading) -> list[Finding]:
        return diagnose(step, reading, self.agent.preset, self.run.steps[:-1])

    def _deadline(self, step: Step) -> float:
        """Only the model's and the tools' time counts, so that a pause costs nothing."""
        return time.monotonic() + self.agent.preset.max_seconds - self.run.seconds - step.seconds

    def _check_limits(self, step: Step, last_index: int) -> None:
        run, preset = self.run, self.agent.preset
        if run.outcome != "running":
            return
        if run.seconds >= preset.max_seconds:
            self._run_out_of_time()
        elif step.index >= last_index:
            step.findings.append(step_limit(preset))
            message = f"No answer within {preset.max_steps} steps. Raise max_steps to allow more."
            self._reach_limit(Failure(kind="steps", message=message))

    def _run_out_of_time(self) -> None:
        allowed = self.agent.preset.max_seconds
        message = f"No answer within {allowed:g} s. Raise max_seconds to wait longer."
        self._reach_limit(Failure(kind="time", message=message))

    def _reach_limit(self, failure: Failure) -> None:
        self.run.outcome, self.run.failure = "limit", failure
        if self.agent.preset.parser == "langchain":
            self.run.answer = _LANGCHAIN_LIMIT_ANSWER

    def _fail(self, failure: Failure) -> None:
        self.run.outcome, self.run.failure = "error", failure
