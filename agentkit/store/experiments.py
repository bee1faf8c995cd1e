"""Stored experiments: their rows, scores and recorded tool results, read a page at a time."""

import json
import re
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from itertools import islice
from typing import Any, Literal

from sqlalchemy import Select, func, literal, select

from agentkit.errors import InputError
from agentkit.store import database, location, tables
from agentkit.store.experiment_holds import SILENT, is_held
from agentkit.store.experiment_tables import experiments, rows, scores, tool_results

RowFilter = Literal["all", "disagreements", "wrong"]
Fields = Mapping[Any, Any]

_CHUNK = 2000


def create(
    header: Fields, content: Iterable[tuple[str, str, Mapping[str, str]]], replay: str | None
) -> str:
    """`content` gives each row's question, expected answer and variables. Returns the new id."""
    new = uuid.uuid4().hex[:12]
    start = {"status": "ready", "message": "", "cancelling": False, "done": 0, "outages": 0}
    numbered = (
        {"row": row, "question": question, "expected": expected, "variables": json.dumps(values)}
        for row, (question, expected, values) in enumerate(content)
    )
    with database.writing() as connection:
        added = experiments.insert().values(id=new, created_at=datetime.now(UTC), tokens=0)
        connection.execute(added.values(**header, **start))
        while chunk := list(islice(numbered, _CHUNK)):
            connection.execute(rows.insert().values(experiment_id=new), chunk)
        if replay:
            recorded = select(literal(new), tool_results.c.key, literal(True), tool_results.c.text)
            copied = recorded.where(tool_results.c.experiment_id == replay)
            connection.execute(tool_results.insert().from_select(list(tool_results.c), copied))
    return new


def headers(start: str = "", limit: int = 50, offset: int = 0) -> list[dict[str, Any]]:
    """Newest first, of those whose id begins with `start`."""
    if not (re.fullmatch("[0-9a-f]*", start) and location.exists()):
        return []
    query = select(experiments, SILENT).where(experiments.c.id.startswith(start))
    query = query.order_by(experiments.c.created_at.desc()).limit(limit).offset(offset)
    found = _fetch(query)
    gone = {h["holder"] for h in found if h["holder"] and not is_held(h["holder"], h["silent"])}
    # Read again, as a holder may have let go in good order in the meantime.
    return [
        {**header, "status": "interrupted"} if header["holder"] in gone else dict(header)
        for header in (_fetch(query) if gone else found)
    ]


def header(start: str) -> dict[str, Any]:
    found = headers(start.strip().lower(), limit=2) if start.strip() else []
    if len(found) != 1:
        raise InputError(
            f"{'More than one' if found else 'No'} experiment has an id that starts with "
            f"{start[:40]!r}. Take one from the list of experiments."
        )
    return found[0]


def ask_to_cancel(experiment_id: str) -> None:
    statement = experiments.update().where(experiments.c.id == experiment_id)
    with database.writing() as connection:
        connection.execute(statement.values(cancelling=True))


def delete(experiment_id: str) -> None:
    with database.writing() as connection:
        connection.execute(experiments.delete().where(experiments.c.id == experiment_id))
        connection.execute(tables.runs.delete().where(tables.runs.c.experiment_id == experiment_id))


def columns(experiment_id: str, names: Sequence[str]) -> Iterator[list[tuple[Any, ...]]]:
    """Some columns of every score, in chunks."""
    query = select(*(scores.c[name] for name in names)).where(_of(scores, experiment_id))
    with database.reading() as connection:
        for chunk in connection.execute(query.execution_options(yield_per=_CHUNK)).partitions():
            yield [tuple(score) for score in chunk]


def rows_with_scores(
    experiment_id: str, numbers: Sequence[int]
) -> list[tuple[Fields, list[Fields]]]:
    found = _fetch(select(rows).where(_of(rows, experiment_id), rows.c.row.in_(numbers)))
    by_row: dict[int, list[Fields]] = {number: [] for number in numbers}
    query = select(scores).where(_of(scores, experiment_id), scores.c.row.in_(numbers))
    for score in _fetch(query.order_by(*scores.primary_key)):
        by_row[score["row"]].append(score)
    return [(row, by_row[row["row"]]) for row in sorted(found, key=lambda row: row["row"])]


def matching_rows(
    experiment_id: str, only: RowFilter, limit: int, offset: int
) -> tuple[list[int], int]:
    """A page of row numbers, and how many there are in all."""
    matches = _matches(experiment_id, only).subquery()
    page = select(matches.c.row).order_by(matches.c.row).limit(limit).offset(offset)
    with database.reading() as connection:
        total = connection.scalar(select(func.count()).select_from(matches))
        return list(connection.scalars(page)), total or 0


def tool_result(experiment_id: str, key: str) -> str | None:
    query = select(tool_results.c.text).where(tool_results.c.key == key)
    with database.reading() as connection:
        text: str | None = connection.scalar(query.where(_of(tool_results, experiment_id)))
    return text


def fresh_results(experiment_id: str) -> int:
    """How many tool results were not taken from another experiment."""
    query = select(func.count()).where(_of(tool_results, experiment_id), ~tool_results.c.replayed)
    with database.reading() as connection:
        return connection.scalar(query) or 0


def _matches(experiment_id: str, only: RowFilter) -> Select[Any]:
    if only == "all":
        return select(rows.c.row).where(_of(rows, experiment_id))
    ended = _of(scores, experiment_id) & (scores.c.outage == 0)
    if only == "wrong":
        return select(scores.c.row).where(ended, scores.c.correct == 0).distinct()
    share, answer = func.avg(scores.c.correct), func.min(func.coalesce(scores.c.answer, ""))
    cells = select(scores.c.row, share.label("share"), answer.label("answer")).where(ended)
    cell = cells.group_by(scores.c.row, scores.c.variant).subquery().c
    # Where there is no grade to differ in, the answers themselves are compared.
    ungraded = (func.count(cell.share) == 0) & (func.count(cell.answer.distinct()) > 1)
    differing = (func.min(cell.share) != func.max(cell.share)) | ungraded
    return select(cell.row).group_by(cell.row).having(differing)


def _of(table: Any, experiment_id: str) -> Any:
    return table.c.experiment_id == experiment_id


def _fetch(query: Any) -> Sequence[Fields]:
    with database.reading() as connection:
        return connection.execute(query).mappings().all()
