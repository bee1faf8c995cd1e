"""The arguments and options that several commands share."""

import os
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from agentkit.errors import InputError


class Stop(StrEnum):
    SERVER = "server"
    CLIENT = "client"
    OFF = "off"


class Parser(StrEnum):
    TOLERANT = "tolerant"
    LANGCHAIN = "langchain"


def _name_tool_files(files: list[Path] | None) -> list[Path] | None:
    # Through the environment, so that the app's server and its threads see them too.
    if files:
        os.environ["AGENTKIT_TOOLS"] = os.pathsep.join(str(file.resolve()) for file in files)
    return files


PresetArgument = Annotated[str, typer.Argument(help="A preset's name, or a YAML file.")]
QuestionArgument = Annotated[str, typer.Argument(help="What to ask.")]
StopOption = Annotated[
    list[Stop] | None,
    typer.Option("--stop", case_sensitive=False, help="Stop mode. Repeat it to compare."),
]
MODEL_HELP = "embedded, openai:NAME, CONNECTION:NAME or PROVIDER:NAME."
ModelOption = Annotated[str | None, typer.Option("--model", help=MODEL_HELP)]
ParserOption = Annotated[
    Parser | None,
    typer.Option("--parser", case_sensitive=False, help="langchain reproduces LangChain's faults."),
]
VarOption = Annotated[
    list[str] | None,
    typer.Option("--var", metavar="NAME=VALUE", help="A value for the template's {NAME}."),
]
ToolsOption = Annotated[
    list[Path] | None,
    typer.Option(
        "--tools",
        exists=True,
        dir_okay=False,
        callback=_name_tool_files,
        help="A Python file of your own @tool functions.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON alone, for scripts.")]
SideEffectsOption = Annotated[
    bool,
    typer.Option("--allow-side-effects", help="Let every variant call your own tools."),
]


def parse_variables(pairs: Sequence[str] | None) -> dict[str, str]:
    from agentkit.presets.prompt import BUILT_IN

    variables = {}
    for pair in pairs or ():
        name, equals, value = pair.partition("=")
        if not (equals and name.isidentifier()):
            raise InputError(f"--var got {pair!r}. Write NAME=VALUE, as in --var language=French.")
        if name in BUILT_IN:
            raise InputError(f"{{{name}}} is built in, and --var cannot set it. Leave it out.")
        variables[name] = value
    return variables
