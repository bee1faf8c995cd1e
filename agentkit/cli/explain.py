"""`agentkit explain`."""

from typing import Annotated

import typer

from agentkit.cli.options import JsonOption
from agentkit.cli.output import write_exactly
from agentkit.errors import InputError

MAX_BYTES = 10_000_000


def explain(
    file: Annotated[
        typer.FileBinaryRead, typer.Argument(help="A completion. Default: standard input.")
    ] = "-",  # type: ignore[assignment]
    tool: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A tool that the agent has.")
    ] = None,
    preset: Annotated[
        str | None, typer.Option(help="Take the tools and labels from this preset.")
    ] = None,
    json: JsonOption = False,
) -> None:
    """Diagnose a completion from your own logs."""
    from agentkit.agent.findings import explain as diagnosis
    from agentkit.cli.run_text import diagnosis_rows, json_line, print_rows
    from agentkit.markup.words import intent

    completion = _text(file.read(MAX_BYTES + 1))
    if preset:
        from agentkit.api.presets import load_preset

        source = load_preset(preset)
        names = tool or source.tool_names
        explanation = diagnosis.explain(completion, names, source.labels, source.dialect)
    else:
        explanation = diagnosis.explain(completion, tool or ())
    if json:
        write_exactly(json_line(explanation))
        return
    found = diagnosis_rows(explanation.findings, explanation.inventions)
    rows = [
        ("Asks for", intent(explanation.intent), "bold"),
        *(found or [("Findings", "None", "")]),
    ]
    if explanation.langchain:
        rows.append(("LangChain", explanation.langchain, ""))
    print_rows(rows)


def _text(data: bytes) -> str:
    if len(data) > MAX_BYTES:
        raise InputError(f"That is more than {MAX_BYTES:,} bytes. Give one completion at a time.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(
            f"Byte {error.start} of the completion is not UTF-8. Save the file as UTF-8 text."
        ) from None
