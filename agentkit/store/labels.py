"""Labels such as `production`, each pointing at one version, and the record of who moved them."""

from dataclasses import dataclass
from datetime import UTC, datetime

from sqlalchemy import Connection, delete, select

from agentkit.errors import InputError
from agentkit.store import database, names, versions
from agentkit.store.tables import label_moves, preset_labels


@dataclass(frozen=True)
class Move:
    label: str
    before: int | None
    """None: the label was new."""
    after: int | None
    """None: the label was removed."""
    author: str | None
    moved_at: datetime


def move(name: str, label: str, number: int | None, *, author: str | None = None) -> None:
    """Points a label at a version, making the label if need be. None removes it."""
    label = names.checked_label(label)
    with database.writing() as connection:
        versions.lock(connection, name)
        before = _current(connection, name).get(label)
        if number is not None:
            versions.find(connection, name, number)
        elif before is None:
            raise InputError(f"{name} has no label {label}, so there is none to remove.")
        if before != number:
            apply(connection, name, Move(label, before, number, author, datetime.now(UTC)))


def current(name: str) -> dict[str, int]:
    """Each label of a preset, with the number of its version."""
    with database.reading() as connection:
        return _current(connection, name)


def moves(name: str, address: database.Address = None) -> list[Move]:
    """Newest first."""
    query = select(label_moves).filter_by(name=name).order_by(label_moves.c.position.desc())
    with database.reading(address) as connection:
        rows = connection.execute(query)
        return [Move(row.label, row.before, row.after, row.author, row.moved_at) for row in rows]


def apply(connection: Connection, name: str, change: Move) -> None:
    """Makes and records a move, on a preset that the caller has locked."""
    key = {"name": name, "label": change.label}
    if change.after is None:
        connection.execute(delete(preset_labels).filter_by(**key))
    else:
        database.upsert(connection, preset_labels, [key | {"number": change.after}])
    connection.execute(label_moves.insert(), {"name": name, **vars(change)})


def _current(connection: Connection, name: str) -> dict[str, int]:
    query = select(preset_labels).filter_by(name=name).order_by(preset_labels.c.label)
    return {row.label: row.number for row in connection.execute(query)}
