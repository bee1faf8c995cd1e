"""`agentkit connections`: the endpoints that models are reached at."""

import getpass
import json
import sys
from typing import Annotated

import typer

from agentkit.cli.options import JsonOption
from agentkit.cli.output import complain, printable, write_exactly
from agentkit.errors import InputError

app = typer.Typer(help="List, add, remove and test model endpoints.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="The connection's name, as in NAME:MODEL.")]


@app.command("list")
def list_connections(as_json: JsonOption = False) -> None:
    """Show every connection, and whether it has a key."""
    from agentkit.models.connections import all_connections
    from agentkit.models.keys import Keyring

    found = [
        {**vars(connection), "has_key": bool(connection.key(Keyring()))}
        for connection in all_connections().values()
    ]
    if as_json:
        write_exactly(f"{json.dumps(found)}\n")
        return
    for each in found:
        key = "has a key" if each["has_key"] else "no key"
        typer.echo(printable(f"{each['name']}  {each['base_url']}  {each['kind']}, {key}"))


@app.command()
def add(
    name: Name,
    address: Annotated[str, typer.Argument(help="Such as http://localhost:11434/v1.")],
    completion: Annotated[
        bool, typer.Option("--completion", help="Use /completions instead of /chat/completions.")
    ] = False,
    with_key: Annotated[
        bool,
        typer.Option("--with-key", help="Read its key from standard input, or a hidden prompt."),
    ] = False,
) -> None:
    """Save a connection, or replace the one of that name."""
    from agentkit.models.connections import new_connection, save_connection

    connection = new_connection(name, address, "completion" if completion else "chat")
    save_connection(connection, _read_key() if with_key else "")
    complain(f"Saved. Its models are called {connection.name}:MODEL.")


@app.command()
def remove(name: Name) -> None:
    """Remove a connection and its saved key."""
    from agentkit.models.connections import remove_connection

    remove_connection(name)
    complain(f"Removed {name}.")


@app.command()
def test(name: Name, as_json: JsonOption = False) -> None:
    """Ask a connection for its models, and print their names."""
    from agentkit.models.compatible import list_models
    from agentkit.models.connections import all_connections
    from agentkit.models.keys import Keyring

    known = all_connections()
    if name not in known:
        raise InputError(f"No connection is called {name!r}. Choose one of {', '.join(known)}.")
    models = [f"{name}:{model}" for model in list_models(known[name], known[name].key(Keyring()))]
    if as_json:
        write_exactly(f"{json.dumps(models)}\n")
    else:
        typer.echo(printable("\n".join(models) or "It answers, but lists no model."))


def _read_key() -> str:
    if sys.stdin.isatty():
        key = getpass.getpass("Key: ")
    else:
        key = sys.stdin.buffer.read().decode("utf-8-sig", "replace")
    if not key.strip():
        raise InputError("No key was given. Pipe it in, or leave out --with-key.")
    return key
