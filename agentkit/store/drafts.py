"""Unsaved work, kept for its owner alone. A draft is any JSON, as it need not be a valid preset.

`owner` is the signed-in user, or None where nobody signs in. `key` tells one owner's drafts apart.
"""

import json
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import delete, select

from agentkit.errors import InputError
from agentkit.store import database, location
from agentkit.store.tables import drafts

MAX_CHARS = 20_000_000
MAX_KEY_CHARS = 300


def save(owner: str | None, key: str, content: Any) -> None:
    data = json.dumps(content)
    if len(data) > MAX_CHARS or len(key) > MAX_KEY_CHARS:
        raise InputError(
            f"A draft holds at most {MAX_CHARS // 10**6} MB, under a name of at most "
            f"{MAX_KEY_CHARS} characters. Make it smaller."
        )
    row = {"owner": owner or "", "key": key, "saved_at": datetime.now(UTC), "data": data}
    with database.writing() as connection:
        database.upsert(connection, drafts, [row])


def load(owner: str | None, key: str) -> Any:
    """None where there is no such draft."""
    if not location.exists():
        return None
    with database.reading() as connection:
        data = connection.scalar(select(drafts.c.data).filter_by(owner=owner or "", key=key))
    return None if data is None else json.loads(data)


def saved(owner: str | None) -> dict[str, datetime]:
    """The keys of one owner's drafts, with when each was saved, newest first."""
    if not location.exists():
        return {}
    query = select(drafts.c.key, drafts.c.saved_at).filter_by(owner=owner or "")
    with database.reading() as connection:
        rows = connection.execute(query.order_by(drafts.c.saved_at.desc()))
        return {row.key: row.saved_at for row in rows}


def discard(owner: str | None, key: str) -> None:
    with database.writing() as connection:
        connection.execute(delete(drafts).filter_by(owner=owner or "", key=key))
