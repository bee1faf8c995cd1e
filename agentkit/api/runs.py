"""Stored runs, for programs: list, get, export and import."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, date, tzinfo
from pathlib import Path
from typing import Literal

from sqlalchemy import Connection, select, update

from agentkit.agent.records import Run
from agentkit.errors import InputError
from agentkit.markup import run_json, words
from agentkit.markup.run_facts import count, dollars, moment
from agentkit.markup.run_json import NotedRun
from agentkit.store import database, runs, tables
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
        raise InputError("There are no runs to export. See them with `agentkit runs list`.")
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
    arriving: dict[str, NotedRun] = {}
    for each in run_json.loads(file, name):
        if len(each.note) > runs.MAX_NOTE_CHARS:
            raise InputError(f"A note has at most {runs.MAX_NOTE_CHARS:,} characters. Shorten it.")
        if arriving.setdefault(each.id, each).model_dump() != each.model_dump():
            raise InputError(f"{name} holds two different runs with the id {each.id}. Keep one.")
    with database.reading() as connection:
        stored = {run_id: runs.summary(run_id) for run_id in _stored(connection, list(arriving))}
    for run_id in stored:
        if runs.get(run_id).model_dump() != arriving[run_id].run.model_dump():
            raise _taken(run_id)
    new = [run_id for run_id in arriving if run_id not in stored]
    with database.writing() as connection:
        if meanwhile := _stored(connection, new):
            raise _taken(meanwhile[0])
        runs.save_many((arriving[run_id].run for run_id in new), connection, author=author)
        left = [
            each.id
            for each in arriving.values()
            if not _take_remarks(connection, each, stored.get(each.id), author)
        ]
    return Imported(new, [run_id for run_id in arriving if run_id in stored], left)


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(run_json.MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{str(path)[:200]} cannot be read: {error.strerror}.") from None


def _stored(connection: Connection, ids: Sequence[str]) -> list[str]:
    return list(connection.scalars(select(tables.runs.c.id).where(tables.runs.c.id.in_(ids))))


def _taken(run_id: str) -> InputError:
    return InputError(
        f"A different run with the id {run_id} is already stored, so nothing was imported. "
        "Take that run out of the file, or delete the stored one."
    )


def _take_remarks(
    connection: Connection, run: NotedRun, stored: RunSummary | None, author: str | None
) -> bool:
    """Whether the store now has the file's note and rating."""
    had_note, had_rating = (stored.note, stored.rating) if stored else ("", None)
    note, rating = had_note, had_rating
    if stored is None or stored.author == author:
        note, rating = had_note or run.note, had_rating or run.rating
    if (note, rating) != (had_note, had_rating):
        row = update(tables.runs).where(tables.runs.c.id == run.id)
        connection.execute(row.values(note=note, note_words=note.casefold(), rating=rating))
    return run.note in ("", note) and run.rating in (None, rating)
