"""The findings of one step in a run."""

from collections.abc import Iterator, Sequence

from agentkit.agent.findings.cures import change_for, was_misread
from agentkit.agent.findings.kinds import IN_CIRCLES
from agentkit.agent.findings.wording import finding, of_text, of_tool
from agentkit.agent.parsing.langchain import shown
from agentkit.agent.parsing.marks import grammar_for
from agentkit.agent.parsing.reading import Reading
from agentkit.agent.records import Finding, Step
from agentkit.presets.schema import MAX_STEPS, Preset

_LONGEST_CIRCLE = 8


def diagnose(
    step: Step, reading: Reading, preset: Preset, earlier: Sequence[Step]
) -> list[Finding]:
    """`reading` is the tolerant one of the completion up to its cut."""
    labels = preset.labels
    findings = of_text(step.completion, reading, step.inventions, labels)
    if step.reasoning and not step.completion.strip() and not step.tool_calls:
        # The server kept the reasoning apart, so its end is why the reply is empty.
        findings = [found for found in findings if found.kind != "empty"]
        if step.finish_reason != "length":
            findings.append(finding("stop-inside-think" if step.stop else "empty", labels))
    # The limit does no harm where it only ended the text that followed a whole action or answer.
    finished = reading.span is not None and step.completion[reading.span[1] :].strip()
    at_limit = step.finish_reason == "length" and step.cut_at is None and not finished
    if at_limit and not any(found.kind == "truncated" for found in findings):
        line = step.completion.rstrip().rfind("\n") + 1
        findings.append(finding("truncated", labels, (line, len(step.completion))))
    findings += _of_stop(step, preset)
    findings += of_tool(reading.action, reading.span, preset.tool_names, labels)
    findings += _of_progress(step, reading, preset, earlier)
    findings += _of_result(step, preset)
    for found in findings:
        if found.kind == "truncated" and _goes_in_circles(step.completion):
            found.cause, found.cure = IN_CIRCLES
        else:
            found.change = change_for(found.kind, step, reading, preset)
    if was_misread(step, reading, preset) and not any(found.change for found in findings):
        findings.append(_misreading(reading, preset))
    return findings


def distinct(step: Step) -> list[Finding]:
    """An answer built on an invented result is part of that fault, not a second one."""
    implied = "action-and-final-answer" if step.inventions else None
    return [found for found in step.findings if found.kind != implied]


def step_limit(preset: Preset) -> Finding:
    found = finding("step-limit", preset.labels, number=preset.max_steps)
    if preset.max_steps < MAX_STEPS:
        found.change = {"max_steps": min(max(2 * preset.max_steps, 5), MAX_STEPS)}
    return found


def _goes_in_circles(completion: str) -> bool:
    """Whether it ends in the same few lines over and over, so that no limit would be enough."""
    lines = [line.strip() for line in completion.splitlines()[:-1] if line.strip()]
    for size in range(1, min(_LONGEST_CIRCLE, len(lines)) + 1):
        # A line or two may well come twice by chance.
        circles = lines[-size:] * (3 if size < 3 else 2)
        if lines[-len(circles) :] == circles:
            return True
    return False


def _of_stop(step: Step, preset: Preset) -> Iterator[Finding]:
    if step.stop_refused:
        handled = step.stop_mode == "client" or step.completion
        sequel = ", so the stop was applied on this side" if handled else ""
        yield finding("stop-refused", preset.labels, sequel=sequel)
        return
    if "completion" in step.edited:
        return
    hits = [(at, at + len(stop)) for stop in step.stop if (at := step.completion.find(stop)) >= 0]
    # A server that includes the stop string may send the rest of its token too.
    if hits and step.completion[min(hits)[1] :].strip(": "):
        yield finding("stop-ignored", preset.labels, min(hits), step.completion)


def _of_progress(
    step: Step, reading: Reading, preset: Preset, earlier: Sequence[Step]
) -> Iterator[Finding]:
    if step.answer is not None:
        informed = any(s.tool_result or "observation" in s.edited for s in earlier)
        if preset.tools and step.answer and not step.inventions and not informed:
            yield finding("no-tool-answer", preset.labels, reading.span)
        return
    for before in earlier:
        same = before.action == step.action and (step.action or before.kept == step.kept)
        if same and step.observation is not None and before.observation == step.observation:
            yield finding("loop", preset.labels, reading.span, number=before.index + 1)
            return


def _of_result(step: Step, preset: Preset) -> Iterator[Finding]:
    text = step.observation
    if not text or step.tool_result is None or preset.dialect == "native":
        return
    grammar = grammar_for(preset.labels, preset.tool_names)
    for mark in grammar.marks(text):
        if mark.source != "label" or mark.form != "plain" or mark.role not in grammar.labels:
            continue
        # In prose, `Question:` and a mid-line `Action:` are ordinary; the two-word labels are not.
        telling = mark.role in ("final_answer", "action_input")
        if (mark.starts_line and mark.role != "question") or (telling and mark.exact):
            yield finding("imitated-format", preset.labels, mark.span, text)
            return


def _misreading(reading: Reading, preset: Preset) -> Finding:
    action = reading.action
    meant = f"{action.tool} with {shown(action.input)}" if action else shown(reading.answer or "")
    found = finding("misread", preset.labels, reading.span, meant=meant)
    found.change = {"parser": "tolerant"}
    return found
