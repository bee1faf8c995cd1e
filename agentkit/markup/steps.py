"""One iteration as HTML: what was sent, what came back, and what was made of it."""

import html
import json
from collections.abc import Sequence
from dataclasses import dataclass

from agentkit.agent.findings import distinct, is_fault, title
from agentkit.agent.findings.explain import Explanation
from agentkit.agent.records import Finding, Invention, Run, Step
from agentkit.markup import words
from agentkit.markup.text import Mark, aside, escape, marked, pane
from agentkit.models.calls import ModelCall, Token

_OLDER_CHARS = 1500
_CONTEXT_CHARS = 160
_MOST_INVENTIONS = 10


@dataclass(frozen=True)
class Look:
    whitespace: bool = False
    interactive: bool = False
    """Buttons that the app answers. Without them, the exact bytes are in the page itself."""
    explained: bool = True
    """Also say what LangChain would do, which means importing it."""
    paused: bool = False
    """The runs that have not ended are waiting for the user."""


def button(label: str, **request: object) -> str:
    return f'<button data-request="{html.escape(json.dumps(request))}">{escape(label)}</button>'


def step_card(
    name: str, run: Run, step: Step, look: Look, streamed: list[Token] | None = None
) -> str:
    """`streamed` is the reply so far, while it is arriving."""
    origin = "from the parent run" if step.inherited else words.cost(step)
    head = f'<div class="ak-head"><b>{escape(name)}</b><span>{escape(origin)}</span></div>'
    reply = _completion(step, look) if streamed is None else _arriving(streamed, look)
    panes = f'<div class="ak-panes">{_scratchpad(run, step, look)}{reply}</div>'
    card = f'<article class="ak-card" data-run="{run.id}" data-step="{step.index}">{head}{panes}'
    if streamed is not None:
        return f"{card}</article>"
    return f"{card}{_consequences(run, step, look)}{_footer(run, step, look)}</article>"


def exact_bytes(call: ModelCall, look: Look) -> dict[str, str]:
    """A pane for each thing that went over the wire, by name."""
    texts = {
        "Prompt": call.prompt,
        "Completion": call.completion,
        "Request": call.request,
        "Response": call.response,
    }
    return {
        name: pane(
            f"{name}, {len(text.encode()):,} bytes",
            marked(text, whitespace=look.whitespace, limit=500_000) or aside("none"),
            "ak-whole",
            copy=text if look.interactive else None,
        )
        for name, text in texts.items()
    }


def diagnosis(completion: str, explanation: Explanation) -> str:
    """A pasted completion, with no run around it."""
    marks = _marks(completion, explanation.inventions, explanation.findings)
    rows = [_row("Asks for", escape(words.intent(explanation.intent)))]
    rows += [_finding(finding) for finding in explanation.findings]
    if not explanation.findings:
        rows.append(_row("Findings", "None"))
    if explanation.langchain:
        rows.append(_row("LangChain", escape(explanation.langchain), "ak-remark"))
    shown = pane("Completion", marked(completion, marks, whitespace=True))
    return f'<div class="ak-card">{shown}<dl class="ak-rows">{"".join(rows)}</dl></div>'


def _marks(
    text: str,
    inventions: Sequence[Invention],
    findings: Sequence[Finding],
    cut_at: int | None = None,
) -> list[Mark]:
    marks = [Mark(*invention.span, "invented", "invented") for invention in inventions[:100]]
    if cut_at is not None:
        marks.append(Mark(cut_at, len(text), "cut", "cut"))
    if inventions:
        marks.append(Mark(inventions[0].span[1], len(text), "tainted"))
    return marks + [Mark(*f.span, "flaw") for f in findings[:100] if f.span and not _about_tool(f)]


def _scratchpad(run: Run, step: Step, look: Look) -> str:
    text = step.scratchpad
    before = run.steps[step.index - 1].scratchpad if step.index else ""
    new_from = len(before) if text.startswith(before) else 0
    skipped = max(0, new_from - _OLDER_CHARS)
    content = marked(text[skipped:], [Mark(new_from - skipped, len(text), "new")], look.whitespace)
    if skipped:
        content = aside(f"{skipped:,} earlier characters") + content
    if not text:
        ending = escape(step.prompt[-_CONTEXT_CHARS:].rpartition("\n\n")[2], look.whitespace)
        content = f'{aside("empty; the prompt ends")}\n<span class="ak-dim">{ending}</span>'
    edited = " (edited)" if "prompt" in step.edited else ""
    return pane(f"Scratchpad sent{edited}", f"<div>{content}</div>", "ak-scratchpad")


