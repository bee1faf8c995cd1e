"""Going on from a step of an earlier run, with no earlier call repeated."""

from dataclasses import dataclass

from agentkit.agent.findings import step_limit
from agentkit.agent.records import Editable, Parent, Run, Step
from agentkit.errors import InputError
from agentkit.presets.prompt import Prompt, check_text


@dataclass(frozen=True)
class Fork:
    """With no parent, the edit applies to the first step of a new run, such as a pasted prompt."""

    parent: Run | None = None
    step: int = 0
    part: Editable | None = None
    text: str = ""


def inherit(run: Run, fork: Fork) -> None:
    """Gives `run` the parent's steps that stay as they are, an edited observation included."""
    check_text(f"the {fork.part}", fork.text)
    native = run.preset.dialect == "native"
    if native and fork.part in ("prompt", "completion"):
        raise InputError(
            f"With dialect native the {fork.part} is a list of messages, and cannot be edited as "
            "text. Edit an observation or the preset instead."
        )
    if fork.parent is None:
        return
    steps = fork.parent.steps
    if not 0 <= fork.step < len(steps):
        raise InputError(f"That run has {len(steps)} steps, so it has no step {fork.step + 1}.")
    kept = fork.step + (fork.part == "observation")
    if kept and native != (fork.parent.preset.dialect == "native"):
        raise InputError("A run cannot move between text and tool calling. Go on from step 1.")
    run.parent = Parent(run_id=fork.parent.id, step=fork.step)
    limit = step_limit(run.preset).kind
    for step in steps[:kept]:
        findings = [finding for finding in step.findings if finding.kind != limit]
        copy = step.model_copy(deep=True, update={"inherited": True, "findings": findings})
        run.steps.append(copy)
    if fork.part == "observation":
        _replace_observation(run.steps[-1], fork.text)


def _replace_observation(step: Step, text: str) -> None:
    if step.action is None and step.observation is None:
        raise InputError(
            f"Step {step.index + 1} called no tool, so it has no observation. "
            "Edit its completion instead."
        )
    step.observation, step.tool_result, step.nested = text, None, []
    step.edited = [*(part for part in step.edited if part != "observation"), "observation"]


def apply_edit(step: Step, fork: Fork, prompt: Prompt) -> None:
    """Puts an edited prompt or completion into the first new step."""
    if fork.part == "completion":
        step.completion, step.edited = fork.text, ["completion"]
    elif fork.part == "prompt":
        head = prompt.text().removesuffix(prompt.tail)
        if fork.text.startswith(head):
            step.scratchpad = fork.text[len(head) :].removesuffix(prompt.tail)
        elif step.scratchpad not in fork.text:
            step.scratchpad = fork.text
        step.prompt, step.edited = fork.text, ["prompt"]
