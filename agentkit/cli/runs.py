"""`agentkit runs`."""

import json as json_text
import sys
from dataclasses import asdict
from datetime import datetime
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from agentkit.cli.options import JsonOption
from agentkit.cli.output import complain, console, printable, write_exactly
from agentkit.errors import InputError

if TYPE_CHECKING:
    from agentkit.store.runs import RunSummary

app = typer.Typer(help="List, compare, export and import stored runs.", no_args_is_help=True)


class Outcome(StrEnum):
    RUNNING = "running"
    ANSWERED = "answered"
    FABRICATED = "fabricated"
    LIMIT = "limit"
    ERROR = "error"
    CANCELLED = "cancelled"
    INTERRUPTED = "interrupted"


class Format(StrEnum):
    JSON = "json"
    MARKDOWN = "markdown"
    HTML = "html"


_ID_HELP = "A run's id, or the start of it."
Id = Annotated[str, typer.Argument(metavar="ID", help=_ID_HELP)]
Day = Annotated[
    datetime | None, typer.Option(formats=["%Y-%m-%d"], help="This day included, in local time.")
]


@app.command("list")
def list_runs(
    text: Annotated[str, typer.Argument(help="Words in the question, answer or note.")] = "",
    preset: Annotated[str | None, typer.Option(help="A preset's name.")] = None,
    model: Annotated[str | None, typer.Option(help="Such as openai:NAME.")] = None,
    outcome: Annotated[Outcome | None, typer.Option(case_sensitive=False)] = None,
    finding: Annotated[str | None, typer.Option(help="Such as invented-observation.")] = None,
    since: Day = None,
    until: Day = None,
    limit: Annotated[int, typer.Option(min=1, max=10_000, help="Runs to a page.")] = 20,
    page: Annotated[int, typer.Option(min=1)] = 1,
    json: JsonOption = False,
) -> None:
    """List runs, newest first."""
    from agentkit.store import runs

    found = runs.search(
        text,
        preset=preset,
        model=model,
        outcome=outcome and outcome.value,
        finding=finding,
        since=since and since.date(),
        until=until and until.date(),
        page=page - 1,
        size=limit,
    )
    if json:
        _print_json([_plain(summary) for summary in found.items])
    elif found.items:
        _print_table(found.items)
    elif any((text, preset, model, outcome, finding, since, until, page > 1)):
        complain("No run matches.")
    else:
        complain('No runs yet. Make one with: agentkit run calculator "What is 37593 * 67?"')
    if found.more:
        complain(f"There are more: add --page {page + 1}.")


@app.command()
def show(run_id: Id, json: JsonOption = False) -> None:
    """Show a run step by step."""
    from agentkit.api.runs import facts, noted
    from agentkit.cli.run_text import json_line, print_rows, print_runs
    from agentkit.store import runs

    summary = runs.summary(run_id)
    run = noted(summary)
    if json:
        write_exactly(json_line(run))
        return
    reruns = ", ".join(child.id[:12] for child in runs.children(run.id))
    known = {"Question": run.question, **facts(summary), "Reruns": reruns, "By": summary.author}
    print_rows([(label, text, "") for label, text in known.items() if text])
    print_runs([run])


@app.command()
def compare(one: Id, other: Id, json: JsonOption = False) -> None:
    """Show the first difference between two runs."""
    from agentkit.cli.run_text import print_rows
    from agentkit.markup.run_difference import parting
    from agentkit.store import runs

    pair = runs.get(one), runs.get(other)
    found = parting(*pair)
    if json:
        changes = [{"field": c.field, "values": [c.before, c.after]} for c in found.preset]
        first = found.first and asdict(found.first)
        _print_json({"runs": [run.id for run in pair], "preset": changes, "first": first})
        return
    console().print(printable(found.sentence), style="bold", soft_wrap=True)
    sections = {change.field: [repr(change.before), repr(change.after)] for change in found.preset}
    if difference := found.first:
        excerpts = map(difference.excerpt, (0, 1))
        sections[difference.place] = [f"{same!r} ▶ {rest!r}" for same, rest in excerpts]
    for label, texts in sections.items():
        console().print(f"\n{printable(label)}", style="cyan")
        print_rows([(run.id[:12], text, "") for run, text in zip(pair, texts, strict=True)])