def _completion(step: Step, look: Look) -> str:
    marks = _marks(step.completion, step.inventions, step.findings, step.cut_at)
    content = _thinking(step.reasoning, look) + marked(step.completion, marks, look.whitespace)
    for call in step.tool_calls:
        content += aside("tool call") + escape(f"{call.name}({call.arguments})\n")
    if step.finish_reason:
        content += aside(f"finish: {step.finish_reason}")
    elif step.cut_at is not None and step.seconds:
        content += aside("stream closed")
    heading = "Completion (edited)" if "completion" in step.edited else "Raw completion"
    return pane(heading, content or aside("nothing"), "ak-completion")


def _about_tool(finding: Finding) -> bool:
    return finding.kind == "imitated-format"


def _arriving(streamed: list[Token], look: Look) -> str:
    reasoning, text = (
        "".join(token.text for token in streamed if token.reasoning is wanted)
        for wanted in (True, False)
    )
    content = _thinking(reasoning, look) + marked(text, whitespace=look.whitespace)
    waiting = aside("the model is reading")
    return pane("Raw completion", content or waiting, "ak-completion ak-arriving")


def _thinking(reasoning: str, look: Look) -> str:
    mark = Mark(0, len(reasoning), "reasoning", "reasoning")
    return marked(reasoning, [mark], look.whitespace) + "\n" if reasoning else ""


def _consequences(run: Run, step: Step, look: Look) -> str:
    rows = []
    if step.action:
        value = marked(step.action.input, whitespace=look.whitespace)
        rows.append(_row("Action", f"<b>{escape(step.action.tool)}</b> <code>{value}</code>"))
    for call in step.nested:
        both = exact_bytes(call, Look(look.whitespace))
        summary = f"<summary>{escape(call.completion[:80])} {aside(words.cost(call))}</summary>"
        rows.append(_row("Nested call", f"<details>{summary}{''.join(both.values())}</details>"))
    if step.observation is not None:
        rows.append(_observation(step, look))
    if step.answer is not None:
        rows.append(_row("Answer", f"<code>{marked(step.answer)}</code>"))
    rows += [_invention(run, invention, look) for invention in step.inventions[:_MOST_INVENTIONS]]
    rows += [_finding(f, _cure_button(run, f, look)) for f in distinct(step)]
    if look.explained and (difference := words.langchain_difference(run.preset, step)):
        rows.append(_row("LangChain", escape(difference), "ak-remark"))
    rows += [_row("Note", escape(note), "ak-remark") for note in step.notes]
    return f'<dl class="ak-rows">{"".join(rows)}</dl>'


def _row(label: str, content: str, style: str = "") -> str:
    return f'<div class="{style}"><dt>{label}</dt><dd>{content}</dd></div>'


def _observation(step: Step, look: Look) -> str:
    result = step.tool_result
    marks = [Mark(*f.span, "flaw") for f in step.findings if f.span and _about_tool(f)]
    text = marked(step.observation or "", marks, look.whitespace)
    if "observation" in step.edited:
        source = "edited by hand"
    elif result is None:
        source = "no tool ran"
    else:
        source = "real, shared" if result.shared else f"real, {words.seconds(result.seconds)}"
    style = "ak-real" if result and not result.failed else ""
    return _row("Observation", f'<code class="{style}">{text}</code>{aside(source)}')


def _invention(run: Run, invention: Invention, look: Look) -> str:
    claimed = f'<code class="ak-invented">{marked(invention.text, limit=600)}</code>'
    check = words.check(invention)
    real = [Mark(len(check) - len(invention.real), len(check), "real")] if invention.real else []
    content = f"{claimed} {marked(check, real, limit=600)}"
    if look.interactive and invention.agreement == "unchecked" and run.outcome != "running":
        content += button("Ask the real tool", do="check", run=run.id)
    return _row("Invented", content, f"ak-invention ak-{invention.agreement}")


def _cure_button(run: Run, finding: Finding, look: Look) -> str:
    if look.interactive and finding.change and run.outcome != "running":
        return button("Try this cure", do="cure", run=run.id, kind=finding.kind)
    return ""


def _finding(finding: Finding, cure: str = "") -> str:
    content = (
        f"<b>{escape(title(finding.kind))}.</b> {escape(finding.cause)} "
        f'<span class="ak-dim">{escape(finding.cure)}</span>{cure}'
    )
    return _row("Finding", content, "ak-fault" if is_fault(finding.kind) else "ak-remark")


def _footer(run: Run, step: Step, look: Look) -> str:
    if not look.interactive:
        panes = "".join(exact_bytes(step, look).values())
        return f"<details><summary>Full prompt and request</summary>{panes}</details>"
    buttons = button("Full prompt and request", do="inspect", run=run.id, step=step.index)
    if run.outcome != "running":
        buttons += button("Edit and rerun from here", do="edit", run=run.id, step=step.index)
    return f"<footer>{buttons}</footer>"
