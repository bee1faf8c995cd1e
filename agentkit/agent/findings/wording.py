"""Putting what the parser saw into words, with no knowledge of the run."""

from collections.abc import Sequence

from agentkit.agent.findings.kinds import KINDS
from agentkit.agent.parsing.langchain import shown
from agentkit.agent.parsing.reading import Reading, Span
from agentkit.agent.records import Action, Finding, Invention
from agentkit.presets.schema import Labels


def finding(
    kind: str, labels: Labels, span: Span | None = None, source: str = "", **details: object
) -> Finding:
    """`span` is in `source`."""
    words = dict(labels) | details | {"text": shown(source[slice(*span)]) if span else ""}
    cause, cure = KINDS[kind].cause.format_map(words), KINDS[kind].cure.format_map(words)
    return Finding(kind=kind, span=span, cause=cause, cure=cure)


def of_text(
    completion: str, reading: Reading, inventions: Sequence[Invention], labels: Labels
) -> list[Finding]:
    """One finding for each invention, then one for each kind of flaw."""
    findings = [
        finding(
            "invented-observation",
            labels,
            invention.span,
            tool=shown(invention.action.tool),
            result=shown(invention.text),
        )
        for invention in inventions
    ]
    spans: dict[str, Span] = {}
    for flaw in reading.flaws:
        spans.setdefault(flaw.kind, flaw.span)
    return findings + [finding(kind, labels, span, completion) for kind, span in spans.items()]


def of_tool(
    action: Action | None, span: Span | None, tool_names: Sequence[str], labels: Labels
) -> list[Finding]:
    if action is None or action.tool in tool_names:
        return []
    tools = ", ".join(tool_names) or "it has none"
    return [finding("unknown-tool", labels, span, tool=shown(action.tool), tools=tools)]
