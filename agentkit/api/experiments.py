"""Experiments: variants × rows × repeats, graded and compared. See docs/experiments.md."""

from collections.abc import Iterator

from agentkit.errors import InputError
from agentkit.experiments import launching, reports
from agentkit.experiments.datasets import (
    SAMPLES,
    Columns,
    Dataset,
    Row,
    dataset_from_rows,
    dataset_from_runs,
    from_table,
    guess_columns,
    load_dataset,
    read_table,
)
from agentkit.experiments.gates import Gates
from agentkit.experiments.grid import Cell, Grid, all_rows, grid_page
from agentkit.experiments.launching import Launched
from agentkit.experiments.measures import MEASURES
from agentkit.experiments.plan import GRADERS, Pace, Plan, Variant, cross
from agentkit.experiments.preflight import forecast, tools_needing_consent
from agentkit.experiments.results import Results, results_of
from agentkit.experiments.state import Experiment, get, recent
from agentkit.experiments.tables import KINDS
from agentkit.models.keys import Keyring
from agentkit.store import experiments as store

__all__ = [
    "GRADERS",
    "KINDS",
    "MEASURES",
    "SAMPLES",
    "Cell",
    "Columns",
    "Dataset",
    "Experiment",
    "Gates",
    "Grid",
    "Launched",
    "Pace",
    "Plan",
    "Results",
    "Row",
    "Variant",
    "cancel",
    "cross",
    "dataset_from_rows",
    "dataset_from_runs",
    "delete",
    "find",
    "forecast",
    "from_table",
    "get",
    "grid",
    "guess_columns",
    "load_dataset",
    "read_table",
    "recent",
    "report",
    "results",
    "resume",
    "run",
    "start",
    "tools_needing_consent",
]


def start(
    plan: Plan,
    dataset: Dataset,
    pace: Pace | None = None,
    *,
    keyring: Keyring | None = None,
    name: str = "",
    author: str | None = None,
) -> Launched:
    """Returns at once; it runs for as long as this process lives. `get` gives its progress."""
    return launching.start(plan, dataset, pace or Pace(), keyring or Keyring(), name, author)


def run(plan: Plan, dataset: Dataset, pace: Pace | None = None, *, name: str = "") -> Results:
    """Starts it and waits for its end."""
    launched = start(plan, dataset, pace, name=name)
    try:
        launched.wait()
    except KeyboardInterrupt:
        launched.cancel()
        launched.wait()
        raise
    return results(launched.id)


def resume(
    experiment_id: str,
    pace: Pace | None = None,
    *,
    keyring: Keyring | None = None,
    author: str | None = None,
) -> Launched:
    """Runs what is missing and what met an outage. Without `pace`, at its last one.

    A signed-in `author` resumes only their own, since their keys pay. None is the operator.
    """
    found = get(experiment_id)
    if author not in (None, found.author):
        raise InputError(f"Only {found.author or 'the operator'} can resume this experiment.")
    return launching.resume(found, pace, keyring or Keyring())


def find(plan: Plan, dataset: Dataset) -> Experiment | None:
    """The newest of the last 200 experiments that has this very plan and these rows.

    Those of signed-in users are passed over.
    """
    plan = launching.resolved(plan)
    for found in recent(200):
        if (found.author, found.plan, found.rows) == (None, plan, len(dataset.rows)) and all(
            stored.content == row for stored, row in zip(all_rows(found), dataset.rows, strict=True)
        ):
            return found
    return None


def cancel(experiment_id: str, author: str | None = None) -> None:
    """From any process. It ends within about a second, and can be resumed."""
    store.ask_to_cancel(_own(experiment_id, author).id)


def delete(experiment_id: str, author: str | None = None) -> None:
    """With its runs and its recorded tool results."""
    found = _own(experiment_id, author)
    if found.status == "running":
        raise InputError("This experiment is still running. Cancel it first, then delete it.")
    store.delete(found.id)


def results(experiment_id: str) -> Results:
    """Of the runs that are stored so far. `agentkit.experiments.charts` draws them."""
    return results_of(get(experiment_id))


def grid(
    experiment_id: str, only: store.RowFilter = "all", limit: int = 50, offset: int = 0
) -> Grid:
    return grid_page(get(experiment_id), only, limit, offset)


def report(experiment_id: str, kind: reports.ReportFormat) -> Iterator[bytes]:
    """The file's content, in pieces."""
    return (piece.encode(errors="replace") for piece in reports.report(get(experiment_id), kind))


def _own(experiment_id: str, author: str | None) -> Experiment:
    found = get(experiment_id)
    if found.author != author:
        owner = found.author or "the operator"
        raise InputError(f"This experiment belongs to {owner}. Ask them to do that.")
    return found