@app.command()
def export(
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help=_ID_HELP)],
    format: Annotated[Format, typer.Option(case_sensitive=False)] = Format.JSON,
    json: JsonOption = False,
) -> None:
    """Write runs to standard output. Only JSON can be imported."""
    from agentkit.api.runs import export_runs

    if json and format is not Format.JSON:
        raise InputError(f"Found both --json and --format {format}. Give one.")
    text = export_runs(ids, format.value)
    write_exactly(printable(text) if sys.stdout.isatty() else text)


@app.command("import")
def import_runs(
    file: Annotated[str, typer.Argument(help="Exported JSON, or - for standard input.")],
    json: JsonOption = False,
) -> None:
    """Store every run in a file, or none."""
    from agentkit.api import runs
    from agentkit.markup.run_json import MAX_BYTES

    source = sys.stdin.buffer.read(MAX_BYTES + 1) if file == "-" else file
    imported = runs.import_runs(source, name="Standard input")
    _report(asdict(imported), imported.sentence, json)


@app.command()
def note(
    run_id: Id,
    text: Annotated[str, typer.Argument(help='The new note; "" removes it.')],
    json: JsonOption = False,
) -> None:
    """Write a note on a run."""
    from agentkit.presets.prompt import check_text
    from agentkit.store import runs

    check_text("the note", text)
    runs.note(run_id, text)
    _report(_plain(runs.summary(run_id)), "Note saved." if text else "Note removed.", json)


@app.command()
def rate(
    run_id: Id,
    rating: Annotated[int, typer.Argument(min=0, max=5, help="1 (worst) to 5; 0 removes it.")],
    json: JsonOption = False,
) -> None:
    """Rate a run."""
    from agentkit.store import runs

    runs.rate(run_id, rating or None)
    said = f"Rated {rating} of 5." if rating else "Rating removed."
    _report(_plain(runs.summary(run_id)), said, json)


@app.command()
def delete(
    run_id: Id,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    json: JsonOption = False,
) -> None:
    """Delete a run for good. Its reruns stay."""
    from agentkit.store import runs

    found = runs.summary(run_id)
    if not yes:
        if not sys.stdin.isatty():
            raise InputError("Deleting a run cannot be undone. Add --yes to go ahead.")
        question = f"Delete run {found.id[:12]} ({found.question[:60]!r})?"
        typer.confirm(question, abort=True, err=True)
    runs.delete(found.id)
    _report({"deleted": found.id}, f"Deleted run {found.id[:12]}.", json)


def _report(data: Any, sentence: str, json: bool) -> None:
    write_exactly(f"{json_text.dumps(data) if json else sentence}\n")


def _print_json(data: Any) -> None:
    _report(data, "", json=True)


def _plain(summary: "RunSummary") -> dict[str, Any]:
    return vars(summary) | {
        "started_at": summary.started_at.isoformat(),
        "usage": summary.usage.model_dump(),
        "parent": summary.parent and summary.parent.model_dump(),
    }


def _print_table(summaries: list["RunSummary"]) -> None:
    """A line for each run, never wrapped, so that `grep` and `cut` work on it."""
    from agentkit.markup import run_facts, words

    rows = [["ID", "STARTED", "OUTCOME", "PRESET", "MODEL", "STEPS", "TOKENS", "TIME", "COST"]]
    questions = ["QUESTION", *(_one_line(summary.question, 60) for summary in summaries)]
    rows += [
        [
            summary.id[:12],
            run_facts.moment(summary.started_at),
            summary.outcome,
            _one_line(summary.preset, 24) or "-",
            _one_line(summary.model, 32),
            str(summary.steps),
            run_facts.short_tokens(summary.usage),
            words.seconds(summary.seconds),
            run_facts.dollars(summary.cost, summary.usage),
        ]
        for summary in summaries
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row, question in zip(rows, questions, strict=True):
        write_exactly("  ".join([*map(str.ljust, row, widths), question]) + "\n")


def _one_line(text: str, limit: int) -> str:
    line = printable(" ".join(text.split()))
    return line if len(line) <= limit else f"{line[: limit - 1]}…"
