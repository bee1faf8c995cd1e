"""Copying experiments into another database, after their runs."""

from sqlalchemy import select

from agentkit.store import database
from agentkit.store.experiment_tables import experiments, rows, scores, tool_results

_BATCH = 1000


def copy_experiments(source: database.Address, target: database.Address, author: str | None) -> int:
    """Adds each one that the target lacks, whole. One that has a holder is left for later."""
    with database.reading(target) as connection:
        known = set(connection.scalars(select(experiments.c.id)))
    with database.reading(source) as reader:
        idle = reader.execute(select(experiments).where(experiments.c.holder.is_(None)))
        new = [dict(header) for header in idle.mappings() if header["id"] not in known]
        for header in new:
            with database.writing(target) as writer:
                writer.execute(
                    experiments.insert(), header | {"author": header["author"] or author}
                )
                for table in (rows, scores, tool_results):
                    query = select(table).where(table.c.experiment_id == header["id"])
                    found = reader.execute(query.execution_options(yield_per=_BATCH)).mappings()
                    for batch in found.partitions():
                        writer.execute(table.insert(), [dict(row) for row in batch])
    return len(new)
