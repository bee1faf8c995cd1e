"""The right to run an experiment, which one process has at a time.

A holder keeps a file lock, which the system drops the moment its process dies. Other machines go
by its heartbeat. Every write names the holder, so one that was given up can store nothing more.
"""

import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from sqlalchemy import BigInteger, Connection, cast, extract, func, select

from agentkit import paths
from agentkit.agent.records import Run
from agentkit.errors import InputError
from agentkit.store import database, liveness, runs, tables
from agentkit.store.experiment_tables import experiments, scores, tool_results

_CLOCK = cast(extract("epoch", func.current_timestamp()), BigInteger)
SILENT = (experiments.c.heartbeat < _CLOCK - liveness.SILENT_SECONDS).label("silent")


@dataclass(frozen=True)
class Batch:
    runs: Sequence[Run]
    scores: Sequence[dict[str, Any]]
    replaced: Sequence[str]
    """The ids of runs that met an outage and have now been run again."""
    tool_results: Mapping[str, str]


@dataclass(frozen=True)
class Hold:
    experiment_id: str
    holder: str
    author: str | None

    def commit(self, batch: Batch, progress: Mapping[str, Any]) -> bool:
        """Stores all of it or none, and may be repeated. True if someone has asked to cancel."""
        owner = {"experiment_id": self.experiment_id}
        with database.writing() as connection:
            cancelling = self._update(connection, {**progress, "heartbeat": _CLOCK})
            runs.save_many(batch.runs, connection, author=self.author, **owner)
            database.upsert(connection, scores, [score | owner for score in batch.scores])
            if batch.replaced:
                connection.execute(tables.runs.delete().where(tables.runs.c.id.in_(batch.replaced)))
            recorded = [
                {"key": key, "text": text, "replayed": False, **owner}
                for key, text in batch.tool_results.items()
            ]
            database.upsert(connection, tool_results, recorded)
        return cancelling

    def release(self, status: str, message: str) -> None:
        ending = {"status": status, "message": message, "holder": None, "seconds_left": None}
        with database.writing() as connection:
            self._update(connection, ending)

    def _update(self, connection: Connection, values: Mapping[str, Any]) -> bool:
        mine = (experiments.c.id == self.experiment_id) & (experiments.c.holder == self.holder)
        statement = experiments.update().where(mine).returning(experiments.c.cancelling)
        cancelling: bool | None = connection.scalar(statement.values(**values))
        if cancelling is None:
            raise InputError("Another process has taken this experiment over, or deleted it.")
        return cancelling


@contextmanager
def holding(experiment_id: str, pace: str) -> Iterator[Hold]:
    """Raises InputError if the experiment is running. Any thread may leave the block."""
    holder = uuid.uuid4().hex
    paths.home().mkdir(parents=True, exist_ok=True, mode=0o700)
    file, this = _lock_file(holder), experiments.c.id == experiment_id
    with FileLock(file, thread_local=False):
        try:
            with database.writing() as connection:
                query = select(experiments.c.holder, SILENT, experiments.c.author).where(this)
                previous, silent, author = connection.execute(query.with_for_update()).one()
                if previous and is_held(previous, silent):
                    raise InputError(
                        f"The experiment {experiment_id} is running. Wait for it, or cancel it."
                    )
                taken = experiments.update().where(this).values(holder=holder, heartbeat=_CLOCK)
                connection.execute(
                    taken.values(status="running", message="", cancelling=False, pace=pace)
                )
        except BaseException:
            file.unlink(missing_ok=True)
            raise
        if previous:
            _lock_file(previous).unlink(missing_ok=True)
        # After an error the file stays, unlocked, which tells readers that the holder is gone.
        yield Hold(experiment_id, holder, author)
    file.unlink(missing_ok=True)


def is_held(holder: str, silent: bool) -> bool:
    file = _lock_file(holder)
    if not file.exists():
        return not silent
    try:
        # Another reader may have it for an instant.
        with FileLock(file, timeout=0.02, poll_interval=0.005):
            return False
    except Timeout:
        return True


def _lock_file(holder: str) -> Path:
    return paths.home() / "running" / f"experiment-{holder}.lock"
