"""Diagnosing a pasted completion, with no run around it."""

from collections.abc import Sequence

from agentkit.agent.findings.wording import of_text, of_tool
from agentkit.agent.parsing.langchain import difference
from agentkit.agent.parsing.tolerant import read
from agentkit.agent.records import Finding, Invention
from agentkit.models.calls import Record
from agentkit.presets.schema import Dialect, Labels

_ENGLISH = Labels()


class Explanation(Record):
    intent: dict[str, str]
    """What the model asked for first: its `type` is `action`, `finish` or `none`."""
    findings: list[Finding]
    inventions: list[Invention]
    langchain: str | None
    """What LangChain's parser would do, where that differs."""


def explain(
    completion: str,
    tool_names: Sequence[str] = (),
    labels: Labels = _ENGLISH,
    dialect: Dialect = "react",
) -> Explanation:
    """With no `tool_names`, any tool is taken to exist."""
    reading = read(completion, tool_names, labels)
    findings = of_text(completion, reading, reading.inventions, labels)
    if tool_names:
        findings += of_tool(reading.action, reading.span, tool_names, labels)
    return Explanation(
        intent=reading.intent,
        findings=findings,
        inventions=reading.inventions,
        langchain=difference(completion, reading, dialect),
    )
