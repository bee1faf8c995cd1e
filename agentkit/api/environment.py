"""Settings and keys from a `.env` file."""

from dotenv import load_dotenv

from agentkit.errors import InputError


def load_environment() -> None:
    """Reads `.env` in the working folder. Variables that are already set stay as they are."""
    try:
        load_dotenv(".env", encoding="utf-8-sig")
    except (OSError, ValueError) as error:
        raise InputError(
            f"The .env file cannot be read ({type(error).__name__}). Save it as UTF-8 text."
        ) from None
