"""A comparison in one sentence, and a name for each of its columns."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from agentkit.agent.agreement import compare
from agentkit.agent.numbers import find_numbers
from agentkit.agent.records import Invention, Run
from agentkit.presets.schema import Preset

Tone = Literal["good", "caught", "bad", "neutral"]

_LONGEST_VALUE = 40
_LONGEST_NAME = 32
_STOP_NAMES = {"server": "With stop", "client": "Client stop", "off": "No stop"}
_PARSER_NAMES = {"tolerant": "Tolerant parser", "langchain": "LangChain's parser"}
_DIALECT_NAMES = {"mrkl": "MRKL", "react": "ReAct", "native": "Tool calling"}
_NAMERS: tuple[Callable[[Preset], str], ...] = (
    lambda preset: preset.name,
    lambda preset: _STOP_NAMES[preset.stop_mode],
    lambda preset: preset.model,
    lambda preset: _PARSER_NAMES[preset.parser],
    lambda preset: _DIALECT_NAMES[preset.dialect],
)
_FAILURES = {
    "auth": "failed on its key",
    "quota": "ran out of quota",
    "rate-limit": "hit a rate limit",
    "unreachable": "could not reach the model",
    "timeout": "timed out",
    "broken-stream": "lost its stream",
    "server": "got an error from the server",
    "context": "filled the model's context",
    "stop-refused": "had its stop token refused",
    "request": "had its request refused",
    "parse": "ended on a reply that could not be parsed",
    "steps": "reached the step limit with no answer",
    "time": "reached the time limit with no answer",
}
_ENDINGS = {
    "running": "is still running",
    "cancelled": "was stopped",
    "interrupted": "was interrupted",
    "limit": "reached a limit with no answer",
    "fabricated": "also made up a result",
}
_CAP_NOTE = re.compile(r" \[cut: \d+ of \d+ characters\]\Z")
_MOST_CLAUSES = 2
_MOST_TELLING = ("contradicts", "incomparable", "unchecked", "agrees")


@dataclass(frozen=True, slots=True)
class Verdict:
    text: str
    """Plain text, which quotes the model: never render it as Markdown."""
    tone: Tone


def verdict(runs: Sequence[Run]) -> Verdict:
    """It calls no answer right, as there is no key to check one against."""
    if not runs:
        return Verdict("Nothing has run yet.", "neutral")
    if any(run.outcome == "running" for run in runs):
        return Verdict("The model is still at work.", "neutral")
    named = list(zip(run_names(runs), runs, strict=True))
    if fabricated := [(name, run) for name, run in named if run.outcome == "fabricated"]:
        return Verdict(_sentence(_fabrications(fabricated, named)), "caught")
    clauses = _endings(named, len(runs))
    if slipped := next(((name, run) for name, run in named if run.inventions), None):
        clauses.append(_slipped(slipped[1], slipped[0] if len(runs) > 1 else ""))
    return Verdict(_sentence(clauses), _tone(runs))


def run_names(runs: Sequence[Run]) -> list[str]:
    if len(runs) == 2 and (parent := runs[1].parent) and parent.run_id == runs[0].id:
        return ["Original", f"Rerun from step {parent.step + 1}"]
    return variant_names([run.preset for run in runs])


def variant_names(presets: Sequence[Preset]) -> list[str]:
    """Short, distinct, and made of what differs."""
    columns = [[_short(namer(preset), _LONGEST_NAME) for preset in presets] for namer in _NAMERS]
    settings = [_settings(preset) for preset in presets]
    for field in settings[0] if settings else ():
        columns.append([_setting_name(field, each[field], settings[0][field]) for each in settings])
    parts: list[tuple[str, ...]] = [() for _ in presets]
    for column in columns:
        longer = [(*part, word) for part, word in zip(parts, column, strict=True)]
        # The stop mode is what the product is about, so it shows wherever it differs.
        if len(set(longer)) > max(1, len(set(parts))) or (
            column is columns[1] and len(set(column)) > 1
        ):
            parts = longer
    names = [" · ".join(filter(None, part)) for part in parts]
    if not any(parts):
        native = all(preset.dialect == "native" for preset in presets)
        names = [_DIALECT_NAMES["native"]] * len(presets) if native else columns[1]
    names = [name or "Original" for name in names]
    counts, seen = Counter(names), Counter[str]()
    for index, name in enumerate(names):
        seen[name] += 1
        names[index] = f"{name} ({seen[name]})" if counts[name] > 1 else name
    return names


def _settings(preset: Preset) -> dict[str, Any]:
    named = ("name", "about", "questions", "stop_mode", "parser", "dialect", "sampling")
    return {k: v for k, v in (*preset.sampling, *preset) if k not in named}


def _setting_name(field: str, value: Any, first: Any) -> str:
    words = field.replace("_", " ")
    if isinstance(value, bool):
        return f"{words.capitalize()} {'on' if value else 'off'}"
    if isinstance(value, int | float):
        return f"{words.capitalize()} {value:g}"
    if field == "reasoning_effort" and value:
        return f"{words.capitalize()} {value}"
    return "" if value == first else f"Other {'stop strings' if field == 'stop' else words}"


def _fabrications(fabricated: list[tuple[str, Run]], named: list[tuple[str, Run]]) -> list[str]:
    """The most telling invention, and one clause for whatever else went wrong."""
    name, run = min(fabricated, key=lambda pair: _rank(_most_telling(pair[1])))
    clauses = [_invented(run, name if _needs_naming(run, [each for _, each in named]) else "")]
    others = [(n, r) for n, r in named if r is not run and r.outcome != "answered"]
    if len({_ending(other) for _, other in others}) > 1:
        return [*clauses, f"{len(others)} other variants failed too"]
    return clauses + _endings(others, len(named))


def _needs_naming(run: Run, runs: Sequence[Run]) -> bool:
    alike = [other for other in runs if other.preset.stop_mode == run.preset.stop_mode]
    return len(runs) > 1 and (len(alike) > 1 or not _had_no_stop(run))


def _had_no_stop(run: Run) -> bool:
    return (run.steps[-1].stop_mode if run.steps else run.preset.stop_mode) == "off"


def _rank(invention: Invention | None) -> int:
    return _MOST_TELLING.index(invention.agreement) if invention else len(_MOST_TELLING)


def _most_telling(run: Run) -> Invention | None:
    """From the last step that has any: earlier ones were discarded."""
    latest = next((step.inventions for step in reversed(run.steps) if step.inventions), [])
    return min(latest, key=_rank, default=None)


def _invented(run: Run, name: str) -> str:
    if name:
        opening = f"in “{name}” the model"
    else:
        opening = "without the stop token the model" if _had_no_stop(run) else "the model"
    invention = _most_telling(run)
    if invention is None:
        return f"{opening} made up a tool's result"
    tool = _tool(run, invention)
    if not invention.text.strip():
        return f"{opening} began to write a result for {tool} itself"
    said = f"{opening} invented {_value(invention.text)}"
    if invention.real is None:
        return f"{said}, not yet checked against {tool}"
    if invention.agreement == "agrees":
        return f"{said}, which happens to match what {tool} says"
    if invention.agreement == "contradicts":
        return f"{said}; {tool} says {_value(invention.real)}"
    return f"{said}, which cannot be compared with what {tool} says"


def _slipped(run: Run, name: str) -> str:
    step = next(step for step in run.steps if step.inventions)
    first = step.inventions[0]
    said = f"in “{name}” the model " if name else "the model "
    said += f"invented {_value(first.text)}" if first.text.strip() else "began to invent a result"
    if any(stop in step.completion for stop in step.stop):
        said += " after the server ignored the stop token"
    was_cut = step.cut_at is not None and step.cut_at <= first.span[0]
    if run.preset.parser == "tolerant" or was_cut:
        return f"{said}, and that was discarded"
    return f"{said}, and that reached LangChain's parser"


def _endings(named: list[tuple[str, Run]], total: int) -> list[str]:
    groups: dict[str, list[str]] = {}
    for name, run in named:
        groups.setdefault(_ending(run), []).append(name)
    if len(groups) > _MOST_CLAUSES:
        # The columns below say how each ended.
        answered = sum(run.outcome == "answered" for _, run in named)
        if answered == total:
            return [f"all {total} variants answered, in different ways"]
        return [f"{answered or 'none'} of the {total} variants answered"]
    everyone = {1: "the run", 2: "both variants"}.get(total, f"all {total} variants")
    return [
        f"{everyone if len(names) == total else _listed(names)} {_agreeing(ending, len(names))}"
        for ending, names in groups.items()
    ]


def _agreeing(ending: str, count: int) -> str:
    """The ending, for a plural subject if need be. What the model wrote stays as it is."""
    if count == 1 or ending.startswith("answered"):
        return ending
    return ending.replace("was ", "were ").replace(" its ", " their ")


def _ending(run: Run) -> str:
    if run.outcome == "answered":
        answer = _value(run.answer) if run.answer and run.answer.strip() else "nothing"
        return f"answered {answer}" + ("" if _used_tool(run) else " with no result from a tool")
    if run.failure and run.outcome in ("error", "limit"):
        return _FAILURES.get(run.failure.kind, "failed")
    return _ENDINGS.get(run.outcome, "failed")


def _used_tool(run: Run) -> bool:
    return any(
        step.tool_result and not step.tool_result.failed and "observation" not in step.edited
        for step in run.steps
    )


def _tone(runs: Sequence[Run]) -> Tone:
    if any(run.outcome in ("error", "limit") for run in runs):
        return "bad"
    if any(run.inventions for run in runs):
        return "caught"
    if not all(run.outcome == "answered" and _used_tool(run) for run in runs):
        return "neutral"
    alike = all(compare(run.answer or "", runs[0].answer or "") == "agrees" for run in runs)
    return "good" if alike else "neutral"


def _tool(run: Run, invention: Invention) -> str:
    name = invention.action.tool
    if any(tool.name == name and tool.use == "calculator" for tool in run.preset.tools):
        return "the calculator"
    return _short(name, _LONGEST_NAME) or "the tool"


def _value(text: str) -> str:
    """A model may copy a capped result into its answer, note and all."""
    short = _short(_CAP_NOTE.sub("…", text), _LONGEST_VALUE)
    is_number = [number.text for number in find_numbers(short)] == [short]
    return short if is_number else f"“{short.removesuffix('.')}”"


def _short(text: str, limit: int) -> str:
    """Cut in the middle, since numbers and model names tend to differ at the end."""
    text = " ".join(text.split())
    if len(text) <= limit:
        return text
    head, tail = text[: limit // 2 + 1], text[-(limit // 2) :]
    # Between words, where there are any.
    return f"{head.rpartition(' ')[0] or head[:-1]}…{tail.partition(' ')[2] or tail[1:]}"


def _listed(names: list[str]) -> str:
    if len(names) > 2:
        return f"{len(names)} variants"
    return " and ".join(f"“{name}”" for name in names)


def _sentence(clauses: list[str]) -> str:
    text = "; ".join(clauses)
    return f"{text[0].upper()}{text[1:]}."
