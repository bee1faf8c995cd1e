"""Printing. Text from models, tools and files must never steer the terminal."""

import re
import sys
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def write_exactly(text: str) -> None:
    """For prompts, JSON and exports: UTF-8, with no newline added or translated."""
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()


def complain(text: str) -> None:
    """To standard error, so that standard output stays fit for a pipe."""
    sys.stderr.write(f"{printable(text)}\n")


@cache
def console(stderr: bool = False) -> "Console":
    """It reads no markup. Pass untrusted text through `printable` first."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)
