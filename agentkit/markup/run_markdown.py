"""Runs as Markdown. All that a person, model or tool wrote is code, so none of it is rendered."""

import re
from collections.abc import Iterator, Mapping, Sequence

from agentkit.agent.findings import title
from agentkit.agent.records import Run, Step
from agentkit.markup import words
from agentkit.markup.run_difference import ending, parting
from agentkit.presets import files


def markdown(runs: Sequence[Run], facts: Sequence[Mapping[str, str]]) -> str:
    pieces = []
    if len(runs) == 2:
        pieces += ["# Comparison", _inline(parting(*runs).sentence)]
    for run, known in zip(runs, facts, strict=True):
        pieces += _run(run, dict(known))
    return "\n\n".join(pieces) + "\n"


def _ticks(text: str, least: int) -> str:
    longest = max(map(len, re.findall("`+", text)), default=0)
    return "`" * max(least, longest + 1)


def _inline(text: str) -> str:
    line = " ".join(text.split())
    ticks, pad = _ticks(line, 1), " " * ("`" in line or not line)
    return f"{ticks}{pad}{line}{pad}{ticks}"


def _block(label: str, text: str, language: str = "text") -> str:
    fence = _ticks(text, 3)
    return f"**{label}**\n\n{fence}{language}\n{text}\n{fence}"


def _run(run: Run, known: dict[str, str]) -> Iterator[str]:
    note = known.pop("Note", "")
    yield f"# Run {run.id[:12]}"
    yield "\n".join(f"- {label}: {_inline(text)}" for label, text in known.items())
    yield _block("Question", run.question)
    if run.variables:
        yield _block("Inputs", "\n".join(f"{k} = {v}" for k, v in run.variables.items()))
    yield _block("Outcome", ending(run))
    if note:
        yield _block("Note", note)
    for step in run.steps:
        yield from _step(step)
    yield "## Preset"
    yield _block("As it was run", files.dumps(run.preset).removesuffix("\n"), "yaml")


def _step(step: Step) -> Iterator[str]:
    yield f"## Step {step.index + 1}"
    if origin := "From the parent run." if step.inherited else words.cost(step):
        yield origin
    texts = [
        ("prompt", step.prompt),
        ("reasoning", step.reasoning or None),
        ("completion", step.completion),
        (
            "cut from the completion",
            None if step.cut_at is None else step.completion[step.cut_at :],
        ),
        *(("tool call", f"{call.name}({call.arguments})") for call in step.tool_calls),
        ("action", f"{step.action.tool}: {step.action.input}" if step.action else None),
        *(("nested call", f"{call.prompt}\n→\n{call.completion}") for call in step.nested),
        ("observation", step.observation),
        *(("invented by the model", f"{i.text}\n{words.check(i)}") for i in step.inventions),
        *(("finding", f"{title(f.kind)}. {f.cause}\n{f.cure}") for f in step.findings),
        *(("note", note) for note in step.notes),
    ]
    for part, text in texts:
        if text is not None:
            yield _block(part.capitalize() + " (edited by hand)" * (part in step.edited), text)
