"""Where the app finds its own files and keeps the user's."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent


def app_folder() -> Path:
    """The folder with app.py, pages/ and prompts/: inside a wheel, or the checkout itself."""
    bundled = _PACKAGE / "bundled"
    return bundled if bundled.is_dir() else _PACKAGE.parent


def home() -> Path:
    """The user's data: database, connections and document collections."""
    chosen = os.environ.get("AGENTKIT_HOME")
    return Path(chosen).expanduser() if chosen else platformdirs.user_data_path("agentkit")


def cache() -> Path:
    """Models, which can be downloaded again."""
    chosen = os.environ.get("AGENTKIT_CACHE")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("agentkit")
