"""Adding runs from elsewhere: all of them or none, and never in place of a stored one."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, select, update

from agentkit.agent.records import Run
from agentkit.errors import InputError
from agentkit.store import database, runs, tables

_COLUMNS = tables.runs.c


@dataclass(frozen=True)
class Arrival:
    run: Run
    note: str
    rating: int | None


def add(arrivals: Sequence[Arrival], author: str | None) -> tuple[list[str], list[str], list[str]]:
    """The ids that were added, were there already, and did not take the note or rating given."""
    for arrival in arrivals:
        runs.check_note(arrival.note)
    given = {arrival.run.id: arrival.run for arrival in arrivals}
    with database.reading() as connection:
        stored = _stored(connection, list(given))
    for run_id in stored:
        if runs.get(run_id).model_dump() != given[run_id].model_dump():
            raise _taken(run_id)
    new = [run_id for run_id in given if run_id not in stored]
    with database.writing() as connection:
        for run_id in _stored(connection, new):
            raise _taken(run_id)
        runs.save_many((given[run_id] for run_id in new), connection, author=author)
        left = [each.run.id for each in arrivals if not _take_remarks(connection, each, author)]
    return new, [run_id for run_id in given if run_id in stored], left


def _stored(connection: Connection, ids: Sequence[str]) -> set[str]:
    return set(connection.scalars(select(_COLUMNS.id).where(_COLUMNS.id.in_(ids))))


def _taken(run_id: str) -> InputError:
    return InputError(
        f"A different run with the id {run_id} is already stored, so nothing was imported. "
        "Take that run out of the file, or delete the stored one."
    )


def _take_remarks(connection: Connection, arrival: Arrival, author: str | None) -> bool:
    """Fills what `author`'s own run lacks. True if the store now has the note and the rating."""
    if not (arrival.note or arrival.rating):
        return True
    this = _COLUMNS.id == arrival.run.id
    query = select(_COLUMNS.author, _COLUMNS.note, _COLUMNS.rating).where(this).with_for_update()
    if (row := connection.execute(query).first()) is None:  # Deleted in the meantime.
        return False
    owner, note, rating = row
    if owner == author:
        note, rating = note or arrival.note, rating or arrival.rating
        remarks = {"note": note, "note_words": note.casefold(), "rating": rating}
        connection.execute(update(tables.runs).where(this).values(remarks))
    return arrival.note in ("", note) and arrival.rating in (None, rating)
