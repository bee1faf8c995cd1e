"""Stored runs, for programs: list, get, export and import."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, tzinfo
from pathlib import Path
from typing import Literal

from agentkit.agent.records import Run
from agentkit.errors import InputError
from agentkit.markup import run_json, words
from agentkit.markup.run_facts import count, dollars, moment
from agentkit.markup.run_json import NotedRun
from agentkit.store import run_import, runs
from agentkit.store.runs import RunSummary

Format = Literal["json", "markdown", "html"]


@dataclass(frozen=True)
class Imported:
    """Ids, in the order of the file."""

    added: list[str]
    already_stored: list[str]
    notes_not_taken: list[str]
    """Those already stored whose note or rating in the file was not taken over."""

    @property
    def sentence(self) -> str:
        text = f"Imported {count(len(self.added))}."
        if self.already_stored:
            text += f" Already here: {count(len(self.already_stored))}."
        if self.notes_not_taken:
            text += f" The stored note and rating were kept for {count(len(self.notes_not_taken))}."
        return text


def list_runs(
    text: str = "",
    *,
    preset: str | None = None,
    model: str | None = None,
    outcome: str | None = None,
    finding: str | None = None,
    since: date | None = None,
    until: date | None = None,
    limit: int = 50,
    page: int = 0,
) -> list[RunSummary]:
    """Newest first, without experiments' runs. Both dates are included; pages count from 0."""
    return runs.search(
        text,
        preset=preset,
        model=model,
        outcome=outcome,
        finding=finding,
        since=since,
        until=until,
        page=page,
        size=limit,
    ).items


def get_run(run_id: str) -> Run:
    """The start of an id will do, if no other id starts so."""
    return runs.get(run_id)


def facts(summary: RunSummary, zone: tzinfo | None = None) -> dict[str, str]:
    """What is said about a run wherever it is shown or exported: plain text, by label."""
    parent = summary.parent
    found = {
        "Run": summary.id,
        "Started": f"{moment(summary.started_at, zone)} {summary.started_at.astimezone(zone):%Z}",
        "Preset": summary.preset,
        "Model": summary.model,
        "Stop mode": summary.stop_mode,
        "Usage": words.tokens(summary.usage),
        "Time": words.seconds(summary.seconds),
        "Cost": dollars(summary.cost, summary.usage),
        "Parent": f"{parent.run_id[:12]}, from step {parent.step + 1}" if parent else "",
        "Rating": f"{summary.rating} of 5" if summary.rating else "",
        "Note": summary.note,
    }
    return {label: text for label, text in found.items() if text}


def noted(summary: RunSummary) -> NotedRun:
    run = dict(runs.get(summary.id))
    return NotedRun.model_construct(**run, note=summary.note, rating=summary.rating)


def export_runs(ids: str | Iterable[str], format: Format = "json") -> str:
    """The text of one file, to be written as UTF-8. Only JSON can be imported."""
    named = map(runs.summary, [ids] if isinstance(ids, str) else ids)
    summaries = list({summary.id: summary for summary in named}.values())
    if not summaries:
        raise InputError("There are no runs to export. Choose some from the list of runs.")
    if format == "json":
        return run_json.dumps(map(noted, summaries))
    from agentkit.markup.run_document import document
    from agentkit.markup.run_markdown import markdown

    writers = {"markdown": markdown, "html": document}
    if format not in writers:
        raise InputError(f"Found the format {format!r}. Give json, markdown or html.")
    whole = [runs.get(summary.id) for summary in summaries]
    return writers[format](whole, [facts(summary, UTC) for summary in summaries])


def import_runs(
    file: str | Path | bytes, *, author: str | None = None, name: str = "The file"
) -> Imported:
    """Stores every run in a file (its path, or its bytes) or, if any is refused, none.

    A stored run is never replaced. If it is `author`'s own, it gains a note or rating it lacked.
    """
    if not isinstance(file, bytes):
        name, file = str(file), _read(Path(file))
    arriving: dict[str, run_import.Arrival] = {}
    for each in run_json.loads(file, name):
        arrival = run_import.Arrival(each.run, each.note, each.rating)
        if arriving.setdefault(each.id, arrival) != arrival:
            raise InputError(f"{name} holds two different runs with the id {each.id}. Keep one.")
    return Imported(*run_import.add(list(arriving.values()), author))


def _read(path: Path) -> bytes:
    try:
        with path.expanduser().open("rb") as file:
            return file.read(run_json.MAX_BYTES + 1)
    except (OSError, ValueError, RuntimeError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"{str(path)[:200]} cannot be read: {reason}.") from None
