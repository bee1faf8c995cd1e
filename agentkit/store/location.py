"""Where the database is. This is known without loading SQLAlchemy, which is slow to import."""

import os
from pathlib import Path

from agentkit import paths

URL_VARIABLE = "AGENTKIT_DATABASE_URL"


def configured_url() -> str | None:
    return os.environ.get(URL_VARIABLE, "").strip() or None


def local_file() -> Path:
    """The SQLite file that is used when no URL is set."""
    return paths.home().absolute() / "agentkit.db"


def exists() -> bool:
    """False where nothing has been stored yet, so that a reader need not create a database."""
    return configured_url() is not None or os.path.exists(local_file())  # noqa: PTH110
