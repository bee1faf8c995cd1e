"""What the loop yields. Pages, the CLI, the store and tracers all consume these.

The order is RunStarted; then for each step StepStarted, any Token or Notice, ModelReplied,
ActionChosen if there is an action, StepFinished; and last, always, RunFinished. A step that fails
skips to StepFinished. `run` and `step` are the live records, which the loop goes on filling in.
"""

from dataclasses import dataclass

from agentkit.agent.records import Run, Step
from agentkit.models.calls import Notice, Token


@dataclass(frozen=True, slots=True)
class RunStarted:
    run: Run
    """A run that goes on from another already holds the steps that it inherits."""


@dataclass(frozen=True, slots=True)
class StepStarted:
    step: Step


@dataclass(frozen=True, slots=True)
class ModelReplied:
    step: Step


@dataclass(frozen=True, slots=True)
class ActionChosen:
    """The tool runs when the next event is asked for, so a consumer can pause here."""

    step: Step


@dataclass(frozen=True, slots=True)
class StepFinished:
    step: Step


@dataclass(frozen=True, slots=True)
class RunFinished:
    run: Run


Event = (
    RunStarted
    | StepStarted
    | Token
    | Notice
    | ModelReplied
    | ActionChosen
    | StepFinished
    | RunFinished
)
