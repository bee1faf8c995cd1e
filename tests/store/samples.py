"""Runs and event streams for the store's tests."""

from pathlib import Path

from agentkit.agent.events import RunFinished, RunStarted, StepFinished, StepStarted
from agentkit.agent.records import Finding, Run, Step
from agentkit.models.calls import Usage
from agentkit.presets.schema import Preset

ROOT = Path(__file__).parents[2]
AWKWARD = "nul \0 escape \x1b0000 percent % _ \\ ' \" \r\n \u2028 🦜 "


def step(index, finding=None, **fields):
    findings = [Finding(kind=finding, cause="Why.", cure="How.")] if finding else []
    usual = {"prompt": f"Prompt {index}", "usage": Usage(input_tokens=100, output_tokens=10)}
    return Step(index=index, scratchpad="", stop_mode="server", findings=findings, **usual | fields)


def run(question="What is 2 + 2?", name="pirate", model="embedded", finding=None, **fields):
    usual = {"outcome": "answered", "answer": "4", "steps": [step(0, finding), step(1)]}
    return Run(question=question, preset=Preset(name=name, model=model), **usual | fields)


def started(**fields):
    return run(**{"outcome": "running", "answer": None, "steps": []} | fields)


def events(live, steps=2):
    yield RunStarted(live)
    for index in range(len(live.steps), steps):
        live.steps.append(step(index, "loop"))
        yield StepStarted(live.steps[-1])
        yield StepFinished(live.steps[-1])
    live.outcome, live.answer, live.seconds = "answered", "4", 1.5
    yield RunFinished(live)
