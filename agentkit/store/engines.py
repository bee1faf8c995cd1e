"""Engines for SQLite and PostgreSQL, and their faults in the user's words."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Engine, create_engine, event, exc, make_url

from agentkit.errors import AgentkitError, InputError, missing_extra
from agentkit.store import location

LOCK_WAIT_SECONDS = 15
_CONNECT_SECONDS = 5

_FULL = "has no room left. Free some disk space and try again."
_LOCKED = "is locked by another program. Close that program, or wait and try again."
_DAMAGED = "is damaged, or is not a database. Restore it from a backup, or move it away."
_NOT_WRITABLE = "cannot be written. Check the disk's free space and the file's permissions."
_FAULTS = {
    "SQLITE_FULL": _FULL,
    "53100": _FULL,
    "SQLITE_BUSY": _LOCKED,
    "55P03": _LOCKED,
    "SQLITE_CORRUPT": _DAMAGED,
    "SQLITE_NOTADB": _DAMAGED,
    "SQLITE_IOERR": _NOT_WRITABLE,
    "SQLITE_READONLY": _NOT_WRITABLE,
    "SQLITE_CANTOPEN": _NOT_WRITABLE,
}


class StoreError(AgentkitError):
    """The database is full, locked, damaged or out of reach. Nothing stored is lost."""


def parse_url(address: str | Path) -> URL:
    """A SQLite file or a URL. No error quotes the URL, as it may hold a password."""
    if isinstance(address, Path):
        return URL.create("sqlite", database=str(address.absolute()))
    try:
        url = make_url(address)
    except (exc.ArgumentError, ValueError):
        url = URL.create("unreadable")
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return parse_url(Path(str(url.database)))
    # With a bare @ in the password, its tail would be taken for the host, and be shown as one.
    if url.get_backend_name() in ("postgres", "postgresql") and address.count("@") <= 1:
        return url.set(drivername="postgresql+psycopg")
    raise InputError(
        "The database URL cannot be read. Write it as postgresql://USER:PASSWORD@HOST/DATABASE "
        "(with %40 for an @ in the name or password), or as sqlite:///PATH."
    )


def create(url: URL) -> Engine:
    return _sqlite(url) if url.drivername == "sqlite" else _postgresql(url)


def _sqlite(url: URL) -> Engine:
    file = Path(str(url.database))
    file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    # Closing any handle on a database that is in use would drop this process's locks on it.
    if not file.exists():
        # SQLite gives its log files the permissions of this one.
        os.close(os.open(file, os.O_CREAT | os.O_WRONLY, 0o600))
    engine = create_engine(
        url,
        connect_args={"timeout": LOCK_WAIT_SECONDS, "isolation_level": None},
        max_overflow=-1,
        hide_parameters=True,
        # SQLite keeps a statement, with its last values, for each number of rows that it has seen.
        insertmanyvalues_page_size=16,
    )
    _on_connect(engine, "PRAGMA foreign_keys = ON")
    return engine


def _postgresql(url: URL) -> Engine:
    defaults = {"connect_timeout": str(_CONNECT_SECONDS), "client_encoding": "utf8"}
    try:
        engine = create_engine(
            url.set(query=defaults | dict(url.query)),
            # A prepared statement's one plan for all values would pass over the partial index.
            connect_args={"prepare_threshold": None},
            pool_pre_ping=True,
            hide_parameters=True,
        )
    except ImportError:
        raise missing_extra("PostgreSQL", "postgres") from None
    _on_connect(engine, f"SET lock_timeout = {int(LOCK_WAIT_SECONDS * 1000)}")
    return engine


def _on_connect(engine: Engine, statement: str) -> None:
    @event.listens_for(engine, "connect")
    def configure(connection: Any, _record: Any) -> None:
        connection.execute(statement)
        connection.commit()


@contextmanager
def explained(url: URL) -> Iterator[None]:
    try:
        yield
    except (exc.DBAPIError, exc.TimeoutError) as error:
        raise StoreError(_describe(url, getattr(error, "orig", error))) from None


def _describe(url: URL, cause: Exception) -> str:
    code = getattr(cause, "sqlite_errorname", None) or getattr(cause, "sqlstate", None) or ""
    advice = next((text for start, text in _FAULTS.items() if code.startswith(start)), None)
    if advice is None:
        detail = str(cause).partition("\n")[0]
        for password in filter(None, (url.password, *url.normalized_query.get("password", ()))):
            detail = detail.replace(password, "[password]")
        advice = f"cannot be used ({detail})."
        if url.drivername != "sqlite":
            advice += f" Check that the server is running, and {location.URL_VARIABLE}."
    return f"The database {url.database or ''}{f' on {url.host}' if url.host else ''} {advice}"
