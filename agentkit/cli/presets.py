"""`agentkit presets`: the library, and every way into and out of it."""

import getpass
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from agentkit.cli import presets_text as text
from agentkit.cli.options import JsonOption, PresetArgument
from agentkit.cli.output import complain, write_exactly
from agentkit.errors import InputError

if TYPE_CHECKING:
    from agentkit.presets.schema import Preset
    from agentkit.store.versions import Version

app = typer.Typer(
    help="List, import, export, compare and label presets.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

SavedName = Annotated[str, typer.Argument(help="A preset in the library.")]
SavedVersion = Annotated[str, typer.Argument(help="NAME, NAME@NUMBER or NAME@LABEL.")]


@app.command("list")
def list_presets(
    search: Annotated[str, typer.Argument(help="Words in the name, summary or tools.")] = "",
    archived: Annotated[bool, typer.Option("--archived", help="List the archive.")] = False,
    json: JsonOption = False,
) -> None:
    """List the saved, team and shipped presets."""
    from agentkit.store import catalogue

    entries = text.every_page(lambda **page: catalogue.search(search, archived=archived, **page))
    text.print_entries(entries, json)


@app.command()
def show(preset: PresetArgument, json: JsonOption = False) -> None:
    """Show all of a preset's settings."""
    from agentkit.presets import files

    found = _load(preset)
    if json:
        text.print_json(found.model_dump(mode="json"))
    else:
        text.say(files.dumps(found).removesuffix("\n"))


@app.command("import")
def import_presets(
    file: Annotated[
        str | None,
        typer.Argument(help="Preset YAML, a LangChain prompt or template, a link, or - for stdin."),
    ] = None,
    name: Annotated[str | None, typer.Option(help="Save it under this name.")] = None,
    langsmith: Annotated[
        str | None, typer.Option(metavar="NAME", help="Fetch this LangSmith prompt instead.")
    ] = None,
    base: Annotated[
        str | None,
        typer.Option(metavar="PRESET", help="Give a LangChain prompt this one's tools and model."),
    ] = None,
    template: Annotated[
        bool, typer.Option("--template", help="Read FILE as template text, however it looks.")
    ] = False,
    note: Annotated[str, typer.Option(help="What changed, for the history.")] = "",
    json: JsonOption = False,
) -> None:
    """Save presets to the library. A name that is taken gets a new version."""
    from agentkit.api import sharing
    from agentkit.presets import langchain_import

    start = _load(base).changed({"name": ""}) if base else None
    if file is not None and langsmith is None:
        data, source, default = _read(file)
        kind: sharing.Kind | None = "template" if template else None
        presets = sharing.read_presets(
            data, source, name=name, default_name=default, base=start, kind=kind
        )
    elif langsmith is not None and file is None:
        fetched = langchain_import.from_langsmith(langsmith, base=start)
        presets = [fetched if name is None else fetched.changed({"name": name})]
    else:
        raise InputError("Give either a FILE or --langsmith NAME.")
    if not all(preset.name for preset in presets):
        raise InputError("A preset has no name. Give it one with --name, or with name: in YAML.")
    from agentkit.store import versions

    saved = versions.import_presets(presets, author=_author(), note=note)
    if json:
        text.print_json([text.version_fields(version) for version in saved])
    for version in saved:
        if not json:
            text.say(f"Saved as {version.reference}")
        if not version.preset.tools:
            complain(f"{version.name} has no tools. Add them in the app, or import with --base.")
        if version.preset.suffix.rpartition("{agent_scratchpad}")[2].isspace():
            complain(
                f"{version.name} has a newline or space after {{agent_scratchpad}}, which the "
                "model will read. If an editor added it, remove it."
            )


@app.command()
def export(
    presets: Annotated[list[str], typer.Argument(help="Names or files.")],
    script: Annotated[
        bool, typer.Option("--script", help="Write a LangChain script instead of YAML.")
    ] = False,
) -> None:
    """Write presets to standard output, as UTF-8."""
    if script and len(presets) > 1:
        raise InputError(f"A script holds one preset, and {len(presets)} were named. Name one.")
    if script:
        from agentkit.api.script import langchain_script

        write_exactly(langchain_script(_load(presets[0])))
    else:
        from agentkit.presets import files

        write_exactly(files.dumps([_load(preset) for preset in presets]))


@app.command()
def diff(before: PresetArgument, after: PresetArgument, json: JsonOption = False) -> None:
    """Compare two presets or versions, word by word."""
    from agentkit.presets.diff import compare

    text.print_changes(compare(_load(before), _load(after)), json)


@app.command()
def link(
    preset: PresetArgument,
    url: Annotated[
        str, typer.Option(help="The address of the app that will open it.")
    ] = "http://localhost:8501/",
) -> None:
    """Print a link that holds the whole preset."""
    from agentkit.presets import links

    text.say(links.to_url(_load(preset), url))


@app.command()
def history(name: SavedName, json: JsonOption = False) -> None:
    """List a preset's versions, and who moved its labels."""
    from agentkit.store import labels, versions

    name = _saved(name).name
    found = text.every_page(lambda **page: versions.history(name, **page))
    text.print_history(found, labels.current(name), labels.moves(name), json)


@app.command()
def label(
    version: SavedVersion,
    label: Annotated[str, typer.Argument(help="Such as production.")],
    remove: Annotated[bool, typer.Option("--remove", help="Take the label away.")] = False,
) -> None:
    """Point a label at a version."""
    from agentkit.store import labels

    found = _saved(version)
    labels.move(found.name, label, None if remove else found.number, author=_author())
    labelled = f"{found.name}@{label}"
    text.say(f"Removed {labelled}" if remove else f"{labelled} is now {found.reference}")


@app.command()
def restore(version: SavedVersion) -> None:
    """Save an earlier version again as the newest."""
    from agentkit.store import versions

    found = _saved(version)
    if "@" not in version:
        raise InputError(f"Say which version to restore, as in {found.name}@1.")
    saved = versions.restore(found.name, found.number, author=_author())
    text.say(f"Restored {found.reference} as {saved.reference}")


@app.command()
def archive(
    name: SavedName,
    undo: Annotated[bool, typer.Option("--undo", help="Bring it back.")] = False,
) -> None:
    """Hide a preset from the list. Its versions and labels still work."""
    from agentkit.store import versions

    if "@" in name:
        raise InputError("A preset is archived with all its versions. Leave out the @ part.")
    name = _saved(name).name
    versions.archive(name, not undo)
    text.say(f"{name} is back in the list" if undo else f"Archived {name}")


def _load(reference: str) -> "Preset":
    from agentkit.store import library

    return library.resolve(reference)


def _saved(reference: str) -> "Version":
    from agentkit.store import versions

    name, at, selector = reference.strip().removeprefix("library:").partition("@")
    return versions.get(name, selector if at else None)


def _read(file: str) -> tuple[bytes | str, str, str]:
    """The content, what errors call it, and the name for a preset that has none."""
    from agentkit.api import sharing
    from agentkit.presets import files, plain_yaml

    if file == "-":
        return sys.stdin.buffer.read(plain_yaml.MAX_BYTES + 1), "Standard input", ""
    if sharing.is_link(file):
        return file, "The link", ""
    return files.read_bytes(file), file, sharing.name_from_file(file)


def _author() -> str | None:
    try:
        return getpass.getuser()
    except (OSError, KeyError):  # A container's user may have no name.
        return None
