"""`agentkit documents`: the collections that the documents tool searches."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from agentkit.cli.options import JsonOption
from agentkit.cli.output import complain, console, printable, write_exactly
from agentkit.errors import InputError

app = typer.Typer(help="List, fill and delete document collections.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="The collection's name.")]


@app.command("list")
def list_collections(as_json: JsonOption = False) -> None:
    """Show every collection."""
    from agentkit.tools.documents import library

    found = library.list_collections()
    if as_json:
        write_exactly(f"{json.dumps([vars(collection) for collection in found])}\n")
        return
    for each in found:
        about = f"{each.embeddings} embeddings, sources: {len(each.sources):,}"
        typer.echo(printable(f"{each.name}  {about}"))


@app.command()
def add(
    name: Name,
    sources: Annotated[
        list[str], typer.Argument(help="Text, Markdown, HTML or PDF files, and web addresses.")
    ],
    embeddings: Annotated[
        Literal["local", "openai"] | None,
        typer.Option(case_sensitive=False, help="For a new collection. The default is local."),
    ] = None,
) -> None:
    """Create a collection or add to it. A source that is in it already is replaced."""
    from rich.progress import Progress

    from agentkit.tools.documents import library

    urls = [source for source in sources if "://" in source]
    files = [_file(Path(source)) for source in sources if source not in urls]
    with Progress(console=console(stderr=True), transient=True) as bar:
        task = bar.add_task("Reading", total=None)
        collection = library.add_documents(
            name,
            files,
            urls,
            embeddings=embeddings,
            progress=lambda now: bar.update(
                task, description=now.stage, completed=now.done, total=now.total
            ),
        )
    complain(f"Indexed. Sources in {collection.name}: {len(collection.sources):,}.")


@app.command()
def delete(name: Name) -> None:
    """Delete a collection. The files that it was made from stay."""
    from agentkit.tools.documents import library

    library.delete_collection(name)
    complain(f"Deleted {name}.")


def _file(path: Path) -> tuple[str, bytes]:
    from agentkit.tools.documents.reading import MAX_FILE_BYTES

    try:
        with path.open("rb") as file:
            # One byte too many is enough for the reader to refuse it.
            return path.name, file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(
            f"{path} cannot be read ({error.strerror}). Give a file, or an address with https://."
        ) from None
