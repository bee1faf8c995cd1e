"""Stored runs: all that pages, commands and experiments need.

A run is one compressed record, with its whole preset, beside an indexed summary. Wherever a run is
named, the start of its id will do if no other id starts so.
"""

import re
from collections.abc import Iterable
from typing import Any

from sqlalchemy import Connection, select, update

from agentkit.agent.records import Run
from agentkit.errors import InputError
from agentkit.store import database, liveness, location, packing, run_rows
from agentkit.store.recording import recorded
from agentkit.store.run_search import Choices, RunSummary, choices, search, summaries
from agentkit.store.tables import run_bodies, run_steps, runs

__all__ = [
    "Choices",
    "RunSummary",
    "children",
    "choices",
    "delete",
    "get",
    "note",
    "rate",
    "recorded",
    "save",
    "save_many",
    "search",
    "summary",
]

MAX_NOTE_CHARS = 10_000


def save(run: Run, author: str | None = None) -> None:
    """Adds or replaces a run. A stored one keeps its author, experiment, note and rating."""
    save_many([run], author=author)


def save_many(
    batch: Iterable[Run],
    connection: Connection | None = None,
    *,
    experiment_id: str | None = None,
    author: str | None = None,
) -> None:
    """`save` for many runs, in one transaction: the caller's (`database.writing()`), if given."""
    if connection is None:
        with database.writing() as own:
            run_rows.write(own, list(batch), author, experiment_id)
    else:
        run_rows.write(connection, list(batch), author, experiment_id)


def get(run_id: str) -> Run:
    """The whole run; one that has not ended holds its finished steps."""
    # One statement, as the steps move into the body when the run ends.
    query = (
        select(runs.c.outcome, runs.c.seconds, run_bodies.c.data, run_steps.c.data.label("step"))
        .select_from(runs.join(run_bodies).outerjoin(run_steps, run_steps.c.run_id == runs.c.id))
        .where(runs.c.id == _whole_id(run_id))
        .order_by(run_steps.c.position)
    )
    with database.reading() as connection:
        rows = connection.execute(query).all()
    if not rows:
        raise _unknown(run_id)
    data = packing.unpack(rows[0].data)
    for step in (packing.unpack(row.step) for row in rows if row.step):
        data["steps"][step["index"] :] = [step]
    if data["outcome"] == "running":
        data |= {"outcome": rows[0].outcome, "seconds": rows[0].seconds}
    return Run.model_validate(data)


def summary(run_id: str) -> RunSummary:
    """What the list shows of one run, with its author, note, rating and cost."""
    for found in summaries(select(runs).where(runs.c.id == _whole_id(run_id))):
        return found
    raise _unknown(run_id)


def children(run_id: str) -> list[RunSummary]:
    """The runs that went on from a step of this one, oldest first."""
    query = select(runs).where(runs.c.parent_id == _whole_id(run_id))
    return summaries(query.order_by(runs.c.started_at))


def note(run_id: str, text: str, author: str | None = None) -> None:
    """Replaces the run's note; an empty text removes it."""
    check_note(text)
    _change(run_id, author, note=text, note_words=text.casefold())


def check_note(text: str) -> None:
    if len(text) > MAX_NOTE_CHARS:
        raise InputError(f"A note has at most {MAX_NOTE_CHARS:,} characters. Shorten it.")


def rate(run_id: str, rating: int | None, author: str | None = None) -> None:
    """From 1 (worst) to 5 (best); None removes the rating."""
    if rating not in (None, 1, 2, 3, 4, 5):
        raise InputError(f"Found the rating {rating}. Give a whole number from 1 to 5.")
    _change(run_id, author, rating=rating)


def delete(run_id: str, author: str | None = None) -> None:
    """Deletes a run for `author`, who must be the run's own if it has one. Its children stay."""
    found = summary(run_id)
    if found.author not in (None, author):
        raise InputError(f"This run belongs to {found.author}, and only its author can delete it.")
    if found.experiment_id:
        raise InputError("This run is part of an experiment. Delete the experiment instead.")
    if found.outcome == "running":
        raise InputError("This run is still going. Stop it first, then delete it.")
    with database.writing() as connection:
        connection.execute(runs.delete().where(runs.c.id == found.id))


def _change(run_id: str, author: str | None, **values: Any) -> None:
    """A note and a rating keep no history, so no user may replace another's.

    With no `author`, the operator is asking.
    """
    found = summary(run_id)
    if author not in (None, found.author):
        owner = found.author or "the operator"
        raise InputError(f"This run belongs to {owner}, who alone can note or rate it.")
    statement = update(runs).where(runs.c.id == found.id).values(values)
    with database.writing() as connection:
        connection.execute(statement)


def _whole_id(start: str) -> str:
    start = start.strip().lower()
    if not (re.fullmatch(r"[0-9a-f]{1,32}", start) and location.exists()):
        raise _unknown(start)
    liveness.mark_interrupted()
    query = select(runs.c.id).where(runs.c.id.between(start.ljust(32, "0"), start.ljust(32, "f")))
    with database.reading() as connection:
        found: list[str] = list(connection.scalars(query.limit(2)))
    if len(found) > 1:
        raise InputError(f"More than one run's id starts with {start}. Give more of the id.")
    if not found:
        raise _unknown(start)
    return found[0]


def _unknown(run_id: str) -> InputError:
    return InputError(f"No run has the id {run_id[:40]!r}. Take one from the list of runs.")
