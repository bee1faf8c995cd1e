"""`agentkit copy`."""

from pathlib import Path
from typing import Annotated

import typer

from agentkit.api import admission
from agentkit.cli.output import printable, write_exactly
from agentkit.errors import InputError


def copy(
    author: Annotated[
        str, typer.Option(help="The e-mail address that you sign in with. It owns what is copied.")
    ],
    source: Annotated[
        Path | None, typer.Option("--from", help="A SQLite file. Default: this computer's library.")
    ] = None,
) -> None:
    """Copy the local library and its runs into AGENTKIT_DATABASE_URL."""
    from agentkit.store import copying

    address = admission.normal_address(author.strip())
    if address is None:
        raise InputError(f"{author!r} is no e-mail address. Give the one that you sign in with.")
    copied = copying.copy(source=source, author=address)
    lines = [
        f"New there: versions {copied.versions}, runs {copied.runs}, "
        f"experiments {copied.experiments}.",
        *(f"{old} was taken there, so yours is {new}." for old, new in copied.renamed.items()),
        *(f"The experiment {experiment} {why}" for experiment, why in copied.left.items()),
    ]
    write_exactly(printable("\n".join(lines)) + "\n")
