"""Telling a run that is still going from one whose process died.

A live run holds a file lock, which the system drops the moment its process dies and keeps however
long it is paused. Other machines cannot see the lock, and go by a heartbeat in the database.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from sqlalchemy import BigInteger, Connection, cast, extract, func, select, update

from agentkit import paths
from agentkit.errors import AgentkitError
from agentkit.store import database, location
from agentkit.store.tables import NO_EXPERIMENT, runs

BEAT_SECONDS = 15.0
SILENT_SECONDS = 90

# The database's clock, on which all machines agree.
_NOW = cast(extract("epoch", func.current_timestamp()), BigInteger)


@contextmanager
def alive(run_id: str) -> Iterator[None]:
    ended = threading.Event()
    address = location.configured_url() or location.local_file()

    def keep_beating() -> None:
        while not ended.wait(BEAT_SECONDS):
            with suppress(AgentkitError), database.writing(address) as connection:
                beat(connection, run_id)

    with ExitStack() as stack:
        # Without a folder to write to, the heartbeat alone speaks for the run.
        with suppress(OSError):
            file = _lock_file(run_id)
            paths.home().mkdir(parents=True, exist_ok=True, mode=0o700)
            stack.enter_context(_held(file, seconds=5))
        stack.callback(ended.set)
        threading.Thread(target=keep_beating, name="agentkit-heartbeat", daemon=True).start()
        yield


def beat(connection: Connection, run_id: str) -> None:
    """Also takes back `interrupted`, if another machine gave the run up while this one slept."""
    unfinished = runs.c.outcome.in_(["running", "interrupted"])
    connection.execute(
        update(runs)
        .where(runs.c.id == run_id, unfinished)
        .values(heartbeat=_NOW, outcome="running")
    )


def mark_interrupted(address: database.Address = None) -> None:
    """Called before runs are read. A database that cannot be written to can still be read."""
    silent = func.coalesce(runs.c.heartbeat, 0) < _NOW - SILENT_SECONDS
    running = (runs.c.experiment_id == NO_EXPERIMENT) & (runs.c.outcome == "running")
    with database.reading(address) as connection:
        found = connection.execute(select(runs.c.id, silent).where(running)).all()
    for run_id, is_silent in found:
        file = _lock_file(run_id)
        # A lock that is held raises Timeout, an OSError.
        with suppress(OSError, AgentkitError), ExitStack() as stack:
            if file.exists():
                stack.enter_context(_held(file, seconds=0))
            elif not is_silent:
                continue
            with database.writing(address) as connection:
                connection.execute(
                    update(runs).where(running, runs.c.id == run_id).values(outcome="interrupted")
                )


def _lock_file(run_id: str) -> Path:
    return paths.home() / "running" / f"{run_id}.lock"


@contextmanager
def _held(file: Path, seconds: float) -> Iterator[None]:
    from filelock import FileLock

    # A generator may be closed by another thread than the one that started it.
    lock = FileLock(file, timeout=seconds, thread_local=False)
    lock.acquire()
    try:
        yield
    finally:
        lock.release()
        with suppress(OSError):
            file.unlink(missing_ok=True)
