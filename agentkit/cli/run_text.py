"""Runs as text for a terminal, or as JSON for a script."""

import json
from collections.abc import Sequence

from pydantic import BaseModel
from rich.table import Table
from rich.text import Text

from agentkit.agent.findings import title
from agentkit.agent.records import Finding, Invention, Run, Step
from agentkit.agent.verdict import run_names, verdict
from agentkit.cli.output import console, printable
from agentkit.markup import words


def json_line(record: BaseModel) -> str:
    """ASCII only, so that no reader takes a Unicode line separator for the end of the line."""
    return json.dumps(record.model_dump(mode="json")) + "\n"


def print_runs(runs: Sequence[Run]) -> None:
    for name, run in zip(run_names(runs), runs, strict=True):
        console().rule(Text(printable(name), "bold"), align="left", style="dim")
        for step in run.steps:
            console().print(
                Text(f"Step {step.index + 1}  ", "bold") + Text(words.cost(step), "dim")
            )
            print_rows(_step_rows(run, step))
        ending = [(words.OUTCOMES[run.outcome], run.answer or "", "bold")]
        if run.failure:
            ending = [(words.OUTCOMES[run.outcome], run.failure.message, "red")]
        print_rows([*ending, ("Run", run.id[:12], "dim")])
        console().print()
    if len(runs) > 1 or runs[0].inventions:
        console().print(Text(printable(verdict(runs).text), "bold"), soft_wrap=True)


Row = tuple[str, str, str]
"""Label, text and style."""


def print_rows(rows: Sequence[Row]) -> None:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", width=14, justify="right")
    table.add_column(overflow="fold")
    for label, text, style in rows:
        table.add_row(label, Text(printable(text), style))
    console().print(table)


def diagnosis_rows(findings: Sequence[Finding], inventions: Sequence[Invention]) -> list[Row]:
    rows = [("Invented", f"{i.text}\n{words.check(i)}", "bold red") for i in inventions]
    return rows + [
        ("Finding", f"{title(finding.kind)}. {finding.cause} {finding.cure}", "yellow")
        for finding in findings
    ]


def _step_rows(run: Run, step: Step) -> list[Row]:
    action = step.action and f"{step.action.tool} <- {step.action.input!r}"
    rows = [
        ("Reasoning", step.reasoning, "dim"),
        ("Completion", step.completion, ""),
        ("Action", action or "", "cyan"),
        ("Observation", step.observation or "", "green"),
        *(("Nested call", call.completion, "dim") for call in step.nested),
        *(("Note", note, "dim") for note in step.notes),
        *diagnosis_rows(step.findings, step.inventions),
        ("LangChain", words.langchain_difference(run.preset, step) or "", "dim"),
    ]
    return [row for row in rows if row[1]]
