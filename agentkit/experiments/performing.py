"""One run of an experiment, from its first request to its score."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from agentkit.agent.checking import check_inventions
from agentkit.agent.events import ActionChosen, Event, RunFinished, StepStarted
from agentkit.agent.findings import FORMAT_FAILURES, distinct
from agentkit.agent.loop import run_agent
from agentkit.agent.records import Run, Step
from agentkit.agent.setup import build_agent
from agentkit.cancellation import Cancellation, CancelledError
from agentkit.errors import OUTAGES, ModelError
from agentkit.experiments import graders, judge
from agentkit.experiments.datasets import Row
from agentkit.experiments.plan import Plan
from agentkit.experiments.throttle import Throttle, WatchedModel
from agentkit.models.calls import estimate_tokens
from agentkit.models.keys import Keyring
from agentkit.models.resolve import open_model
from agentkit.presets.schema import Preset
from agentkit.tools.sharing import SharedResults
from agentkit.tracing.dispatch import traced

_ANSWER_CHARS = 500
_SEARCHES = ("wikipedia", "serpapi", "tavily", "documents")


@dataclass(frozen=True, slots=True)
class Job:
    row: int
    variant: int
    repeat: int
    content: Row
    replaces: str | None = None
    """The id of an earlier try, which met an outage."""


@dataclass(frozen=True, slots=True)
class Trouble:
    kind: str
    message: str
    outage: bool = True


@dataclass(frozen=True, slots=True)
class Scored:
    job: Job
    run: Run
    score: dict[str, Any]
    trouble: Trouble | None
    tokens: int
    """Spent, the judge's included."""


class Performer:
    """Checks every variant when it is made. Any number of threads may then call it."""

    def __init__(
        self, plan: Plan, keyring: Keyring, results: SharedResults | None, throttle: Throttle
    ) -> None:
        self._plan, self._throttle = plan, throttle
        self._agents = [
            build_agent(variant.preset, keyring=keyring, results=results, stream=False)
            for variant in plan.variants
        ]
        self._judge = open_model(plan.judge, keyring) if plan.judge else None

    def __call__(self, job: Job, cancellation: Cancellation) -> Scored:
        """Raises CancelledError: a run that was cut short has no score."""
        agent, row = self._agents[job.variant], job.content
        variables = {**self._plan.variables, **row.variables}
        model = WatchedModel(agent.model, self._throttle)
        events = run_agent(replace(agent, model=model), row.question, variables, cancellation)
        run = self._paced(traced(events), agent.preset, cancellation)
        if run.outcome == "cancelled":
            raise CancelledError
        trouble, usage = _trouble(run, model), run.usage
        tokens, correct = usage.input_tokens + usage.output_tokens, None
        if not (trouble and trouble.outage):
            if run.inventions:
                check_inventions(run, agent, cancellation)
                cancellation.check()
            if row.expected and self._judge and run.answer:
                call = judge.judge_call(run, row.expected)
                try:
                    correct = judge.ask(self._judge, call, self._throttle, cancellation)
                    if correct is None:
                        trouble = Trouble("judge", "The judge said neither CORRECT nor INCORRECT.")
                except ModelError as error:
                    trouble = Trouble(error.kind, f"The judge failed. {error}")
                tokens += call.usage.input_tokens + call.usage.output_tokens
            elif row.expected:
                correct = graders.grade(self._plan, run, row.expected)
        score = {
            "row": job.row,
            "variant": job.variant,
            "repeat": job.repeat,
            "correct": None if correct is None else int(correct),
            "failure": trouble and trouble.kind,
            "outage": int(trouble is not None and trouble.outage),
            "input_tokens": usage.input_tokens,
            "output_tokens": usage.output_tokens,
            "estimated": int(usage.estimated),
            "seconds": max(run.seconds - model.waited, 0),
        }
        return Scored(job, run, score | _observed(run), trouble, tokens)

    def _paced(self, events: Iterable[Event], preset: Preset, cancellation: Cancellation) -> Run:
        """Waits for a turn before each request. The run's clock stands still meanwhile."""
        asking = {tool.name for tool in preset.tools if tool.use == "llm-math"}
        for event in events:
            action = event.step.action if isinstance(event, ActionChosen) else None
            if isinstance(event, StepStarted) or (action and action.tool in asking):
                # The loop sees a cancellation too, and ends the run in good order.
                with suppress(CancelledError):
                    self._throttle.wait(cancellation)
            elif isinstance(event, RunFinished):
                run = event.run
        return run


def _trouble(run: Run, model: WatchedModel) -> Trouble | None:
    searches = {tool.name for tool in run.preset.tools if tool.use in _SEARCHES}
    for step in run.steps if searches else ():
        action, result = step.action, step.tool_result
        # A blank query is the model's fault; any other failure is the service's.
        sound = action and action.tool in searches and action.input.strip()
        if action and sound and result and result.failed:
            return Trouble("tool", f"The tool {action.tool} failed. {result.text}")
    failure = run.failure
    if failure and failure.kind == "time":
        if model.waited > run.preset.max_seconds / 10:
            return Trouble("rate-limit", "The run's time went on waiting to try again.")
    elif outage := model.hidden_outage:
        return Trouble(outage.kind, f"A tool's request failed. {outage}")
    if failure is None:
        return None
    # A model that is not there, or not loaded yet, says nothing about the prompt.
    absent = failure.kind == "request" and "(HTTP 404" in failure.message
    return Trouble(failure.kind, failure.message, absent or failure.kind in (*OUTAGES, "internal"))


def _observed(run: Run) -> dict[str, Any]:
    agreements = [invention.agreement for invention in run.inventions]
    contradicted = agreements.count("contradicts")
    return {
        "run_id": run.id,
        "outcome": run.outcome,
        "answer": run.answer and run.answer[:_ANSWER_CHARS],
        "invented": int(bool(agreements) or run.outcome == "fabricated"),
        "checked": contradicted + agreements.count("agrees"),
        "contradicted": contradicted,
        "format_failure": int(
            any(f.kind in FORMAT_FAILURES for s in run.steps for f in distinct(s))
        ),
        "steps": len(run.steps),
        "tokens_past_stop": sum(map(_tokens_past_stop, run.steps)),
    }


def _tokens_past_stop(step: Step) -> int:
    """The step's output tokens, in proportion to the text from where it should have ended."""
    ends = [invention.span[0] for invention in step.inventions]
    if step.cut_at is not None:
        ends.append(step.cut_at)
    if not (ends and step.completion):
        return 0
    past = step.completion[min(ends) :]
    written = len(step.completion) + len(step.reasoning)
    return min(round(step.usage.output_tokens * len(past) / written), 4 * estimate_tokens(past))
