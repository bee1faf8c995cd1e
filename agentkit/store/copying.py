"""Copying a library and its runs into another database, such as a team's.

A copy only adds, so it can be repeated, or taken up again after a break. Drafts stay behind.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Table, select, tuple_

from agentkit.errors import InputError
from agentkit.store import (
    database,
    engines,
    experiment_tables,
    labels,
    liveness,
    location,
    tables,
    versions,
)
from agentkit.store.experiment_holds import SILENT, is_held
from agentkit.store.tables import NO_EXPERIMENT, preset_versions, presets, runs

_BATCH = 200


@dataclass
class Copied:
    """What this copy added."""

    versions: int = 0
    runs: int = 0
    experiments: int = 0
    renamed: dict[str, str] = field(default_factory=dict)
    """Presets whose name holds other people's work in the target, and the names they got there."""
    left: dict[str, str] = field(default_factory=dict)
    """Experiments that stayed behind, or whose newer runs did, and why."""


def copy(
    target: database.Address = None, source: str | Path | None = None, *, author: str | None = None
) -> Copied:
    """From `source` (the SQLite file in the data folder) to `target` (AGENTKIT_DATABASE_URL).

    `author` is given to versions and runs that have none, so that only they can delete the runs.
    Labels and experiments that the target already has stay as they are. A run or an experiment
    that is still going is left for a later copy. An experiment comes with all its runs or none.
    """
    source = source or location.local_file()
    url = engines.parse_url(source)
    if url.drivername == "sqlite" and not Path(str(url.database)).is_file():
        raise InputError(f"There is no database at {url.database}, so there is nothing to copy.")
    if database.engine(target).url == database.engine(source).url:
        raise InputError(
            f"The copy's source and target are the same. Set {location.URL_VARIABLE} to the target."
        )
    copied = Copied()
    for preset in _rows(source, select(presets)):
        _copy_preset(source, target, preset, author, copied)
    liveness.mark_interrupted(source)
    for batch in _finished_runs(source, NO_EXPERIMENT):
        with database.writing(target) as connection:
            copied.runs += _copy_runs(source, connection, batch, author)
    for header in _rows(source, select(experiment_tables.experiments, SILENT)):
        _copy_experiment(source, target, header._asdict(), author, copied)
    with database.writing(target) as connection:
        _add(connection, tables.prices, [r._asdict() for r in _rows(source, select(tables.prices))])
    return copied


def _copy_preset(
    source: str | Path, target: database.Address, preset: Any, author: str | None, copied: Copied
) -> None:
    history = select(preset_versions).filter_by(name=preset.name).order_by(preset_versions.c.number)
    ours = [versions.from_row(row) for row in _rows(source, history)]
    with database.writing(target) as connection:
        versions.lock(connection, preset.name, create=True)
        known = select(preset_versions.c.id, preset_versions.c.name, preset_versions.c.number)
        rows = connection.execute(known.where(preset_versions.c.id.in_([v.id for v in ours])))
        places = {row.id: (row.name, row.number) for row in rows}
        name, number = next(
            (places[v.id] for v in reversed(ours) if v.id in places), (preset.name, 0)
        )
        if missing := [version for version in ours if version.id not in places]:
            if versions.lock(connection, name) != number:
                name, number = _free_name(connection, preset.name), 0
            if number == 0:
                connection.execute(
                    presets.update().filter_by(name=name), {"archived": preset.archived}
                )
            if name != preset.name:
                copied.renamed[preset.name] = name
        for version in missing:
            number += 1
            moved = replace(version, name=name, number=number, author=version.author or author)
            versions.append(connection, replace(moved, preset=moved.preset.changed({"name": name})))
            places[version.id] = (name, number)
        copied.versions += len(missing)
        numbers = {v.number: places[v.id][1] for v in ours if places[v.id][0] == name}
        _copy_labels(connection, name, labels.moves(preset.name, source), numbers, author)


def _free_name(connection: Connection, name: str) -> str:
    candidates = (f"{name[:190]}-{n}" for n in count(2))
    return next(free for free in candidates if not versions.lock(connection, free, create=True))


def _copy_labels(
    connection: Connection,
    name: str,
    moves: list[labels.Move],
    numbers: dict[int, int],
    author: str | None,
) -> None:
    """Replays the moves of each label that the target has never had. `numbers` maps versions."""
    theirs = set(connection.scalars(select(tables.label_moves.c.label).filter_by(name=name)))
    for move in reversed(moves):
        before, after = numbers.get(move.before or 0), numbers.get(move.after or 0)
        if move.label not in theirs and before != after:
            change = replace(move, before=before, after=after, author=move.author or author)
            labels.apply(connection, name, change)


def _finished_runs(source: str | Path, experiment_id: str) -> Iterator[list[Any]]:
    order = (runs.c.started_at, runs.c.id)
    finished = select(runs).filter_by(experiment_id=experiment_id)
    query = first = finished.where(runs.c.outcome != "running").order_by(*order).limit(_BATCH)
    while batch := _rows(source, query):
        yield batch
        query = first.where(tuple_(*order) > (batch[-1].started_at, batch[-1].id))


def _copy_runs(source: str | Path, writer: Connection, batch: list[Any], author: str | None) -> int:
    known = set(writer.scalars(select(runs.c.id).where(runs.c.id.in_([r.id for r in batch]))))
    new = [r._asdict() | {"author": r.author or author} for r in batch if r.id not in known]
    for row in new:
        del row["number"]
    _add(writer, runs, new)
    for table in (tables.run_bodies, tables.run_steps, tables.run_findings):
        parts = select(table).where(table.c.run_id.in_([row["id"] for row in new]))
        _add(writer, table, [row._asdict() for row in _rows(source, parts)])
    return len(new)


def _copy_experiment(
    source: str | Path,
    target: database.Address,
    header: dict[str, Any],
    author: str | None,
    copied: Copied,
) -> None:
    experiments, silent = experiment_tables.experiments, header.pop("silent")
    if header["holder"]:
        if is_held(header["holder"], silent):
            copied.left[header["id"]] = "is still running. Copy again when it has ended."
            return
        # Its process was killed, and so never wrote how it ended.
        header |= {"status": "interrupted", "holder": None, "seconds_left": None}
    if there := _rows(target, select(experiments.c.done).filter_by(id=header["id"])):
        if there[0].done < header["done"]:
            copied.left[header["id"]] = "has more runs here. Delete it there, then copy again."
        return
    details = (experiment_tables.rows, experiment_tables.scores, experiment_tables.tool_results)
    with database.reading(source) as reader, database.writing(target) as writer:
        _add(writer, experiments, [header | {"author": header["author"] or author}])
        for table in details:
            found = reader.execute(select(table).filter_by(experiment_id=header["id"]))
            for rows in found.partitions(_BATCH):
                _add(writer, table, [row._asdict() for row in rows])
        for batch in _finished_runs(source, header["id"]):
            copied.runs += _copy_runs(source, writer, batch, author)
    copied.experiments += 1


def _rows(address: database.Address, query: Any) -> list[Any]:
    with database.reading(address) as connection:
        return list(connection.execute(query))


def _add(connection: Connection, table: Table, rows: list[dict[str, Any]]) -> None:
    if rows:
        connection.execute(database.insert(connection, table).on_conflict_do_nothing(), rows)
