"""`agentkit ui`."""

import sys
from typing import Annotated

import typer

from agentkit import paths
from agentkit.cli.options import ToolsOption


def ui(
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="Default: 8501, or the next free one.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the app in a browser.")] = True,
    tools: ToolsOption = None,
) -> None:
    """Open the app."""
    from streamlit.web import cli

    flags = [f"--server.port={port}"] if port else []
    if not browser:
        flags.append("--server.headless=true")
    sys.argv = ["streamlit", "run", str(paths.app_folder() / "app.py"), *flags]
    cli.main(prog_name="streamlit")
