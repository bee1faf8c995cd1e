"""Connections to the database, which is created and migrated on first use.

    with database.writing() as connection:  # one transaction: all of it is stored, or none
        connection.execute(...)

Inside either block, a fault of the database is raised as `engines.StoreError`.
"""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Engine, Table, func, select

from agentkit.store import engines, location, migrations

Address = str | Path | None
"""A URL or a SQLite file. None is AGENTKIT_DATABASE_URL, or else the file in the data folder."""

_MOST_ENGINES = 4
_MIGRATION_LOCK = 0x6167656E746B6974
_engines: dict[tuple[int, str | Path], Engine] = {}
_opening = threading.Lock()


def engine(address: Address = None) -> Engine:
    # A forked process must not share its parent's connections.
    key = (os.getpid(), address or location.configured_url() or location.local_file())
    if found := _engines.get(key):
        return found
    opened = _open(key[1])
    with _opening:
        if len(_engines) >= _MOST_ENGINES:
            _engines.pop(next(iter(_engines))).dispose()
        found = _engines.setdefault(key, opened)
    if found is not opened:
        opened.dispose()
    return found


@contextmanager
def reading(address: Address = None) -> Iterator[Connection]:
    """A connection that waits for no writer. Each statement sees what is committed by then."""
    opened = engine(address)
    with engines.explained(opened.url), opened.connect() as connection:
        yield connection


@contextmanager
def writing(address: Address = None) -> Iterator[Connection]:
    """A transaction, committed when the block ends without an error. Do not nest two."""
    with reading(address) as connection, _transaction(connection):
        yield connection


def insert(connection: Connection, table: Table) -> Any:
    """An INSERT with `on_conflict_do_nothing` and `on_conflict_do_update`, on either database."""
    return _insert(connection.dialect.name, table)


def _insert(dialect: str, table: Table) -> Any:
    return import_module(f"sqlalchemy.dialects.{dialect}").insert(table)


def upsert(
    connection: Connection,
    table: Table,
    rows: Sequence[dict[str, Any]],
    *,
    key: Sequence[str] = (),
    keep: Sequence[str] = (),
) -> None:
    """Adds rows, or updates those with the same `key` (the primary key) except for `keep`."""
    if not rows:
        return
    key = tuple(key or table.primary_key.columns.keys())
    changed = tuple(name for name in rows[0] if name not in (*key, *keep))
    connection.execute(_upsert(connection.dialect.name, table, key, changed), rows).close()


@cache
def _upsert(dialect: str, table: Table, key: tuple[str, ...], changed: tuple[str, ...]) -> Any:
    statement = _insert(dialect, table)
    changes = {name: statement.excluded[name] for name in changed}
    statement = statement.on_conflict_do_update(index_elements=key, set_=changes)
    # With RETURNING, SQLAlchemy puts many rows in one statement. Row by row, SQLite would wait
    # for the interpreter's lock after each, behind every busy thread.
    return statement.returning(table.c[key[0]]) if dialect == "sqlite" else statement


@contextmanager
def _transaction(connection: Connection) -> Iterator[None]:
    with connection.begin():
        if connection.dialect.name == "sqlite":
            # A transaction that reads first would fail, not wait, on meeting another writer.
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        yield


def _open(address: str | Path) -> Engine:
    url = engines.parse_url(address)
    try:
        opened = engines.create(url)
        with engines.explained(url), opened.connect() as connection:
            if migrations.is_behind(connection):
                connection.rollback()
                # Alembic keeps its state in globals, so threads take turns too.
                with _opening:
                    _migrate(connection)
    except OSError as error:
        raise engines.StoreError(
            f"The database {url.database} cannot be opened ({error.strerror}). "
            "Free some space, or set AGENTKIT_HOME to a folder that you can write to."
        ) from None
    return opened


def _migrate(connection: Connection) -> None:
    if connection.dialect.name == "sqlite":
        from filelock import FileLock

        # SQLite does not wait for its turn to change the journal mode.
        with FileLock(f"{connection.engine.url.database}.lock", mode=0o600):
            connection.exec_driver_sql("PRAGMA journal_mode = WAL").all()
            connection.commit()
            with _transaction(connection):
                _upgrade_if_behind(connection)
    else:
        with _transaction(connection):
            connection.exec_driver_sql("SET LOCAL lock_timeout = '10min'")
            connection.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
            _upgrade_if_behind(connection)


def _upgrade_if_behind(connection: Connection) -> None:
    if migrations.is_behind(connection):
        migrations.upgrade(connection)
