"""Settings and keys from a `.env` file."""

import os

from dotenv import dotenv_values

from agentkit.errors import InputError
from agentkit.models.connections import openai_address

_KEY = "OPENAI_API_KEY"


def load_environment() -> None:
    """Reads `.env` in the working folder. Variables that are already set stay as they are."""
    try:
        found = dotenv_values(".env", encoding="utf-8-sig")
        settings = {name: value for name, value in found.items() if value is not None}
        _keep_key_with_its_address(settings)
        for name, value in settings.items():
            os.environ.setdefault(name, value)
    except (OSError, ValueError) as error:
        raise InputError(
            f"The .env file cannot be read ({type(error).__name__}). Save it as UTF-8 text."
        ) from None


def _keep_key_with_its_address(settings: dict[str, str]) -> None:
    """Where the file has both, they are used together or not at all."""
    if _KEY not in settings or not (address := openai_address(settings)):
        return
    already_set = openai_address(os.environ)
    if already_set is None:
        os.environ[_KEY] = settings[_KEY]
    elif already_set != address:
        for name in (_KEY, "OPENAI_BASE_URL", "OPENAI_API_BASE"):
            settings.pop(name, None)
