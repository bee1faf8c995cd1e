"""A dataset: questions, with expected answers and values for the template where there are any."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from agentkit.agent.records import Run
from agentkit.errors import InputError
from agentkit.experiments.faults import SettingError
from agentkit.experiments.tables import (
    QUESTION_NAMES,
    Table,
    check_size,
    column_key,
    parse_table,
    table_from_records,
)

SAMPLES = {
    "arithmetic": "Sums that are too long to do in the head. For a preset with a calculator.",
    "word-problems": "Short problems of two or three steps. For a preset with a calculator.",
}
_SAMPLE_FOLDER = Path(__file__).parent / "samples"
_EXPECTED_NAMES = ("answer", "answers", "expected", "expected answer", "expected output", "target")
_DECIMAL_COMMA = re.compile(r"-?(\d+|\d{1,3}(\.\d{3})+),(\d{1,2}|\d{4,})")
_EITHER_WAY = re.compile(r"-?\d{1,3}[.,]\d{3}")

Source = str | Path | tuple[str, bytes]
"""A path, the name of a sample, or a file's name and content."""


@dataclass(frozen=True, slots=True)
class Row:
    question: str
    expected: str = ""
    """Empty: the row is run and measured, but not graded."""
    variables: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Columns:
    """Which column holds what. Letter case, spaces and underscores do not matter."""

    question: str | None = None
    """None: `question`, or a usual name for it."""
    expected: str | None = None
    """None: `answer`, or a usual name for it, if there is one. Empty: no column."""
    variables: Mapping[str, str] = field(default_factory=dict)
    """Template variable to column. A column with a variable's own name needs no entry."""


@dataclass(frozen=True)
class Dataset:
    name: str
    rows: Sequence[Row]

    def part(self, rows: int | None = None, skip: int = 0) -> "Dataset":
        if min(skip, rows or 0) < 0:
            raise InputError("A number of rows to take or skip cannot be negative.")
        chosen = self.rows[skip : None if rows is None else skip + rows]
        if not chosen:
            raise InputError(
                f"{self.name} has {len(self.rows):,} rows, and none is left after skipping "
                f"{skip:,}. Skip fewer, or take more."
            )
        return Dataset(self.name, chosen)


def read_table(source: Source, question: str | None = None) -> Table:
    """A file's columns and cells, for choosing `Columns`."""
    if isinstance(source, tuple):
        return parse_table(*source, question)
    path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path.expanduser raises on ~typo)
    try:
        if source in SAMPLES and not path.is_file():
            path = _SAMPLE_FOLDER / f"{source}.csv"
        check_size(path.name, path.stat().st_size)
        return parse_table(path.name, path.read_bytes(), question)
    except OSError as error:
        raise InputError(
            f"{source} cannot be read ({error.strerror}). Give the path of a dataset, "
            f"or one of the samples: {', '.join(SAMPLES)}."
        ) from None


def load_dataset(
    source: Source, columns: Columns | None = None, variables: Iterable[str] = ()
) -> Dataset:
    """`variables` names the templates' own inputs, which columns of the same name fill."""
    return from_table(read_table(source, columns.question if columns else None), columns, variables)


def dataset_from_rows(
    rows: Iterable[Mapping[str, Any] | str], name: str = "Typed rows", variables: Iterable[str] = ()
) -> Dataset:
    return from_table(table_from_records(name, rows), None, variables)


def dataset_from_runs(runs: Iterable[Run], keep_answers: bool = True) -> Dataset:
    """Each question once. Only an answer with nothing invented behind it is taken as expected."""
    rows: dict[object, Row] = {}
    for run in runs:
        trusted = keep_answers and run.outcome == "answered" and not run.inventions
        key = run.question, frozenset(run.variables.items())
        if key not in rows or not rows[key].expected:
            rows[key] = Row(run.question, (run.answer or "") if trusted else "", run.variables)
    if not rows:
        raise InputError("No runs were chosen. Choose at least one to make a dataset from.")
    return Dataset("Past runs", list(rows.values()))


def guess_columns(table: Table) -> Columns:
    """The columns that are used unless others are named; None where there is none."""
    titles = {column_key(title): title for title in table.columns}
    question, expected = (
        next((titles[name] for name in names if name in titles), None)
        for names in (QUESTION_NAMES, _EXPECTED_NAMES)
    )
    return Columns(question, expected)


def from_table(
    table: Table, columns: Columns | None = None, variables: Iterable[str] = ()
) -> Dataset:
    if not table.rows:
        raise InputError(f"{table.name} has no rows. Expected a header, then one question a row.")
    columns, guess = columns or Columns(), guess_columns(table)
    asked = _place(table, columns.question or guess.question or "question", "--question-column")
    title = guess.expected if columns.expected is None else columns.expected
    answered = _place(table, title, "--answer-column") if title else None
    present = set(map(column_key, table.columns))
    mapped = {name: name for name in variables if column_key(name) in present}
    places = {
        name: _place(table, column, "--var-column")
        for name, column in {**mapped, **columns.variables}.items()
    }
    rows = []
    none: dict[str, str] = {}
    for number, cells in enumerate(table.rows, 1):
        expected = "" if answered is None else cells[answered].strip()
        values = {name: cells[place] for name, place in places.items() if cells[place]}
        if question := cells[asked].strip():
            rows.append(Row(question, expected, values or none))
        elif expected:
            raise InputError(
                f"{table.name}, row {number}, has the answer {expected[:40]!r} but no question. "
                "Fill it in, or remove the row."
            )
    if not rows:
        raise InputError(f"{table.name} has nothing in its column {table.columns[asked]!r}.")
    _refuse_ambiguous_numbers(table.name, rows)
    return Dataset(table.name, rows)


def _place(table: Table, title: str, option: str) -> int:
    places = [i for i, found in enumerate(table.columns) if column_key(found) == column_key(title)]
    if len(places) > 1:
        raise InputError(f"{table.name} has {len(places)} columns named {title!r}. Rename one.")
    if not places:
        found = ", ".join(repr(column[:40]) for column in table.columns[:20])
        raise SettingError(
            f"{table.name} has no column {title!r}; its columns are {found}. "
            "Rename one, or choose it.",
            option,
        )
    return places[0]


def _refuse_ambiguous_numbers(name: str, rows: Sequence[Row]) -> None:
    """Beside 2,5 there is no telling whether 1,250 and 1.250 are about one or a thousand."""
    comma = next((row.expected for row in rows if _DECIMAL_COMMA.fullmatch(row.expected)), None)
    for number, row in enumerate(rows if comma else (), 1):
        if _EITHER_WAY.fullmatch(row.expected):
            raise InputError(
                f"{name}, row {number}: the answer {row.expected} can be read in two ways, since "
                f"the file also has {comma}. Write decimals with a point, and thousands bare."
            )
