"""`agentkit eval`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from agentkit.cli import options
from agentkit.cli.download import prepare_models
from agentkit.cli.output import complain
from agentkit.errors import InputError
from agentkit.experiments.faults import SettingError


def _option(help: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, help=help, **settings)


Text = str | None
Texts = list[str] | None
Count = int | None
Share = float | None
_GRADERS = "auto, match, contains, number, f1, regex, tool or judge."


@contextmanager
def _naming_options() -> Iterator[None]:
    try:
        yield
    except SettingError as error:
        raise InputError(f"{error} See {error.option}.") from None


@_naming_options()
def evaluate(
    dataset: Annotated[
        Text, typer.Argument(help="A file, or a sample: arithmetic, word-problems.")
    ] = None,
    preset: Annotated[Texts, _option("Repeat it to compare. The first is the baseline.")] = None,
    stop: options.StopOption = None,
    model: Annotated[Texts, _option(f"{options.MODEL_HELP} Repeat it to compare.")] = None,
    parser: options.ParserOption = None,
    var: options.VarOption = None,
    tools: options.ToolsOption = None,
    allow_side_effects: options.SideEffectsOption = False,
    question_column: Annotated[Text, _option("If it is not `question`.")] = None,
    answer_column: Annotated[Text, _option("If it is not `answer`.")] = None,
    var_column: Annotated[Texts, _option("The column for {NAME}.", metavar="NAME=COLUMN")] = None,
    rows: Annotated[Count, _option("Take only this many rows.", min=1)] = None,
    skip: Annotated[int, _option("Leave out this many rows first.", min=0)] = 0,
    repeats: Annotated[int, _option("Runs of each variant on each row.")] = 1,
    grader: Annotated[Text, _option(_GRADERS)] = None,
    min_f1: Annotated[Share, _option("The F1 that counts as right. [default: 0.6]")] = None,
    judge: Annotated[Text, _option("A model that grades the answers.", metavar="MODEL")] = None,
    replay: Annotated[Text, _option("Use this experiment's tool results.", metavar="ID")] = None,
    name: Annotated[str, _option("What to list it as.")] = "",
    concurrency: Annotated[Count, _option("Runs at once. [default: 4; embedded: 1]")] = None,
    rpm: Annotated[float | None, _option("The most model requests a minute.")] = None,
    token_budget: Annotated[Count, _option("Start no run after this many tokens.")] = None,
    cluster: Annotated[Text, _option("A Dask scheduler.", metavar="ADDRESS")] = None,
    min_accuracy: Annotated[Share, _option("Exit 1 below this.", min=0, max=1)] = None,
    max_fabrication_rate: Annotated[Share, _option("Exit 1 above this.", min=0, max=1)] = None,
    no_worse: Annotated[bool, _option("Exit 1 if worse than the baseline.", "--no-worse")] = False,
    margin: Annotated[float, _option("The drop that --no-worse allows.", min=0, max=1)] = 0.05,
    report: Annotated[list[Path] | None, _option("Write a .csv, .json or .html file.")] = None,
    json: options.JsonOption = False,
    dry_run: Annotated[bool, _option("Estimate runs and tokens, and stop.", "--dry-run")] = False,
    resume: Annotated[
        bool, _option("Go on with the same command's experiment, or: --resume ID.", "--resume")
    ] = False,
    list_: Annotated[bool, _option("List the stored experiments.", "--list")] = False,
    show: Annotated[Text, _option("Report on a stored experiment.", metavar="ID")] = None,
    cancel: Annotated[Text, _option("Cancel a running experiment.", metavar="ID")] = None,
    delete: Annotated[Text, _option("Delete an experiment and its runs.", metavar="ID")] = None,
) -> None:
    """Measure accuracy and invented results over a dataset, and compare variants."""
    from agentkit.api import experiments as api
    from agentkit.api.presets import load_preset
    from agentkit.cli import experiment_output as output

    def described() -> tuple[api.Plan, api.Dataset]:
        if not (dataset and preset):
            raise InputError(
                "Name a dataset and a preset, as in: agentkit eval arithmetic --preset calculator"
            )
        presets = [load_preset(each, parser=parser and parser.value) for each in preset]
        modes: list[Any] = [mode.value for mode in stop or ()]
        plan = api.Plan.of(
            variants=api.cross(presets, modes, model or ()),
            variables=options.parse_variables(var),
            grader=(grader or ("judge" if judge else "f1" if min_f1 else "auto")).lower(),
            allow_side_effects=allow_side_effects,
            **_given(repeats=repeats, min_f1=min_f1, judge=judge, replay=replay),
        )
        columns = api.Columns(question_column, answer_column, options.parse_variables(var_column))
        return plan, api.load_dataset(dataset, columns, plan.input_names).part(rows, skip)

    def earlier() -> api.Experiment:
        if preset:
            found = api.find(*described())
        elif dataset:
            found = api.get(dataset)
        else:
            found = next((e for e in api.recent() if not (e.complete or e.author)), None)
        if found is None:
            raise InputError("There is no such experiment to resume. See `agentkit eval --list`.")
        return found

    if sum(map(bool, (dry_run, resume, list_, show, cancel, delete))) > 1:
        raise InputError(
            "Give only one of --dry-run, --resume, --list, --show, --cancel, --delete."
        )
    output.check_report_paths(report or (), dataset)
    pace = _given(
        concurrency=concurrency, requests_per_minute=rpm, token_budget=token_budget, cluster=cluster
    )
    if list_:
        return output.print_list(api.recent(), json)
    if cancel or delete:
        return api.cancel(cancel) if cancel else api.delete(delete or "")
    if dry_run:
        return output.print_forecast(api.forecast(*described()), json)
    if show:
        experiment_id = show
    elif resume:
        found = earlier()
        # A cluster is used only when it is named: the last one may be gone.
        again = api.Pace.of(**{**dict(found.pace), "cluster": None, **pace})
        prepare_models(() if cluster else found.plan.models)
        experiment_id = output.follow(api.resume(found.id, again))
    else:
        (plan, data), first = described(), api.Pace.of(**pace)
        complain(api.forecast(plan, data).sentence)
        if not any(row.expected for row in data.rows):
            complain("Nothing will be graded. Name the expected answers with --answer-column.")
        prepare_models(() if cluster else plan.models)
        experiment_id = output.follow(api.start(plan, data, first, name=name))
    results = api.results(experiment_id)
    failures = api.Gates(min_accuracy, max_fabrication_rate, no_worse, margin).failures(results)
    output.print_results(results, failures, json)
    output.write_reports(results.experiment.id, report or ())
    if failures or not results.experiment.complete:
        raise typer.Exit(1)
    return None


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
