"""The `agentkit` command. Each command imports its work when called, so that help is instant."""

import sys

import typer

from agentkit.api.environment import load_environment
from agentkit.cli import (
    connections,
    copy_library,
    documents,
    experiments,
    explain,
    presets,
    run,
    runs,
    serve,
)
from agentkit.cli.output import complain
from agentkit.errors import AgentkitError, InputError

app = typer.Typer(
    help="See what a Thought / Action / Observation agent read, wrote and made up.",
    no_args_is_help=True,
    add_completion=False,
    # Rich's tracebacks would print local variables, and with them keys.
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("ui")(serve.ui)
app.command("prompt")(run.prompt)
app.command("run")(run.run)
app.command("explain")(explain.explain)
app.command("eval")(experiments.evaluate)
app.command("copy")(copy_library.copy)
app.add_typer(runs.app, name="runs")
app.add_typer(presets.app, name="presets")
app.add_typer(connections.app, name="connections")
app.add_typer(documents.app, name="documents")


def main() -> None:
    try:
        load_environment()
        app(prog_name="agentkit")
    except AgentkitError as error:
        complain(str(error))
        sys.exit(2 if isinstance(error, InputError) else 1)
