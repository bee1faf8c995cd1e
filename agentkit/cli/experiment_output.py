"""What `agentkit eval` prints and writes."""

import json
import os
from collections.abc import Sequence
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from typing import Any

from rich import box
from rich.progress import BarColumn, Progress, TextColumn
from rich.table import Table

from agentkit.api import experiments as api
from agentkit.cli.output import complain, console, printable, write_exactly
from agentkit.errors import InputError
from agentkit.experiments.preflight import Forecast
from agentkit.experiments.reports import ReportFormat

_FORMATS: dict[str, ReportFormat] = {".csv": "csv", ".json": "json", ".html": "html"}
_LOG_SECONDS = 30


def follow(launched: api.Launched) -> str:
    """Shows progress until it ends: as a bar on a terminal, else as a line now and then."""
    complain(f"Experiment {launched.id}")
    errors = console(stderr=True)
    columns = BarColumn(), TextColumn("{task.description}")
    try:
        with Progress(
            *columns, console=errors, transient=True, disable=not errors.is_terminal
        ) as bar:
            task = bar.add_task("Starting", total=None)
            while not launched.wait(0.5 if errors.is_terminal else _LOG_SECONDS):
                now = api.get(launched.id)
                left = now.seconds_left and f", {timedelta(seconds=round(now.seconds_left))} left"
                text = f"{now.done:,} of {now.total:,} runs, {now.tokens:,} tokens{left or ''}"
                bar.update(task, description=text, completed=now.done, total=now.total)
                if not errors.is_terminal:
                    complain(text)
    except KeyboardInterrupt:
        launched.cancel()
        launched.wait()
    return launched.id


def print_forecast(forecast: Forecast, as_json: bool) -> None:
    write_exactly(_json(asdict(forecast)) if as_json else f"{forecast.sentence}\n")


def print_list(experiments: Sequence[api.Experiment], as_json: bool) -> None:
    if as_json:
        write_exactly(_json([experiment.to_data() for experiment in experiments]))
    elif not experiments:
        complain("No experiments yet. Try: agentkit eval arithmetic --preset calculator --rows 5")
    else:
        table = _table("Id", "Started", "Name", "Status", "Runs")
        table.columns[0].no_wrap = True
        for each in experiments:
            started = f"{each.created_at.astimezone():%Y-%m-%d %H:%M}"
            runs = f"{each.done - each.outages:,} of {each.total:,}"
            table.add_row(each.id, started, printable(each.name), each.status, runs)
        console().print(table)


def print_results(results: api.Results, failures: list[str], as_json: bool) -> None:
    experiment = results.experiment
    if as_json:
        write_exactly(_json(results.to_data() | {"gate_failures": failures}))
    else:
        _print_tables(results)
    for text in filter(None, (*results.notes, experiment.message)):
        complain(text)
    if not experiment.complete and experiment.status != "running":
        complain(f"To go on: agentkit eval --resume {experiment.id}")
    for failure in failures:
        complain(f"Gate failed. {failure}")


def check_report_paths(paths: Sequence[Path], dataset: str | None) -> None:
    """Before any run is paid for."""
    for path in paths:
        if path.suffix.lower() not in _FORMATS:
            raise InputError(f"--report got {path}. End its name in .csv, .json or .html.")
        if dataset and path.resolve() == Path(dataset).resolve():
            raise InputError(f"The report would overwrite the dataset {path}. Give another name.")
        if path.is_dir() or not os.access(path.parent, os.W_OK):
            raise InputError(f"{path} cannot be written. Name a file in a folder that exists.")


def write_reports(experiment_id: str, paths: Sequence[Path]) -> None:
    for path in paths:
        try:
            with path.open("wb") as file:
                file.writelines(api.report(experiment_id, _FORMATS[path.suffix.lower()]))
        except OSError as error:
            raise InputError(
                f"{path} cannot be written ({error.strerror}). The results are stored: "
                f"try again with agentkit eval --show {experiment_id} --report FILE"
            ) from None


def _print_tables(results: api.Results) -> None:
    at_once = max((console().width - 24) // 28, 1)
    for start in range(0, len(results.variants), at_once):
        variants = results.variants[start : start + at_once]
        table = _table("With 95% intervals", *(printable(variant.name) for variant in variants))
        for column in table.columns[1:]:
            column.min_width = 24
        table.add_row("Runs", *(f"{variant.runs:,}" for variant in variants))
        for key, measure in api.MEASURES.items():
            table.add_row(measure.label, *(variant.text(key) for variant in variants))
        console().print(table)
    for sentence in results.sentences:
        console().print(printable(sentence), soft_wrap=True)


def _table(*titles: str) -> Table:
    return Table(*titles, box=box.SIMPLE_HEAD, pad_edge=False)


def _json(data: Any) -> str:
    return json.dumps(data) + "\n"
