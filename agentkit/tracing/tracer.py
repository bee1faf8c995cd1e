"""What a tracer is told of a run, and the facts that all tracers report."""

from typing import Any

from agentkit.agent.records import Run, Step
from agentkit.tools.base import ToolResult


class Tracer:
    """Follows one run. Whatever starts also ends, even if the run is abandoned."""

    def __init__(self, run: Run) -> None:
        self.run = run

    def model_started(self, step: Step) -> None:
        """Not for a step that makes no request, as when a person wrote its completion."""

    def token(self, text: str) -> None:
        """Of the completion, not of reasoning."""

    def model_ended(self, step: Step, error: str | None) -> None:
        """`error` says why no whole reply came."""

    def action_chosen(self, step: Step) -> None:
        """A pause may follow, before the tool starts."""

    def tool_started(self, step: Step) -> None:
        """Also for a tool that does not exist."""

    def tool_ended(self, step: Step, result: ToolResult) -> None:
        """The model calls that the tool made are in `step.nested`."""

    def run_ended(self, error: str | None) -> None:
        """`error` is None for a run that the model ended, with a true answer or not."""


def run_name(run: Run) -> str:
    return run.preset.name or "agent"


def run_settings(run: Run) -> dict[str, Any]:
    preset = run.preset
    return {
        "run_id": run.id,
        "preset": preset.name,
        "model": preset.model,
        "stop_mode": preset.stop_mode,
        "parser": preset.parser,
        "dialect": preset.dialect,
    } | ({"parent_run_id": run.parent.run_id} if run.parent else {})


def run_results(run: Run) -> dict[str, Any]:
    return {
        "outcome": run.outcome,
        "findings": [finding.kind for finding in run.findings],
        "invented": [invention.text for invention in run.inventions],
    }


def provider_and_model(run: Run) -> tuple[str, str]:
    """Apart, since the services look prices up by the bare name."""
    provider, _, name = run.preset.model.partition(":")
    return provider, name or provider
