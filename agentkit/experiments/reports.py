"""Reports as CSV, JSON and HTML, written piece by piece so that size does not matter."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, Literal

from agentkit.errors import InputError
from agentkit.experiments.grid import CELL_FIELDS, all_rows
from agentkit.experiments.html_report import html_report
from agentkit.experiments.results import results_of
from agentkit.experiments.state import Experiment

ReportFormat = Literal["csv", "json", "html"]

_CELL_COLUMNS = tuple(name for name in CELL_FIELDS if name != "repeat")
_COLUMNS = ("row", "variant", "repeat", "question", "expected", "variables", "grade")
_FORMULA = re.compile(r"^(?=[\t\r]|\s*[=+@＝＋－＠]|\s*-(?!\d+(\.\d+)?\Z))")


def report(experiment: Experiment, kind: ReportFormat) -> Iterator[str]:
    writers = {"csv": _csv, "json": _json, "html": html_report}
    if kind not in writers:
        raise InputError(f"Found the format {kind!r}. Give csv, json or html.")
    return writers[kind](experiment)


def _runs(experiment: Experiment) -> Iterator[dict[str, Any]]:
    for row in all_rows(experiment):
        content = row.content
        for name, cells in zip(experiment.plan.names, row.cells, strict=True):
            for cell in cells:
                place = row.index + 1, name, cell.repeat + 1
                values = *place, content.question, content.expected, content.variables, cell.grade
                measured = {column: getattr(cell, column) for column in _CELL_COLUMNS}
                yield dict(zip(_COLUMNS, values, strict=True)) | measured


def _csv(experiment: Experiment) -> Iterator[str]:
    # The byte-order mark makes Excel read UTF-8.
    yield "\ufeff" + _line((*_COLUMNS, *_CELL_COLUMNS))
    for run in _runs(experiment):
        variables = json.dumps(run["variables"], ensure_ascii=False) if run["variables"] else ""
        yield _line((run | {"variables": variables, "seconds": round(run["seconds"], 3)}).values())


def _line(values: Iterable[Any]) -> str:
    """A spreadsheet would run text that starts like a formula; an apostrophe keeps it text."""
    line = io.StringIO()
    cells = (_FORMULA.sub("'", value) if isinstance(value, str) else value for value in values)
    csv.writer(line, quoting=csv.QUOTE_NONNUMERIC).writerow(cells)
    return line.getvalue()


def _json(experiment: Experiment) -> Iterator[str]:
    summary = json.dumps(results_of(experiment).to_data(), indent=2)
    yield summary.removesuffix("\n}") + ',\n  "runs": ['
    for number, run in enumerate(_runs(experiment)):
        yield f"{',' * bool(number)}\n    {json.dumps(run)}"
    yield "\n  ]\n}\n"
