"""Alembic migrations, applied when a database is first opened.

To change the schema, edit `tables.py` and add `versions/NNNN_what.py` with the next number as its
`revision`. The file names alone tell whether a database is behind, so Alembic is rarely loaded.
"""

from pathlib import Path

from sqlalchemy import Connection, inspect, text

from agentkit.errors import AgentkitError

_FOLDER = Path(__file__).parent


def is_behind(connection: Connection) -> bool:
    if not inspect(connection).has_table("alembic_version"):
        return True
    found = connection.scalar(text("SELECT version_num FROM alembic_version"))
    known = sorted(path.name[:4] for path in _FOLDER.glob("versions/[0-9]*.py"))
    if found is not None and found not in known:
        raise AgentkitError(
            f"The database has schema {found}, and this version knows schemas up to {known[-1]}. "
            "Upgrade ReAct Playground to open it."
        )
    return bool(found != known[-1])


def upgrade(connection: Connection) -> None:
    """Within the caller's transaction, so that a crash leaves the old schema whole."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
    command.upgrade(config, "head")
