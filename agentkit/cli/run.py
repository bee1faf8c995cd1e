"""`agentkit prompt` and `agentkit run`."""

from typing import TYPE_CHECKING

import typer

from agentkit.cli import options
from agentkit.cli.download import prepare_models
from agentkit.cli.output import complain, console, write_exactly

if TYPE_CHECKING:
    from agentkit.api.comparison import Comparison


def prompt(
    preset: options.PresetArgument,
    question: options.QuestionArgument,
    var: options.VarOption = None,
    tools: options.ToolsOption = None,
) -> None:
    """Print the first prompt, byte for byte. Needs no key."""
    from agentkit.api import presets

    write_exactly(presets.prompt(preset, question, options.parse_variables(var)))


def run(
    preset: options.PresetArgument,
    question: options.QuestionArgument,
    stop: options.StopOption = None,
    model: options.ModelOption = None,
    parser: options.ParserOption = None,
    var: options.VarOption = None,
    tools: options.ToolsOption = None,
    allow_side_effects: options.SideEffectsOption = False,
    json: options.JsonOption = False,
) -> None:
    """Run an agent. Compare with: --stop server --stop off."""
    from agentkit.api.comparison import Comparison
    from agentkit.api.presets import load_preset
    from agentkit.cli.run_text import json_line, print_runs

    base = load_preset(preset, model=model, parser=parser and parser.value)
    variants = [base.changed({"stop_mode": mode.value}) for mode in stop or ()] or [base]
    comparison = Comparison(
        variants, question, options.parse_variables(var), allow_side_effects=allow_side_effects
    )
    prepare_models([base.model])
    _wait(comparison.start())
    for notice in dict.fromkeys(n for variant in comparison.variants for n in variant.notices):
        complain(notice)
    if json:
        write_exactly("".join(map(json_line, comparison.runs)))
        for message in dict.fromkeys(r.failure.message for r in comparison.runs if r.failure):
            complain(message)
    else:
        print_runs(comparison.runs)
    if any(run.outcome in ("error", "limit", "cancelled") for run in comparison.runs):
        raise typer.Exit(1)


def _wait(comparison: "Comparison") -> None:
    try:
        with console(stderr=True).status("Starting") as status:
            while not comparison.wait(0.2):
                steps = max((len(run.steps) for run in comparison.runs), default=0)
                status.update(f"Step {steps or 1}")
    except KeyboardInterrupt:
        comparison.cancel()
        comparison.wait()
