"""An experiment's rows with each variant's runs beside them, a page at a time."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Literal

from agentkit.agent.records import Outcome
from agentkit.experiments.datasets import Row
from agentkit.experiments.state import Experiment
from agentkit.store import experiments as store
from agentkit.store.experiments import RowFilter

Grade = Literal["right", "wrong", "outage", "ungraded"]

_RUNS_AT_ONCE = 1000


@dataclass(frozen=True, slots=True)
class Cell:
    """One run. `run_id` opens its trace; yes and no are 1 and 0."""

    repeat: int
    run_id: str
    outcome: Outcome
    answer: str | None
    """Its first 500 characters."""
    correct: int | None
    outage: int
    failure: str | None
    invented: int
    contradicted: int
    format_failure: int
    steps: int
    input_tokens: int
    output_tokens: int
    tokens_past_stop: int
    seconds: float

    @property
    def grade(self) -> Grade:
        if self.correct is None:
            return "outage" if self.outage else "ungraded"
        return "right" if self.correct else "wrong"


CELL_FIELDS = tuple(field.name for field in fields(Cell))


@dataclass(frozen=True, slots=True)
class GridRow:
    index: int
    """From 0."""
    content: Row
    cells: list[list[Cell]]
    """For each variant, the repeats that have ended."""


@dataclass(frozen=True)
class Grid:
    rows: list[GridRow]
    total: int
    """The rows that pass the filter, on all pages."""


def grid_page(experiment: Experiment, only: RowFilter, limit: int, offset: int) -> Grid:
    numbers, total = store.matching_rows(experiment.id, only, limit, offset)
    return Grid(_rows(experiment, numbers), total)


def all_rows(experiment: Experiment) -> Iterator[GridRow]:
    size = max(_RUNS_AT_ONCE * experiment.rows // experiment.total, 1)
    for start in range(0, experiment.rows, size):
        yield from _rows(experiment, range(start, start + size))


def _rows(experiment: Experiment, numbers: Sequence[int]) -> list[GridRow]:
    found = []
    for row, scores in store.rows_with_scores(experiment.id, numbers):
        cells: list[list[Cell]] = [[] for _ in experiment.plan.variants]
        for score in scores:
            cells[score["variant"]].append(Cell(*(score[name] for name in CELL_FIELDS)))
        content = Row(row["question"], row["expected"], json.loads(row["variables"]))
        found.append(GridRow(row["row"], content, cells))
    return found
