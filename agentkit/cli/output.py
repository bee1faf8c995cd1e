"""Printing. Text from models, tools and files must never steer the terminal."""

import re
import sys
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from agentkit.errors import AgentkitError

if TYPE_CHECKING:
    from rich.console import Console

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def write_exactly(text: str) -> None:
    """For prompts, JSON and exports: UTF-8, with no newline added or translated."""
    try:
        sys.stdout.flush()
        sys.stdout.buffer.write(text.encode())
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        raise  # Typer ends quietly, as `| head` expects.
    except OSError as error:
        with suppress(OSError):
            sys.stdout.close()  # Otherwise Python tries again at exit.
        raise AgentkitError(
            f"The output could not be written ({error.strerror}). Send it somewhere else."
        ) from None


def complain(text: str) -> None:
    """To standard error, so that standard output stays fit for a pipe."""
    sys.stderr.write(f"{printable(text)}\n")


@cache
def console(stderr: bool = False) -> "Console":
    """It reads no markup. Pass untrusted text through `printable` first."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)
