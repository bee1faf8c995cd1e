"""`agentkit ui`."""

import os
import sys
import tomllib
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

import typer

from agentkit import paths
from agentkit.api import admission
from agentkit.cli.options import ToolsOption
from agentkit.errors import InputError


def ui(
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="Default: 8501, or the next free one.")
    ] = None,
    host: Annotated[
        str,
        typer.Option(
            envvar="STREAMLIT_SERVER_ADDRESS",
            help="The address to listen on. Any but loopback needs sign-in.",
        ),
    ] = "localhost",
    public_host: Annotated[
        str | None,
        typer.Option(
            help="The name that users type, as behind a proxy. It needs sign-in. "
            "Default: the one in the sign-in's redirect_uri."
        ),
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the app in a browser.")] = True,
    tools: ToolsOption = None,
) -> None:
    """Open the app."""
    flags = server_flags(host, public_host)
    if port:
        flags.append(f"--server.port={port}")
    if not browser:
        flags.append("--server.headless=true")

    from agentkit.ui import warming

    warming.while_the_browser_loads()
    from streamlit.web import cli

    sys.argv = ["streamlit", "run", str(paths.app_folder() / "app.py"), *flags]
    cli.main(prog_name="streamlit")


def server_flags(host: str, public_host: str | None) -> list[str]:
    """Flags, as only they outrank the bundled config.toml. Refuses what the app would refuse."""
    auth = _auth_section()
    public = public_host or auth.get("redirect_uri")
    names = [_host_name(str(public))] if public else []
    names += os.environ.get("STREAMLIT_SERVER_ALLOWED_HOSTS", "").split()
    if problem := admission.set_up_problem(auth, admission.exposure(host, names)):
        raise InputError(problem)
    allowed = dict.fromkeys([*names, "localhost", "127.0.0.1", "::1", host])
    flags = [f"--server.address={host}", *(f"--server.allowedHosts={name}" for name in allowed)]
    return [*flags, f"--browser.serverAddress={names[0]}"] if public else flags


def _host_name(address: str) -> str:
    try:
        if name := urlsplit(address if "//" in address else f"//{address}").hostname:
            return name
    except ValueError:
        pass
    raise InputError(f"{address!r} names no host. Write one such as playground.example.com.")


def _auth_section() -> dict[str, Any]:
    """From the files that Streamlit will read, in its order."""
    folders = (Path.home(), Path.cwd(), paths.app_folder())
    named = [Path(name) for name in os.environ.get("STREAMLIT_SECRETS_FILES", "").split()]
    secrets: dict[str, Any] = {}
    for file in named or [folder / ".streamlit" / "secrets.toml" for folder in folders]:
        try:
            secrets |= tomllib.loads(file.read_text(encoding="utf-8"))
        except FileNotFoundError:
            continue
        except (OSError, ValueError) as error:
            raise InputError(
                f"{file} cannot be read ({error}). Save it as TOML, in UTF-8 with no BOM."
            ) from None
    return secrets["auth"] if isinstance(secrets.get("auth"), dict) else {}
