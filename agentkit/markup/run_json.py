"""Runs as JSON files, with their notes and ratings. A file that is read may be a stranger's."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Annotated, Any

from pydantic import Field, ValidationError

from agentkit.agent.records import Run, Step
from agentkit.errors import InputError
from agentkit.presets.validation import describe_errors

FORMAT = 1
MAX_BYTES = 100_000_000
MAX_RUNS = 10_000
MAX_DEPTH = 20
MAX_ITEMS = 20_000
"""In any one list or object."""
MAX_MARKS = 15_000_000
"""Commas and opening brackets. Each can stand for a value of 70 bytes in memory."""

_LARGEST_FIGURE = 10**9
_LONGEST_KIND = 100
_BLANK = re.compile(r"[\s\ufeff]*")
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
_ADVICE = "Give a file of runs that was exported as JSON."


class NotedRun(Run):
    """A run with what people have said about it."""

    note: str = ""
    rating: Annotated[int, Field(ge=1, le=5)] | None = None

    @property
    def run(self) -> Run:
        return Run.model_construct(**{name: getattr(self, name) for name in Run.model_fields})


def dumps(runs: Iterable[NotedRun]) -> str:
    """ASCII, a run to a line. It refuses to write a file that `loads` would not read."""
    lines: list[str] = []
    opening, ending = f'{{"format": {FORMAT}, "runs": [\n', "\n]}\n"
    size = len(opening + ending)
    for run in runs:
        if run.outcome == "running":
            raise InputError(f"Run {run.id[:12]} is still going. Export it when it has ended.")
        lines.append(json.dumps(run.model_dump(mode="json")))
        size += len(lines[-1]) + 2
        if size > MAX_BYTES or len(lines) > MAX_RUNS:
            raise InputError(_too_much("This export"))
    text = opening + ",\n".join(lines) + ending
    if sum(map(text.count, ",[{")) > MAX_MARKS:
        raise InputError(_too_much("This export"))
    return text


def loads(data: bytes, source: str = "The file") -> list[NotedRun]:
    """Reads an export, a run, a list of runs, or any of these one after another."""
    if len(data) > MAX_BYTES or sum(map(data.count, b",[{")) > MAX_MARKS:
        raise InputError(_too_much(source))
    found: list[NotedRun] = []
    for document in _documents(data, source):
        _check_shape(document, source)
        if isinstance(document, dict) and "steps" not in document:
            _check_format(document, source)
            document = document.get("runs", document)
        for entry in document if isinstance(document, list) else [document]:
            if len(found) == MAX_RUNS:
                raise InputError(_too_much(source))
            found.append(_run(entry, f"{source}, run {len(found) + 1},"))
    if not found:
        raise InputError(f"{source} holds no runs. {_ADVICE}")
    return found


def _too_much(source: str) -> str:
    return (
        f"{source} is too large: one file holds at most {MAX_BYTES // 10**6} MB, "
        f"{MAX_RUNS:,} runs and {MAX_MARKS:,} commas and brackets. Export fewer runs at a time."
    )


def _documents(data: bytes, source: str) -> Iterator[Any]:
    decoder, place = json.JSONDecoder(), 0
    try:
        text = data.decode("utf-8-sig")
        while (blank := _BLANK.match(text, place)) and blank.end() < len(text):
            document, place = decoder.raw_decode(text, blank.end())
            yield document
    except UnicodeDecodeError:
        raise InputError(f"{source} is not UTF-8 text. Save it as UTF-8.") from None
    except json.JSONDecodeError as error:
        raise InputError(
            f"{source} is not JSON at line {error.lineno}, column {error.colno} ({error.msg}). "
            f"{_ADVICE}"
        ) from None
    except RecursionError:
        raise _too_deep(source) from None
    except ValueError:
        raise InputError(f"{source} holds a number that is too long. {_ADVICE}") from None


def _too_deep(source: str) -> InputError:
    return InputError(f"{source} is nested more than {MAX_DEPTH} levels deep. {_ADVICE}")


def _check_shape(value: Any, source: str, depth: int = 1) -> None:
    if isinstance(value, str) and not value.isascii() and _HALF_CHARACTER.search(value):
        raise InputError(f"{source} holds half of a surrogate pair, which is no text. {_ADVICE}")
    if not isinstance(value, dict | list):
        return
    if depth > MAX_DEPTH:
        raise _too_deep(source)
    if len(value) > MAX_ITEMS:
        raise InputError(f"{source} has a list of more than {MAX_ITEMS:,} items. {_ADVICE}")
    for member in (*value, *value.values()) if isinstance(value, dict) else value:
        _check_shape(member, source, depth + 1)


def _check_format(data: Any, source: str) -> None:
    found = data.get("format", FORMAT) if isinstance(data, dict) else FORMAT
    if found == FORMAT:
        return
    if isinstance(found, int) and found > FORMAT:
        raise InputError(
            f"{source} has format {str(found)[:20]}, and this version reads format {FORMAT}. "
            "Upgrade ReAct Playground to import it."
        )
    raise InputError(f"{source} has the format {found!r:.20}, not the number {FORMAT}. {_ADVICE}")


def _run(entry: Any, source: str) -> NotedRun:
    _check_format(entry, source)
    # These have defaults, which would put made-up facts in the record.
    for key in ("id", "started_at", "outcome", "preset", "steps"):
        if not (isinstance(entry, dict) and key in entry):
            raise InputError(f"{source} has no {key}, so it is not a whole run. {_ADVICE}")
    _check_format(entry["preset"], f"{source} holds a preset that")
    try:
        run = NotedRun.model_validate(entry)
    except ValidationError as error:
        raise InputError(describe_errors(source, error, NotedRun)) from None
    if fault := next(_faults(run), None):
        raise InputError(f"{source} cannot be used: {fault}. Export it again.")
    return run


def _faults(run: Run) -> Iterator[str]:
    if run.outcome == "running":
        yield "its outcome is running, and only a run that has ended can be imported"
    for part in ("prefix", "format_instructions", "suffix", "model"):
        if part not in run.preset.model_fields_set:
            yield f"its preset has no {part}"
    if not 1971 <= run.started_at.year <= 2999:
        yield f"it started in the year {run.started_at.year}"
    if run.parent and not re.fullmatch("[0-9a-f]{32}", run.parent.run_id):
        yield "its parent's id is not 32 hexadecimal digits"
    yield from _impossible("it", [run.seconds, run.parent.step if run.parent else 0])
    for position, step in enumerate(run.steps):
        yield from _step_faults(f"step {position + 1}", step, position)


def _step_faults(name: str, step: Step, position: int) -> Iterator[str]:
    if step.index != position:
        yield f"the index of {name} is not {position}"
    # A span may end past its text, as after an edit. It is drawn as far as the text goes.
    spans = [*(f.span for f in step.findings if f.span), *(i.span for i in step.inventions)]
    if not all(0 <= start <= end for start, end in spans):
        yield f"{name} has a span that is negative or ends before it starts"
    if not all(0 < len(finding.kind) <= _LONGEST_KIND for finding in step.findings):
        yield f"{name} has a finding whose kind is not 1 to {_LONGEST_KIND} characters long"
    yield from _impossible(name, [step.tool_result.seconds if step.tool_result else 0])
    for call in (step, *step.nested):
        tokens = call.usage.input_tokens, call.usage.output_tokens
        yield from _impossible(name, [call.seconds, call.first_token_seconds, call.cut_at, *tokens])


def _impossible(name: str, figures: list[float | None]) -> Iterator[str]:
    if not all(0 <= (figure or 0) <= _LARGEST_FIGURE for figure in figures):
        yield f"{name} has a time, count or position that is not from 0 to {_LARGEST_FIGURE:,}"
