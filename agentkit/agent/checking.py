"""Asking the real tool what the model only claimed that it said."""

import time
from collections.abc import Generator
from contextlib import closing, suppress

from agentkit.agent.agreement import compare
from agentkit.agent.events import Event, StepFinished
from agentkit.agent.loop import tool_context
from agentkit.agent.records import Action, Invention, Run, Step
from agentkit.agent.setup import Agent
from agentkit.cancellation import Cancellation, CancelledError
from agentkit.tools.base import ToolResult

_MOST_CHECKS_A_STEP = 10


def checked(events: Generator[Event], agent: Agent, cancellation: Cancellation) -> Generator[Event]:
    """Checks each step's inventions before the step is passed on."""
    with closing(events):
        for event in events:
            if isinstance(event, StepFinished):
                _check_step(event.step, agent, cancellation, consent=False)
            yield event


def check_inventions(
    run: Run, agent: Agent, cancellation: Cancellation | None = None, consent: bool = False
) -> bool:
    """Without `consent`, no paid tool and none with side effects runs. True if it learnt more."""
    cancellation = cancellation or Cancellation()
    return sum(_check_step(step, agent, cancellation, consent) for step in run.steps) > 0


def _check_step(step: Step, agent: Agent, cancellation: Cancellation, consent: bool) -> bool:
    learnt = False
    with suppress(CancelledError):
        for invention in step.inventions[:_MOST_CHECKS_A_STEP]:
            if invention.agreement == "unchecked":
                _check(invention, step, agent, cancellation, consent)
                learnt |= invention.agreement != "unchecked"
    return learnt


def _check(
    invention: Invention, step: Step, agent: Agent, cancellation: Cancellation, consent: bool
) -> None:
    if invention.action.tool not in agent.preset.tool_names:
        invention.agreement = "incomparable"
    elif result := _real_result(invention.action, step, agent, cancellation, consent):
        invention.real = result.text
        invention.agreement = (
            "incomparable"
            if result.failed
            else compare(invention.text, result.text, cut_off=invention.cut_off)
        )


def _real_result(
    action: Action, step: Step, agent: Agent, cancellation: Cancellation, consent: bool
) -> ToolResult | None:
    if step.action == action and step.tool_result:
        return step.tool_result
    toolbox = agent.toolbox
    if not consent and toolbox.effects(action.tool) != "none":
        return toolbox.known(action.tool, action.input)
    context = tool_context(agent, step, time.monotonic() + agent.preset.max_seconds, cancellation)
    return toolbox.call(action.tool, action.input, context)
