"""The tables of experiments. A change here needs a migration (see `migrations`)."""

from sqlalchemy import BigInteger, Boolean, Column, Double, ForeignKey, Integer, Table, Text

from agentkit.store.columns import AnyText, Moment
from agentkit.store.tables import metadata

experiments = Table(
    "experiments",
    metadata,
    Column("id", AnyText, primary_key=True),
    Column("name", AnyText, nullable=False),
    Column("author", AnyText),
    Column("created_at", Moment, nullable=False),
    Column("rows", Integer, nullable=False),
    Column("status", Text, nullable=False),
    Column("message", AnyText, nullable=False),
    Column("holder", Text),
    Column("heartbeat", BigInteger),
    Column("cancelling", Boolean, nullable=False),
    Column("done", Integer, nullable=False),
    Column("outages", Integer, nullable=False),
    Column("tokens", BigInteger, nullable=False),
    Column("seconds_left", Double),
    Column("pace", Text, nullable=False),
    Column("plan", Text, nullable=False),
)


def _of_experiment() -> Column[str]:
    owner = ForeignKey("experiments.id", ondelete="CASCADE")
    return Column("experiment_id", AnyText, owner, primary_key=True)


rows = Table(
    "experiment_rows",
    metadata,
    _of_experiment(),
    Column("row", Integer, primary_key=True),
    Column("question", AnyText, nullable=False),
    Column("expected", AnyText, nullable=False),
    Column("variables", Text, nullable=False),
)

scores = Table(
    "experiment_scores",
    metadata,
    _of_experiment(),
    *(Column(name, Integer, primary_key=True) for name in ("row", "variant", "repeat")),
    Column("run_id", Text, nullable=False),
    Column("outcome", Text, nullable=False),
    Column("failure", Text),
    Column("correct", Integer),
    Column("answer", AnyText),
    Column("seconds", Double, nullable=False),
    *(
        Column(name, Integer, nullable=False)
        for name in (
            *("outage", "invented", "checked", "contradicted", "format_failure", "steps"),
            *("input_tokens", "output_tokens", "tokens_past_stop", "estimated"),
        )
    ),
)
"""A few numbers for each run, so that no result needs the runs themselves. Yes and no are 1, 0."""

tool_results = Table(
    "experiment_tool_results",
    metadata,
    _of_experiment(),
    Column("key", AnyText, primary_key=True),
    Column("replayed", Boolean, nullable=False),
    Column("text", AnyText, nullable=False),
)
