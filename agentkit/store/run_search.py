"""Lists of stored runs. Each query walks an index, newest first, until its page is full."""

import json
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, column, exists, func, select, table

from agentkit.agent.records import Outcome, Parent
from agentkit.models.calls import Usage
from agentkit.presets.schema import StopMode
from agentkit.store import database, liveness, location, paging, prices
from agentkit.store.columns import storable
from agentkit.store.tables import NO_EXPERIMENT, run_findings, runs

_FEW_MATCHES = 500
_WORD_INDEX = table("run_words", column("rowid"), column("run_words"))


@dataclass(frozen=True)
class RunSummary:
    """A run without its steps. `question` and `answer` are cut at 2,000 characters."""

    id: str
    started_at: datetime
    outcome: Outcome
    preset: str
    model: str
    stop_mode: StopMode
    question: str
    answer: str | None
    steps: int
    findings: tuple[str, ...]
    """Each kind once."""
    usage: Usage
    seconds: float
    cost: float | None
    """US dollars; None where the price is unknown."""
    author: str | None
    note: str
    rating: int | None
    parent: Parent | None
    experiment_id: str | None


@dataclass(frozen=True)
class Choices:
    """The values that the filters of `search` can match."""

    presets: list[str]
    models: list[str]
    outcomes: list[str]
    findings: list[str]


def search(
    text: str = "",
    *,
    preset: str | None = None,
    model: str | None = None,
    outcome: str | None = None,
    finding: str | None = None,
    since: date | None = None,
    until: date | None = None,
    experiment_id: str | None = None,
    page: int = 0,
    size: int = 50,
) -> paging.Page[RunSummary]:
    """Runs that match every filter, newest first; an experiment's runs only when it is named.

    Each word of `text` must occur in the question, answer, note, preset name or start of the id.
    `since` and `until` are inclusive: a datetime, or a date for that whole day in local time.
    """
    skipped, words = paging.offset(page, size), paging.search_words(text)
    if not location.exists():
        return paging.Page([], more=False)
    liveness.mark_interrupted()
    query = select(runs)
    place, run_id = runs.c, runs.c.id
    if finding is not None:
        place, run_id = run_findings.c, run_findings.c.run_id
        query = query.join(run_findings).where(place.kind == finding)
    chosen = {"preset": preset, "model": model, "outcome": outcome}
    filters = [runs.c[name] == value for name, value in chosen.items() if value is not None]
    query = query.where(*filters)
    if since:
        query = query.where(place.started_at >= _moment(since, time.min))
    if until:
        query = query.where(place.started_at <= _moment(until, time.max))
    query = query.where(*map(_has, words))
    with database.reading() as connection:
        few = None if experiment_id else _few_candidates(connection, words, filters)
    if few is None:
        query = query.where(place.experiment_id == (experiment_id or NO_EXPERIMENT))
    else:
        query = query.where(runs.c.number.in_(few))
    query = query.order_by(place.started_at.desc(), run_id.desc())
    found = summaries(query.offset(skipped).limit(size + 1))
    return paging.Page(found[:size], more=len(found) > size)


def choices(experiment_id: str | None = None) -> Choices:
    if not location.exists():
        return Choices([], [], [], [])
    liveness.mark_interrupted()
    columns = (runs.c.preset, runs.c.model, runs.c.outcome, run_findings.c.kind)
    with database.reading() as connection:
        return Choices(*(_distinct(connection, c, experiment_id or NO_EXPERIMENT) for c in columns))


def summaries(query: Select[Any]) -> list[RunSummary]:
    """The summaries for any query that selects whole rows of `tables.runs`."""
    with database.reading() as connection:
        rows = connection.execute(query).all()
    own = prices.user_prices()
    return [_summary(row, own) for row in rows]


def _summary(row: Any, own: dict[str, prices.Price]) -> RunSummary:
    calls = json.loads(row.call_tokens)
    return RunSummary(
        id=row.id,
        started_at=row.started_at,
        outcome=row.outcome,
        preset=row.preset,
        model=row.model,
        stop_mode=row.stop_mode,
        question=row.question,
        answer=row.answer,
        steps=row.steps,
        findings=tuple(json.loads(row.finding_kinds)),
        usage=Usage(
            input_tokens=sum(read for read, _ in calls),
            output_tokens=sum(written for _, written in calls),
            estimated=row.estimated,
        ),
        seconds=row.seconds,
        cost=prices.cost(row.model, calls, row.started_at, own),
        author=row.author,
        note=row.note,
        rating=row.rating,
        parent=Parent(run_id=row.parent_id, step=row.parent_step) if row.parent_id else None,
        experiment_id=row.experiment_id or None,
    )


def _moment(day: date, time_of_day: time) -> datetime:
    # A time zone would carry date.min or date.max out of range.
    if not 1970 < day.year < 9000:
        return datetime(1970 if day.year <= 1970 else 9000, 1, 1, tzinfo=UTC)
    return day if isinstance(day, datetime) else datetime.combine(day, time_of_day)


def _has(word: str) -> ColumnElement[bool]:
    return (runs.c.words + runs.c.note_words).contains(word, autoescape=True)


def _few_candidates(
    connection: Connection, words: list[str], filters: list[ColumnElement[bool]]
) -> list[int] | None:
    """The runs with a rare word or value. Common ones are met sooner by reading newest first.

    SQLite cannot tell which is which; PostgreSQL's planner makes this choice itself.
    """
    if connection.dialect.name != "sqlite":
        return None
    listed = select(runs.c.number).where(runs.c.experiment_id == NO_EXPERIMENT)
    probes = [listed.where(condition) for condition in filters]
    if trigrams := {w[i : i + 3] for w in map(storable, words) for i in range(len(w) - 2)}:
        wanted = " ".join('"{}"'.format(trigram.replace('"', '""')) for trigram in trigrams)
        indexed = select(_WORD_INDEX.c.rowid).where(_WORD_INDEX.c.run_words.match(wanted))
        # A rare word, such as 1000000, can be made of common trigrams.
        whole = exists().where(runs.c.number == _WORD_INDEX.c.rowid, *map(_has, words))
        probes.append(indexed.where(whole))
    for probe in probes:
        if len(numbers := list(connection.scalars(probe.limit(_FEW_MATCHES)))) < _FEW_MATCHES:
            return numbers
    return None


def _distinct(connection: Connection, field: Any, experiment_id: str) -> list[str]:
    """Jumps through the index from each value to the next, where DISTINCT would read all of it."""
    first = select(func.min(field)).where(field.table.c.experiment_id == experiment_id)
    values = select(first.scalar_subquery().label("value")).cte(recursive=True)
    following = first.where(field > values.c.value).correlate(values).scalar_subquery()
    values = values.union_all(select(following).where(values.c.value.is_not(None)))
    return sorted(filter(None, connection.scalars(select(values.c.value))), key=str.casefold)
